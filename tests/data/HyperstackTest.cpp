#include "Volumes.h"
#include "data/formats/SampleFile.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::data;
using namespace strata::test;

class HyperstackTest : public QObject {
    Q_OBJECT

    using Values = std::vector<float>;

    /// Page n holds the two pixels n and 10 + n.
    static Sample stack(const std::string& description, std::uint16_t count)
    {
        std::vector<TiffImage> pages(count);
        for (std::uint16_t page = 0; page < count; ++page)
            pages[page] = {.width = 2, .values = {page, static_cast<std::uint16_t>(10 + page)}};
        pages.front().description = description;
        return readSampleFile(Scratch().write("stack.tif", tiffBytes(pages)));
    }

    static std::string ome(const std::string& attributes)
    {
        return R"(<?xml version="1.0"?><OME><Image><Pixels PhysicalSizeZ="7" )" + attributes + "/></Image></OME>";
    }

private slots:
    void channelsAreChannels()
    {
        const Sample flat = stack("ImageJ=1.54f\nimages=2\nchannels=2\n", 2);
        QCOMPARE(flat.shape, (Shape{1, 2, 2}));
        QCOMPARE(flat.values, (Values{0, 1, 10, 11}));

        for (const std::string& description :
             {std::string("ImageJ=1.54f\nchannels=2\nslices=3\n"), std::string("ImageJ=\nchannels=2\nframes=3"),
              ome(R"(DimensionOrder="XYCZT" SizeC="2" SizeT="1" SizeZ="3")"),
              ome(R"(DimensionOrder='XYZCT' SizeC='2' SizeT='3' SizeZ='1')")}) {
            const Sample volume = stack(description, 6);
            QCOMPARE(volume.shape, (Shape{3, 1, 2, 2}));
            QCOMPARE(volume.values, (Values{0, 1, 10, 11, 2, 3, 12, 13, 4, 5, 14, 15}));
        }
    }

    void omeMayStoreOneChannelAfterTheOther()
    {
        const std::string description = ome(R"(DimensionOrder="XYZCT" SizeC="2" SizeT="1" SizeZ="3")");
        QCOMPARE(stack(description, 6).values, (Values{0, 3, 10, 13, 1, 4, 11, 14, 2, 5, 12, 15}));
        QCOMPARE(stack(description, 3).shape, (Shape{3, 1, 2, 1}));
    }

    void otherPagesAreSlices()
    {
        for (const char* description : {"ImageJ=1.54f\nslices=2\n", "A camera with channels=2"})
            QCOMPARE(stack(description, 2).shape, (Shape{2, 1, 2, 1}));
    }

    void whatMakesNoSampleIsRefused()
    {
        for (const std::string& description : {std::string("ImageJ=1.54f\nslices=3\nframes=2\n"),
                                               ome(R"(DimensionOrder="XYCZT" SizeC="1" SizeT="2" SizeZ="3")")}) {
            VERIFY_CONTAINS(inputErrorOf([&] { stack(description, 6); }),
                            "stack.tif: the stack has both depth and time (3 slices at each of 2 time points)");
        }
        VERIFY_CONTAINS(inputErrorOf([] { stack("ImageJ=1.54f\nchannels=2\nslices=3\n", 5); }),
                        "2 channels of 3 slices, but it has 5 pages");
    }
};

STRATA_TEST(HyperstackTest)
#include "HyperstackTest.moc"

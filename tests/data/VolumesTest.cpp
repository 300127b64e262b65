#include "Volumes.h"
#include "Fixtures.h"
#include "data/Inputs.h"
#include "data/formats/SampleFile.h"
#include "data/transforms/Orientation.h"

using namespace strata;
using namespace strata::data;
using namespace strata::test;

namespace {

using Floats = std::vector<float>;

std::string asUint16(std::string nifti)
{
    return nifti.replace(70, 2, bytesOf<std::int16_t>({512}));
}

Floats predicted(const Data& resolved, const Shape& input, const std::filesystem::path& file)
{
    Floats fed;
    readInputs({file}, resolved, input, 1,
               {.onBatch = [&](const auto& /*names*/, const Batch& batch) { fed = batch.inputs; },
                .onUnreadable = [](const std::string& message) { QFAIL(message.c_str()); }});
    return fed;
}

Sample sampleOf(const std::string& bytes, bool hasFormat1Conventions = false)
{
    return readSampleFile(Scratch().write("sample", bytes), {.hasFormat1Conventions = hasFormat1Conventions});
}

Dataset openFiles(const Scratch& scratch, const Shape& input, const std::string& more = {})
{
    return openData(scratch, R"("train": "d", "validation": 0)" + more, {input, {1}});
}

} // namespace

class VolumesTest : public QObject {
    Q_OBJECT

private slots:
    void measurementsAreEqualHoweverTheyAreStored()
    {
        const Scratch scratch;
        const Shape input{2, 1, 1, 1};
        const std::string scan = niftiBytes({1, 1, 2}, {990, 1010});
        scratch.write("d/a/1.nii", scan);
        scratch.write("d/a/2.nii", asUint16(scan));
        scratch.write("d/a/3.nii", niftiBytes({1, 1, 2}, {0, 10}, 2, 990));
        QCOMPARE(everything(openFiles(scratch, input, R"(, "scale": "unit")")).inputs,
                 (Floats{990, 1010, 990, 1010, 990, 1010}));

        const Dataset dataset = openFiles(scratch, input);
        QCOMPARE(everything(dataset).inputs, (Floats{-1, 1, -1, 1, -1, 1}));
        for (const std::string& other :
             {asUint16(scan), npyBytes("<u2", {2, 1, 1}, bytesOf<std::uint16_t>({990, 1010})),
              npyBytes("<f8", {2, 1, 1}, bytesOf<double>({990, 1010})), tiffBytes({{1, 1, {990}}, {1, 1, {1010}}})})
            QCOMPARE(predicted(dataset.resolved(), input, scratch.write("new", other)), (Floats{-1, 1}));
    }

    void theTrainingSplitDecidesForArrays()
    {
        const Scratch scratch;
        const Shape input{1, 2, 1};
        const auto floats = [](const Floats& values) { return npyBytes("<f4", {1, 2}, bytesOf(values)); };
        const std::string bytes = npyBytes("|u1", {1, 2}, "\x33\xFF");
        scratch.write("d/a/1.npy", bytes);
        scratch.write("t/a/1.npy", floats({51, 510}));
        const Dataset dataset = openFiles(scratch, input, R"(, "test": "t")");
        QCOMPARE(dataset.resolved().scale.type(), "unit");
        for (const char* pass : {"read", "cached"})
            QVERIFY2(everything(dataset, Split::Test).inputs == (Floats{0.2F, 2}), pass);

        scratch.write("d/a/2.npy", floats({51, 255}));
        const Dataset mixed = openFiles(scratch, input);
        QCOMPARE(everything(mixed).inputs, (Floats{51, 255, 51, 255}));
        QCOMPARE(predicted(mixed.resolved(), input, scratch.write("new.npy", bytes)), (Floats{51, 255}));
    }

    void aPictureGoesByItsDepthAndItsPixelsFollowIt()
    {
        const Scratch scratch;
        const Shape input{1, 1, 1};
        scratch.write("d/a/1.png", flatImage(1, 1, 51));
        const Data resolved = openFiles(scratch, input).resolved();
        const std::string pixels = npyBytes("<f4", {1, 1}, bytesOf<float>({51}));
        for (const std::string& other : {pixels, tiffBytes({{1, 1, {51 * 257}}})})
            QCOMPARE(predicted(resolved, input, scratch.write("new", other)), Floats{0.2F});

        scratch.write("d/a/2.npy", pixels);
        QCOMPARE(everything(openFiles(scratch, input)).inputs, (Floats{0.2F, 0.2F}));
    }

    void anExplicitScaleSurvivesSaving()
    {
        const Scratch scratch;
        const Experiment experiment = experimentIn(scratch, R"("scale": "unit")", {{1}, {1}});
        QCOMPARE(parseExperiment(formatExperiment(experiment), "saved.json").data.scale.type(), "unit");
    }

    void volumesAreTurnedToTheFirstOne()
    {
        const Scratch scratch;
        const Shape input{1, 2, 3, 1};
        const Floats upright{0, 1, 2, 3, 4, 5};
        const Floats turned{5, 4, 3, 2, 1, 0};
        const auto fed = [&](const std::string& more, int sample) {
            const Floats all = everything(openFiles(scratch, input, R"(, "scale": "none")" + more)).inputs;
            return Floats(all.begin() + 6 * sample, all.begin() + 6 * (sample + 1));
        };
        const std::string reversed = niftiBytes({3, 2, 1}, {5, 4, 3, 2, 1, 0});
        scratch.write("d/a/0.nii", reversed);
        scratch.write("d/a/1.nii", withSform(niftiBytes({3, 2, 1}, {0, 1, 2, 3, 4, 5}), "RAS"));
        scratch.write("d/a/2.nii", withSform(reversed, "LPS"));
        scratch.write("d/a/3.nii", withSform(niftiBytes({1, 3, 2}, {3, 4, 5, 0, 1, 2}), "IRP"));
        // A qform that turns by 180 degrees about the third axis.
        scratch.write("d/a/4.nii", std::string(reversed)
                                       .replace(252, 2, bytesOf<std::int16_t>({1}))
                                       .replace(256, 12, bytesOf<float>({0, 0, 1})));

        QCOMPARE(fed("", 0), turned);
        for (const int sample : {1, 2, 3, 4}) {
            QCOMPARE(fed("", sample), upright);
            QCOMPARE(fed(R"(, "orientation": "LPS")", sample), turned);
        }
        QCOMPARE(fed(R"(, "orientation": "stored")", 2), turned);
        const Data resolved = openFiles(scratch, input, R"(, "scale": "none")").resolved();
        QCOMPARE(resolved.settings.text("orientation"), "RAS");
        QCOMPARE(predicted(resolved, input, scratch / "d/a/2.nii"), upright);
        VERIFY_CONTAINS(inputErrorOf([&] { fed(R"(, "orientation": "RLS")", 0); }), "data.orientation");
    }

    void spacingMovesWithItsAxis()
    {
        const Sample stored = sampleOf(withSform(niftiBytes({1, 3, 2}, {0, 0, 0, 0, 0, 0}), "IRP"));
        QCOMPARE(stored.geometry.spacing, (std::array{3.0, 2.0, 1.0}));
        const Sample sample = reoriented(stored, "RAS");
        QCOMPARE(sample.shape, (Shape{1, 2, 3, 1}));
        QCOMPARE(sample.geometry.orientation, "RAS");
        QCOMPARE(sample.geometry.spacing, (std::array{1.0, 3.0, 2.0}));
    }

    void aRunOfFormat1ReadsAsItDid()
    {
        const Scratch scratch;
        scratch.write("d/a/1.nii", asUint16(niftiBytes({1, 1, 1}, {-1})));
        QCOMPARE(everything(openFiles(scratch, {1, 1, 1, 1}, R"(, "conventions": 1)")).inputs, Floats{1});
        QCOMPARE(sampleOf(tiffBytes({{1, 1, {7}}, {1, 1, {8}}}), true).values, Floats{7});
    }

    void thePagesOfATiffAreAVolume()
    {
        const TiffImage first{2, 2, {1, 2, 3, 4}};
        const TiffImage second{2, 2, {5, 6, 7, 8}};
        const TiffImage small{1, 1, {9}};
        const TiffImage markedAsReduced{2, 2, {9, 9, 9, 9}, {{254, 1}}};
        const Sample volume = sampleOf(tiffBytes({markedAsReduced, first, small, second}));
        QCOMPARE(volume.shape, (Shape{2, 2, 2, 1}));
        QCOMPARE(volume.values, (Floats{1, 2, 3, 4, 5, 6, 7, 8}));
        QCOMPARE(sampleOf(tiffBytes({first, small})).shape, (Shape{2, 2, 1}));

        VERIFY_CONTAINS(inputErrorOf([&] { sampleOf(tiffBytes({first, {2, 1, {5, 6}}})); }), "page 2 differs");
        const std::string cut = tiffBytes({first, second}).substr(0, tiffBytes({first}).size() + 4);
        VERIFY_CONTAINS(inputErrorOf([&] { sampleOf(cut); }), "truncated");
    }

    void aDeepGreyTiffWithAlphaKeepsItsDepth()
    {
        const Sample sample = sampleOf(tiffBytes({{3, 1, {1000, 65535, 1001, 65535, 5, 0}, {{277, 2}, {338, 2}}}}));
        QCOMPARE(sample.values, (Floats{1000, 1001, 65535}));
        QCOMPARE(sample.white, 65535.0F);
    }
};

STRATA_TEST(VolumesTest)
#include "VolumesTest.moc"

#include "DicomFiles.h"
#include "cli/Program.h"
#include "core/Files.h"
#include "core/Random.h"
#include "data/Inputs.h"
#include "data/Planes.h"
#include "data/Survey.h"
#include "data/formats/DicomSeries.h"
#include "data/formats/MaskWriting.h"
#include "data/formats/SampleFile.h"
#include "data/sources/FileStore.h"
#include "tasks/Catalogue.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <numeric>
#include <set>

using namespace strata;
using namespace strata::data;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

using Values = std::vector<float>;

constexpr std::uint32_t patientId = 0x0010'0020;
constexpr std::uint32_t position = 0x0020'0032;

/// The names run against the positions, and have no ending. Slice n starts at the value `first` + 10 n.
void writeSeries(const Scratch& scratch, const std::string& prefix, const std::vector<double>& places, int first = 0,
                 const std::string& patient = {})
{
    for (int slice = 0; const double z : places) {
        DicomImage image(z, first + 10 * slice, fmt::format("1.2.3.{}", first));
        scratch.write(fmt::format("{}{}", prefix, 9 - slice++), image.set(patientId, patient).bytes());
    }
}

Sample seriesIn(const fs::path& folder)
{
    std::vector<fs::path> files;
    for (const std::string& name : filesUnder(folder, {}))
        files.push_back(folder / name);
    return dicomSeriesOf(files, folder).read();
}

Task classifying(const Shape& input)
{
    return {input, {2}, &taskWithLoss("cross_entropy")};
}

Task outlining(const Shape& input)
{
    Shape output = input;
    output.back() = 2;
    return {input, output, &taskWithLoss("cross_entropy").forOutput(output)};
}

void compareWithExpected(const Sample& sample, const QJsonObject& expected)
{
    const QJsonArray shape = expected["shape"].toArray();
    const int channels = expected["channels"].toInt();
    QCOMPARE(sample.shape, Shape({shape[0].toInt(), shape[1].toInt(), shape[2].toInt(), channels}));
    const bool isInverted = expected["photometric"] == "MONOCHROME1";
    const auto upright = [&](double value) {
        const double sum = expected["rescale_slope"].toDouble() * ((1 << expected["bits_stored"].toInt()) - 1) +
                           2 * expected["rescale_intercept"].toDouble();
        return isInverted ? sum - value : value;
    };
    const double slack = expected["lossy"].toBool() ? 3 : 1e-6 * std::abs(expected["max"].toDouble()) + 1e-4;
    const auto [least, most] = std::ranges::minmax(sample.values);
    VERIFY_NEAR(upright(isInverted ? most : least), expected["min"].toDouble(), slack);
    VERIFY_NEAR(upright(isInverted ? least : most), expected["max"].toDouble(), slack);
    const double mean = std::accumulate(sample.values.begin(), sample.values.end(), 0.0) / std::ssize(sample.values);
    VERIFY_NEAR(upright(mean), expected["mean"].toDouble(), slack);
    for (const QJsonValueRef item : expected["probes"].toArray()) {
        const QJsonObject probe = item.toObject();
        const QJsonArray at = probe["at"].toArray();
        const int cell = (at[0].toInt() * sample.shape[1] + at[1].toInt()) * sample.shape[2] + at[2].toInt();
        for (int channel = 0; channel < channels; ++channel) {
            VERIFY_NEAR(upright(sample.values[cell * channels + channel]),
                        (channels == 1 ? probe["value"] : probe["value"][channel]).toDouble(), slack);
        }
    }
    for (int axis = 0; axis < 2 && expected["pixel_spacing"].isArray(); ++axis)
        VERIFY_NEAR(sample.geometry.spacing[axis + 1], expected["pixel_spacing"][axis].toDouble(), 1e-5);
    if (expected["slice_spacing"].isDouble())
        VERIFY_NEAR(sample.geometry.spacing[0], expected["slice_spacing"].toDouble(), 1e-3);
    for (int axis = 0; axis < 3 && sample.geometry.toWorld; ++axis)
        VERIFY_NEAR((*sample.geometry.toWorld)[axis][3] * (axis < 2 ? -1 : 1),
                    expected["first_position"][axis].toDouble(), 1e-4);
}

} // namespace

class DicomTest : public QObject {
    Q_OBJECT

private slots:
    void publicFilesAndSeriesAreAsOtherReadersHaveThem()
    {
        const fs::path root = publicData("dicom");
        SKIP_WITHOUT(root);
        const QJsonObject all = QJsonDocument::fromJson(readFile(root / "expected.json").c_str()).object();
        int compared = 0;
        const auto compare = [&](const std::vector<fs::path>& files, const QJsonObject& expected) {
            if (QTest::currentTestFailed())
                return;
            compareWithExpected(dicomSeriesOf(files, files.front()).read(), expected);
            QVERIFY2(!QTest::currentTestFailed(), files.front().c_str());
            ++compared;
        };
        const auto compareSeries = [&](const QJsonObject& expected) {
            std::set<fs::path> files;
            for (const QJsonValueRef name : expected["files_in_order"].toArray())
                files.insert(root / name.toString().toStdString());
            if (!files.empty())
                compare({files.begin(), files.end()}, expected);
            for (const QString& name : expected["images"].toObject().keys())
                compare({root / name.toStdString()}, expected["images"][name].toObject());
        };
        for (const QString& name : all["files"].toObject().keys()) {
            if (all["files"][name]["image"] == false)
                VERIFY_CONTAINS(inputErrorOf([&] { readSampleFile(root / name.toStdString()); }), "no DICOM image");
            else
                compare({root / name.toStdString()}, all["files"][name].toObject());
        }
        for (const QJsonValue& list : {all["series"], all["dicomdir"]["series"]}) {
            for (const QJsonValueRef series : list.toObject())
                compareSeries(series.toObject());
        }
        QCOMPARE(compared, 49);
    }

    void valuesAreMeasurements()
    {
        const Scratch scratch;
        const auto read = [&](const DicomImage& image) {
            return readSampleFile(scratch.write(image.attributes.at(0x0008'0018), image.bytes())).values;
        };
        QCOMPARE(read(DicomImage(0, 1).set(0x0028'1052, "-1024").set(0x0028'1053, "+2.0")).front(), -1022);
        QCOMPARE(read(DicomImage(0, 2).set(0x0028'0004, "MONOCHROME1")).front(), 4093);
        QCOMPARE(read(DicomImage(0, 4094).set(0x0028'0103, bytesOf(std::vector<std::uint16_t>{1}))),
                 Values({-2, -1, 0, 1, 2, 3}));
    }

    void slicesRiseAlongTheirNormalWhateverTheirNames()
    {
        const Scratch scratch;
        writeSeries(scratch, "scan/IM", {-4, -2, 0});
        fs::copy(scratch / "scan/IM8", scratch / "scan/IM8 (1)");
        const Sample sample = seriesIn(scratch / "scan");
        QCOMPARE(sample.shape, Shape({3, 2, 3, 1}));
        QCOMPARE(Values({sample.values[0], sample.values[6], sample.values[12]}), Values({0, 10, 20}));
        QCOMPARE(sample.geometry.orientation, "LPS");
        QCOMPARE(sample.geometry.spacing, (std::array{2.0, 0.5, 0.25}));
        QCOMPARE(sample.geometry.centre, (std::array{-10.25, -20.25, -2.0}));
    }

    void echoesAtOnePlaceAreChannels()
    {
        const Scratch scratch;
        for (const int image : {0, 1, 2, 3})
            scratch.write(fmt::format("scan/{}", image),
                          DicomImage(image % 2, 10 * image).set(0x0018'0086, image < 2 ? "2" : "1").bytes());
        const Sample sample = seriesIn(scratch / "scan");
        QCOMPARE(sample.shape, Shape({2, 2, 3, 2}));
        QCOMPARE(Values({sample.values[0], sample.values[1], sample.values[12]}), Values({20, 0, 30}));
        fs::remove(scratch / "scan/3");
        VERIFY_CONTAINS(inputErrorOf([&] { seriesIn(scratch / "scan"); }), "Some are missing");
    }

    void theModelDecidesWhetherSlicesAreStacked()
    {
        const Scratch scratch;
        writeSeries(scratch, "set/a/one/", {0, 1, 2});
        writeSeries(scratch, "set/b/both/x", {0, 1, 2}, 100);
        writeSeries(scratch, "set/b/both/y", {0, 1, 2}, 200);
        DicomImage report(0, 0);
        std::erase_if(report.attributes, [](const auto& attribute) { return attribute.first >= 0x0028'0000; });
        scratch.write("set/b/both/report.dcm", report.set(0x0008'1030, "A report on the scan").bytes());
        const std::string data = R"("train": "set", "validation": 0, "scale": "none")";
        const Dataset volumes = openData(scratch, data, classifying({3, 2, 3, 1}));
        QVERIFY2(volumes.warnings().empty(), joined(volumes.warnings()).c_str());
        const Batch batch = everything(volumes);
        QCOMPARE(batch.classes, std::vector({0, 1, 1}));
        QCOMPARE(Values({batch.inputs[0], batch.inputs[18], batch.inputs[36]}), Values({0, 100, 200}));
        QCOMPARE(openData(scratch, data, classifying({4, 4, 3})).split(Split::Train).size(), 9);
        QCOMPARE(surveySource({.paths = {"set"}}, scratch.path()).shape, Shape({3, 2, 3, 1}));

        scratch.write("list.csv", "scan,label\nset/a/one,a\nset/b/both,b\n");
        const Dataset listed = openData(scratch, R"("train": "list.csv", "validation": 0)", classifying({3, 2, 3, 1}));
        QCOMPARE(listed.readOriginal(0).grid.size(Depth), 3);
        VERIFY_CONTAINS(inputErrorOf([&] { listed.readOriginal(1); }), "it holds 2 DICOM series");
    }

    void missingSlicesAndLocalizersAreNamed()
    {
        const Scratch scratch;
        writeSeries(scratch, "set/a/one/", {0, 1, 3, 4});
        writeSeries(scratch, "set/a/one/scout", {0}, 100);
        const Dataset dataset = openData(scratch, R"("train": "set", "validation": 0)", classifying({3, 2, 3, 1}));
        QCOMPARE(dataset.split(Split::Train).size(), 1);
        VERIFY_CONTAINS(joined(dataset.warnings()), "1 slice between " + (scratch / "set/a/one/8 and 7").string());
        VERIFY_CONTAINS(joined(dataset.warnings()), "scout9");
    }

    void unevenAndTiltedSlicesAreResampledByPosition()
    {
        const Scratch scratch;
        // Each value is 100 + 10 z + the row's place, whichever slice holds it.
        for (const auto& [z, rows] : {std::pair(0, 0), {1, 0}, {4, 1}}) {
            DicomImage image(z, z);
            const auto first = static_cast<std::uint16_t>(100 + 10 * z + rows);
            const auto second = static_cast<std::uint16_t>(first + 1);
            image.set(position, fmt::format(R"(10\{}\{})", 20 + 0.5 * rows, z));
            image.set(0x7FE0'0010, bytesOf(std::vector{first, first, first, second, second, second}));
            scratch.write(fmt::format("set/a/one/{}", z), image.bytes());
        }
        const Dataset dataset = openData(
            scratch, R"("train": "set", "validation": 0, "scale": "none", "fit": "crop", "spacing": [1, 0.5, 0.25])",
            classifying({5, 3, 3, 1}));
        const Values fed = everything(dataset).inputs;
        for (int z = 0; z < 5; ++z)
            VERIFY_NEAR(fed[(z * 3 + 1) * 3], 101 + 10 * z, 1e-3);

        // A model that gives back its input finds each stored cell's own value again.
        const Sample stored = seriesIn(scratch / "set/a/one");
        Values seen(stored.values.size());
        MaskCase(dataset.resolved(), {5, 3, 3, 1}, stored)
            .sweep(
                [](const Batch& batch) { return std::span(batch.inputs); }, 1, 1,
                [&](std::int64_t cell, std::int64_t, std::span<const float> logits) { seen[cell] += logits.front(); });
        for (std::size_t cell = 0; cell < seen.size(); ++cell)
            VERIFY_NEAR(seen[cell], stored.values[cell], 1e-3);
    }

    void aMaskForASeriesLiesWhereTheSeriesDoes()
    {
        const Scratch scratch;
        writeSeries(scratch, "set/images/case7/study/series/", {-4, -2, 0});
        const Original scan = Original::of(seriesIn(scratch / "set/images"), {3, 2, 3, 1}, {}, {});
        std::vector<PixelClass> classes(18);
        classes[7] = 1;
        fs::create_directories(scratch / "set/masks");
        scan.writeMask(scratch / "set/masks/case7.nii.gz", classes, {.maskValues = {0, 1}});
        const Geometry written = readSampleGeometry(scratch / "set/masks/case7.nii.gz");
        QCOMPARE(written.orientation, "LPS");
        QCOMPARE(written.spacing, scan.geometry.spacing);
        QCOMPARE(written.centre, scan.geometry.centre);
        QCOMPARE(openData(scratch, R"("train": "set", "validation": 0)", outlining({3, 2, 3, 1})).readOriginal(0).mask,
                 classes);

        const std::vector<Plane> planes = planesOf(scan);
        QCOMPARE(planes[1].name, "Coronal");
        QCOMPARE(planes[1].cell(0, 0, 0), 12); // The head is at the top.
        QCOMPARE(planes[1].down / planes[1].across, 8.0);
    }

    void aPatientStaysInOneSplitAndOutOfTheRun()
    {
        const Scratch scratch;
        for (int scan = 0; scan < 24; ++scan)
            writeSeries(scratch, fmt::format("set/{}/scan{}/", scan % 2, scan), {0, 1}, 100 * scan,
                        fmt::format("Secret{}", scan / 3));
        const std::string data = R"("train": "set", "validation": 0.3)";
        const Dataset dataset = openData(scratch, data, classifying({2, 2, 3, 1}));
        VERIFY_CONTAINS(joined(dataset.notes()), "each of the 8 patients");
        std::map<int, int> scans;
        for (const std::uint32_t row : dataset.split(Split::Validation).rows)
            ++scans[static_cast<int>(dataset.readOriginal(row).grid.values.front()) / 300];
        QVERIFY(!scans.empty());
        for (const auto& [patient, count] : scans)
            QCOMPARE(count, 3);

        scratch.write(
            "e.json",
            fmt::format(R"({{"data": {{{}}}, "training": {{"epochs": 1}}, "model": {{"input": )"
                        R"([2, 2, 3, 1], "layers": [{{"type": "flatten"}}, {{"type": "dense", "units": 2}}]}}}})",
                        data));
        VERIFY_STATUS(runCli(scratch, {"train", "e.json", "--out", "run"}), 0);
        VERIFY_STATUS(runCli(scratch, {"export", "run", "--to", "run/model.safetensors"}), 0);
        const std::string guessable = bytesOf(std::vector{openDicom(scratch / "set/0/scan0/9")->header.patient.id});
        for (const std::string& file : filesUnder(scratch / "run", {})) {
            const std::string bytes = readFile(scratch / "run" / file);
            QVERIFY2(bytes.find("Secret") == std::string::npos && bytes.find(guessable) == std::string::npos,
                     file.c_str());
        }
        const Outcome predicted = runCli(scratch, {"predict", "run", "set/0/scan0", "set/1"});
        VERIFY_STATUS(predicted, 0);
        VERIFY_CONTAINS(predicted.output, "\nset/0/scan0,");
        QCOMPARE(std::ranges::count(predicted.output, '\n'), 14);
    }

    void damagedFilesAreRefusedByName()
    {
        const Scratch scratch;
        const std::string sound = DicomImage(0, 0).bytes();
        VERIFY_CONTAINS(
            inputErrorOf([&] { readSampleFile(scratch.write("short.dcm", sound.substr(0, sound.size() - 3))); }),
            "short.dcm: the DICOM file is truncated");
        Random random(1, Purpose::Order);
        int refused = 0;
        for (int round = 0; round < 40; ++round) {
            std::string bytes = sound;
            for (int change = 0; change < 3; ++change)
                bytes[random.between(12, static_cast<int>(bytes.size()) - 1)] = static_cast<char>(random.below(256));
            const fs::path file = scratch.write(fmt::format("{}.dcm", round), bytes);
            if (const std::string error = inputErrorOf([&] { readSampleFile(file); }); error != "no error") {
                VERIFY_CONTAINS(error, file.string());
                ++refused;
            }
        }
        QVERIFY(refused > 10);
        QCOMPARE(readSampleFile(scratch.write("whole.dcm", sound)).values, ramp(6));
    }
};

STRATA_TEST(DicomTest)
#include "DicomTest.moc"

#include "Fixtures.h"
#include "Volumes.h"
#include "core/Files.h"
#include "data/formats/Mask.h"
#include "data/formats/MaskWriting.h"
#include "data/formats/Nifti.h"
#include "data/sources/Pairing.h"
#include "data/transforms/Blending.h"
#include "data/transforms/MaskCase.h"
#include "data/transforms/WholeCache.h"
#include "tasks/MaskScores.h"

#include <QBuffer>
#include <QImage>
#include <fmt/ranges.h>

using namespace strata;
using namespace strata::data;
using namespace strata::test;

namespace {

using Names = std::vector<std::string>;
using Pixels = std::vector<std::uint8_t>;
using Classes = std::vector<PixelClass>;

Experiment segmenting(const Scratch& scratch, const std::string& data, const Shape& input, int classes)
{
    return parseExperiment(fmt::format(R"({{"data": {{"validation": 0, {}}}, "training": {{"epochs": 1}}, "model": )"
                                       R"({{"input": {}, "layers": [{{"type": "dense", "units": {}}}]}}}})",
                                       data, input, classes),
                           scratch / "experiment.json");
}

Dataset openMasks(const Scratch& scratch, const std::string& data, const Shape& input, int classes)
{
    const Experiment experiment = segmenting(scratch, data, input, classes);
    return {experiment, analyse(experiment.model)};
}

std::string paletteImage(const Pixels& indices, const QList<QRgb>& colours, const char* format = "PNG")
{
    QImage image(indices.data(), 2, 2, 2, QImage::Format_Indexed8);
    image.setColorTable(colours);
    QBuffer buffer;
    image.save(&buffer, format);
    return buffer.data().toStdString();
}

/// Pictures of 2×2 with these masks.
Dataset withMasks(const Scratch& scratch, const Names& masks, int classes, const std::string& more = "")
{
    for (int number = 0; const std::string& mask : masks) {
        scratch.write(fmt::format("set/images/{}.png", number), flatImage(2, 2, number));
        scratch.write(fmt::format("set/masks/{}.png", number++), mask);
    }
    return openMasks(scratch, R"("train": "set")" + more, {2, 2, 1}, classes);
}

/// Each cell holds its own number, and has that number's remainder by 3 for its class.
LoadedSample numbered(const std::array<int, 3>& sizes)
{
    LoadedSample sample{.input = data::Grid({sizes})};
    sample.input.values = ramp(static_cast<int>(sample.input.extent.cells()));
    data::Grid classes = sample.input;
    for (float& value : classes.values)
        value = std::fmod(value, 3.0F);
    sample.target = classes;
    return sample;
}

} // namespace

class MasksTest : public QObject {
    Q_OBJECT

private slots:
    void masksGiveTheSameClassesHoweverTheyAreSaved()
    {
        const QList<QRgb> colours{qRgb(0, 0, 0), qRgb(200, 0, 0), qRgb(0, 90, 0)};
        const std::vector<std::pair<std::string, Names>> saved{
            {imageBytes(2, 2, {0, 1, 2, 1}), {"0", "1", "2"}},
            {imageBytes(2, 2, {0, 128, 255, 128}), {"0", "128", "255"}},
            {imageBytes(2, 2, {0, 0, 0, 1, 1, 1, 2, 2, 2, 1, 1, 1}), {"0", "1", "2"}},
            {imageBytes(2, 2, {0, 0, 0, 0, 0, 9, 9, 0, 0, 0, 0, 9}), {"0", "#000009", "#090000"}},
            {imageBytes(2, 2, {7, 7, 7, 0, 0, 9, 0, 99, 255, 255, 255, 255, 0, 9, 0, 255}), {"0", "#000900", "255"}},
            {paletteImage({0, 1, 2, 1}, colours), {"0", "1", "2"}},
            {paletteImage({0, 1, 2, 1}, colours, "BMP"), {"0", "1", "2"}},
            {tiffBytes({{.width = 2, .height = 2, .values = {0, 300, 4000, 300}}}), {"0", "300", "4000"}}};
        for (const auto& [mask, classes] : saved) {
            const Scratch scratch;
            const Dataset dataset = withMasks(scratch, {mask}, 3);
            QCOMPARE(dataset.resolved().classes, classes);
            QCOMPARE(everything(dataset).masks, (Classes{0, 1, 2, 1}));
        }
    }

    void palettesThatDisagreeAreReadByColour()
    {
        const Scratch scratch;
        const QRgb red = qRgb(200, 0, 0), black = qRgb(0, 0, 0);
        const Names masks{paletteImage({0, 1, 0, 0}, {black, red}), paletteImage({0, 1, 0, 0}, {red, black})};
        QCOMPARE(everything(withMasks(scratch, masks, 2)).masks, (Classes{0, 1, 0, 0, 1, 0, 1, 1}));
    }

    void theValuesAreLearnedOnce()
    {
        const Scratch scratch;
        Experiment stored = segmenting(scratch, R"("train": "set")", {2, 2, 1}, 2);
        stored.data = withMasks(scratch, {imageBytes(2, 2, {50, 7, 200, 50})}, 2, R"(, "ignore": 7)").resolved();
        stored = parseExperiment(formatExperiment(stored), scratch / "experiment.json");
        scratch.write("set/masks/0.png", imageBytes(2, 2, {200, 200, 7, 200}));
        QCOMPARE(everything({stored, analyse(stored.model)}).masks, (Classes{1, 1, ignoredPixel, 1}));
    }

    void filesPairByName()
    {
        const Pairing pairing =
            pairByName({"A.jpg", "b.png", "c_0000.nii.gz", "c_0001.nii.gz", "f_0000.png", "f_0001.png", "p/imaging.nii",
                        "twin.jpg", "twin.png", "volume-3.nii", "x.png"},
                       {"a.png", "b_mask.png", "c.nii.gz", "f_0000.png", "f_0001.png", "p/segmentation.nii", "twin.png",
                        "segmentation-3.nii", "y.png"});
        Names pairs;
        for (const Pairing::Pair& pair : pairing.pairs)
            pairs.push_back(fmt::format("{} {} {}", pair.sample, pair.mask, pair.channelFiles));
        QCOMPARE(joined(pairs), "A.jpg a.png 1|b.png b_mask.png 1|c_0000.nii.gz c.nii.gz 2|f_0000.png f_0000.png 1|"
                                "f_0001.png f_0001.png 1|p/imaging.nii p/segmentation.nii 1|"
                                "volume-3.nii segmentation-3.nii 1");
        QCOMPARE(pairing.lonelySamples, Names{"x.png"});
        QCOMPARE(pairing.lonelyMasks, Names{"y.png"});
        QCOMPARE(pairing.ambiguousSamples, (Names{"twin.jpg", "twin.png"}));
    }

    void everyLayoutIsRead()
    {
        const std::vector<std::array<const char*, 3>> layouts{
            {"set/train/images/a.png", "set/train/masks/a.png", R"("set")"},
            {"set/images/train/a.png", "set/masks/train/a.png", R"("set")"},
            {"set/imagesTr/a_0000.png", "set/labelsTr/a.png", R"("set")"},
            {"set/a.png", "set/a_seg.png", R"("set")"},
            {"here/a.png", "there/a.png", R"({"path": "here", "masks": "there"})"},
            {"here/a.png", "there/b.png", R"("list.csv")"}};
        for (const auto& [image, mask, source] : layouts) {
            const Scratch scratch;
            scratch.write(image, imageBytes(2, 2, {1, 2, 3, 4}));
            scratch.write(mask, imageBytes(2, 2, {0, 255, 255, 0}));
            scratch.write("list.csv", "mask,photo\nthere/b.png,here/a.png\n");
            const Batch batch =
                everything(openMasks(scratch, fmt::format(R"("scale": "none", "train": {})", source), {2, 2, 1}, 2));
            QCOMPARE(batch.inputs, (std::vector<float>{1, 2, 3, 4}));
            QCOMPARE(batch.masks, (Classes{0, 1, 1, 0}));
        }
    }

    void aDecathlonFolderNamesItsClassesAndStacksItsChannels()
    {
        const Scratch scratch;
        scratch.write("set/dataset.json", R"({"labels": {"0": "background", "1": "liver"}})");
        scratch.write("set/imagesTr/a_0000.nii", withSform(niftiBytes({2, 1, 1}, {1, 2}), "RAS"));
        scratch.write("set/imagesTr/a_0001.nii", withSform(niftiBytes({2, 1, 1}, {3, 4}), "RAS"));
        scratch.write("set/labelsTr/a.nii.gz", gzipped(withSform(niftiBytes({2, 1, 1}, {1, 0}), "RAS")));
        const Dataset dataset =
            openMasks(scratch, R"("train": "set", "scale": "none", "fit": "patches")", {1, 1, 2, 2}, 2);
        QCOMPARE(dataset.resolved().classes, (Names{"background", "liver"}));
        QCOMPARE(dataset.resolved().settings.numbers("spacing"), (std::vector<double>{3, 2, 1}));
        QCOMPARE(everything(dataset).inputs, (std::vector<float>{1, 3, 2, 4}));
        QCOMPARE(everything(dataset).masks, (Classes{1, 0}));
    }

    void aTableNamesClassesByNumberOrByColour()
    {
        const Scratch scratch;
        scratch.write("set/classes.csv", "value;name;r;g;b\n0,0;road;9;0;0\n1,0;sky;0;0;0\n");
        QCOMPARE(withMasks(scratch, {imageBytes(2, 2, {0, 1, 1, 1})}, 2).resolved().classes, (Names{"road", "sky"}));
        QCOMPARE(withMasks(scratch, {imageBytes(2, 2, {9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0})}, 2).resolved().classes,
                 (Names{"sky", "road"}));
    }

    void theCheckNamesEachFault()
    {
        const Scratch scratch;
        const std::string sound = imageBytes(2, 2, {0, 255, 0, 0});
        const std::map<std::string, std::string> masks{{"a.png", sound},
                                                       {"b.png", sound},
                                                       {"c.png", sound},
                                                       {"wide.png", flatImage(3, 2, 0)},
                                                       {"stray.png", imageBytes(2, 2, {0, 255, 77, 0})},
                                                       {"lossy.jpg", flatImage(2, 2, 250, "JPEG")}};
        for (int grey = 0; const auto& [name, bytes] : masks) {
            scratch.write("set/masks/" + name, bytes);
            scratch.write("set/images/" + name, flatImage(2, 2, ++grey));
        }
        scratch.write("set/images/alone.png", flatImage(2, 2, 0));
        std::string told;
        for (const Finding& finding : checkExperiment(segmenting(scratch, R"("train": "set")", {2, 2, 1}, 2)).findings)
            told += finding.message + '\n';
        const std::string set = scratch / "set";
        VERIFY_CONTAINS(told, "without a mask of their name are left out:\n  " + set + "/images/alone.png");
        VERIFY_CONTAINS(told, "wide.png: its size is 2×3, but its sample's is 2×2.");
        VERIFY_CONTAINS(told, "77, in 1 pixel of " + set + "/masks/stray.png");
        VERIFY_CONTAINS(told, "nearest class:\n  " + set + "/masks/lossy.jpg");
    }

    void aMaskThatLiesElsewhereIsRefused()
    {
        const Scratch scratch;
        scratch.write("set/images/a.nii", withSform(niftiBytes({3, 1, 1}, {1, 2, 3}), "RAS"));
        std::string mirrored = withSform(niftiBytes({3, 1, 1}, {0, 0, 1}), "LAS");
        const auto read = [&] {
            scratch.write("set/masks/a.nii", mirrored);
            return everything(openMasks(scratch, R"("train": "set")", {1, 1, 3, 1}, 2)).masks;
        };
        VERIFY_CONTAINS(inputErrorOf(read), "a.nii: it has another geometry than its sample, and lies 2 mm from it.");
        mirrored.replace(292, 4, bytesOf<float>({2})); // Its first voxel is now the sample's last.
        QCOMPARE(read(), (Classes{1, 0, 0}));
    }

    void theMaskOfAPhotoThatIsDecodedSmallerIsResizedOnce()
    {
        const Scratch scratch;
        Pixels stripes(512 * 512);
        for (std::size_t at = 0; at < stripes.size(); ++at)
            stripes[at] = at % 256 == 128 ? 1 : 0;
        scratch.write("set/images/a.jpg", flatImage(512, 512, 9, "JPEG"));
        scratch.write("set/masks/a.png", imageBytes(512, 512, stripes));
        const Dataset dataset = openMasks(scratch, R"("train": "set")", {2, 2, 1}, 2);
        QCOMPARE(everything(dataset).masks, (Classes{1, 1, 1, 1}));
        QCOMPARE(dataset.readCase(0).sizes(), (std::array{1, 512, 512}));
    }

    void aPatchIsPartOfTheResampledWhole_data()
    {
        QTest::addColumn<bool>("isOnDisk");
        QTest::newRow("in memory") << false;
        QTest::newRow("on disk") << true;
    }

    void aPatchIsPartOfTheResampledWhole()
    {
        QFETCH(bool, isOnDisk);
        LoadedSample expected = numbered({5, 9, 7});
        WholeCache cache({.memory = isOnDisk ? 0 : 1 << 20, .disk = 1 << 20});
        cache.offer(0, WholeSample(expected, {8, 4, 7}, true));
        const LoadedSample patch = cache.find(0)->cut({{3, 1, -1}, {4, 2, 9}});
        expected.resize({8, 4, 7});
        expected.cut({3, 1, -1}, {4, 2, 9}, {.colour = {157}});
        QCOMPARE(patch.input.values, expected.input.values);
        QCOMPARE(patch.target.value_or(data::Grid()).values, expected.target.value_or(data::Grid()).values);
    }

    void aShareOfThePatchesIsCentredOnForeground()
    {
        LoadedSample sample{.input = data::Grid(Extent{{1, 100, 100}})};
        data::Grid classes = sample.input;
        std::ranges::fill(classes.values, 1.0F);
        classes.values[70 * 100 + 20] = 0;
        sample.target = classes;
        const WholeSample whole(sample, {1, 100, 100}, true);
        int centred = 0;
        for (int draw = 0; draw < 1000; ++draw) {
            Random random(draw, Purpose::Patch);
            centred += whole.draw({1, 4, 4}, 0.25, random).start == std::array{0, 68, 18} ? 1 : 0;
        }
        VERIFY_NEAR(centred, 250, 40);
    }

    void bendingMovesTheMaskToo()
    {
        const Scratch scratch;
        const Data data = segmenting(scratch, R"("augment": [{"type": "elastic", "every": 8}])", {16, 16, 1}, 2).data;
        LoadedSample sample{.input = data::Grid(Extent{{1, 16, 16}})};
        for (int cell = 0; cell < 256; ++cell)
            sample.input.values[cell] = static_cast<float>(cell % 16);
        sample.target = sample.input;
        Random random(1, Purpose::Augmentation);
        const LoadedSample bent = Pipeline(data, {16, 16, 1}).vary(sample, data.augment, random);
        const std::vector<float> columns = bent.target.value_or(data::Grid()).values;
        QVERIFY(columns != sample.input.values);
        for (int cell = 0; cell < 256; ++cell) {
            QCOMPARE(columns.at(cell), std::rint(columns.at(cell)));
            VERIFY_NEAR(bent.input.values[cell], columns.at(cell), 0.501);
        }
    }

    void gammaKeepsTheRangeAndNoiseTheMean()
    {
        const Scratch scratch;
        const Data data =
            segmenting(scratch, R"("augment": [{"type": "gamma", "range": [2, 2]}, {"type": "noise"}])", {1, 1, 1}, 2)
                .data;
        const Pipeline pipeline(data, {1, 5, 1});
        Random random(1, Purpose::Augmentation);
        QCOMPARE(pipeline.vary(numbered({1, 1, 5}), {data.augment[0]}, random).input.values,
                 (std::vector<float>{0, 0.25, 1, 2.25, 4}));

        const LoadedSample plain = numbered({1, 100, 100});
        std::vector<float> added = pipeline.vary(plain, {data.augment[1]}, random).input.values;
        std::ranges::transform(added, plain.input.values, added.begin(), std::minus());
        const Moments noise = Moments::of(added);
        QVERIFY(noise.deviation > 0 && noise.deviation < 0.105 * Moments::of(plain.input.values).deviation);
        VERIFY_NEAR(noise.mean, 0, noise.deviation / 25);
    }

    void windowsBlendAlikeInAnyMemory()
    {
        // Each window gives its cells' numbers plus its own start, so that every weight shows.
        const auto blend = [](std::int64_t mostValues, float offset) {
            const data::Grid cells = numbered({7, 30, 3}).input;
            std::vector<float> scores;
            std::vector<float> result(cells.values.size(), -1);
            const auto score = [&](std::span<const Box> windows) {
                scores.clear();
                for (const Box& box : windows) {
                    for (const float value : cut(cells, box.start, box.sizes).values)
                        scores.push_back(value + offset * static_cast<float>(box.start[Depth] + box.start[Height]));
                }
                return std::span<const float>(scores);
            };
            blendWindows({{7, 30, 3}, {4, 8, 4}, 1, {.sizes = {7, 30, 3}}, {7, 30, 3}, 3, mostValues}, score,
                         [&](int z, int y, std::span<const float> row) {
                             std::ranges::copy(row, &result[cells.offset(z, y, 0)]);
                         });
            return result;
        };
        for (int cell = 0; const float value : blend(1, 0))
            VERIFY_NEAR(value, cell++, 1e-3);
        QCOMPARE(blend(1, 10), blend(1 << 20, 10));
    }

    void logitsComeBackOnTheFilesOwnGrid()
    {
        const Scratch scratch;
        std::vector<std::int16_t> voxels(4 * 3 * 2);
        std::iota(voxels.begin(), voxels.end(), 0);
        const Sample scan = readNifti(scratch.write("a.nii", withSform(niftiBytes({4, 3, 2}, voxels), "PIR")));
        const auto through = [&](const std::string& settings, const Shape& input) {
            const Data data =
                segmenting(scratch, R"("scale": "none", "orientation": "RAS", )" + settings, input, 2).data;
            std::vector<float> result(voxels.size(), -1);
            MaskCase(data, input, scan)
                .sweep([](const Batch& batch) { return std::span(batch.inputs); }, 1, 2,
                       [&](std::int64_t cell, std::int64_t stride, std::span<const float> logits) {
                           for (const float logit : logits)
                               result.at(std::exchange(cell, cell + stride)) = std::rint(logit);
                       });
            return result;
        };
        QCOMPARE(through(R"("fit": "patches")", {2, 2, 4, 1}), scan.values);
        QCOMPARE(through(R"("fit": "patches", "spacing": [0.6667, 0.3333, 1])", {4, 4, 4, 1}), scan.values);
        QCOMPARE(through(R"("fit": "stretch")", {9, 12, 6, 1}), scan.values);
        QCOMPARE(through(R"("fit": "letterbox")", {3, 9, 2, 1}), scan.values);
        QCOMPARE(through(R"("fit": "crop")", {3, 2, 2, 1}), scan.values);
    }

    void writtenMasksHaveTheTrainingValuesAndTheInputsGeometry()
    {
        const Scratch scratch;
        const Classes classes{0, 1, 1, 0, 0, 0};
        const MaskValue red = maskValueOf(200, 0, 0);
        for (const MaskValue value : {255, 4000, red}) {
            writePngMask(scratch / "a.png", {{1, 2, 3}, classes, std::array{0, value}, {}});
            QCOMPARE(readMaskFile(scratch / "a.png").values, (std::vector{0, value, value, 0, 0, 0}));
        }
        writePngMask(scratch / "a.png", {{1, 2, 3}, classes, std::array{0, 5}, std::array{0, red}});
        const QImage indexed((scratch / "a.png").c_str());
        QCOMPARE(indexed.pixelIndex(1, 0), 5);
        QCOMPARE(indexed.pixel(1, 0), qRgb(200, 0, 0));

        const auto scan =
            scratch.write("scan.nii", withSform(niftiBytes({3, 2, 1}, {1, 2, 3, 4, 5, 6}, 2, -1000), "PIR"));
        writeNiftiMask(scratch / "a.nii.gz", {{1, 2, 3}, classes, std::array{0, 4}, {}}, scan);
        const Mask mask = readMaskFile(scratch / "a.nii.gz");
        QCOMPARE(mask.values, (std::vector{0, 4, 4, 0, 0, 0}));
        QCOMPARE(mask.geometry.orientation, "PIR");
        QVERIFY(mask.geometry.centre == readNiftiGeometry(scan).centre);
    }

    void scoresArePooledAndByCase()
    {
        const auto tallyOf = [](const Classes& truth, const Classes& predicted) {
            MaskTally tally(taskWithLoss("dice_cross_entropy"), Training().settings, 3, 3);
            for (std::size_t pixel = 0; pixel < truth.size(); ++pixel) {
                std::array<float, 3> logits{};
                logits.at(predicted[pixel]) = std::log(2.0F);
                tally.add(logits.data(), truth[pixel]);
            }
            return tally;
        };
        VERIFY_NEAR(tallyOf({0}, {0}).loss(), std::log(2) + 1 - (2 / 2.5 + 2 / 1.25) / 3, 1e-6);
        MaskScores scores;
        scores.add(tallyOf({1, 1, 1, 0, ignoredPixel}, {1, 1, 1, 0, 2}));
        scores.add(tallyOf({1, 0}, {0, 0}));
        const std::vector<OutlineScore> classes = scores.classes();
        QCOMPARE(classes[1].pooled.dice(), 6.0 / 7);
        QCOMPARE(classes[1].pooled.iou(), 0.75);
        QCOMPARE(classes[1].caseDice(), 0.5);
        QVERIFY(!classes[2].pooled.dice());
        QCOMPARE(scores.metrics().at("dice"), (0.8 + 6.0 / 7) / 2);
        QCOMPARE(scores.metrics().at("accuracy"), 5.0 / 6);
    }
};

STRATA_TEST(MasksTest)
#include "MasksTest.moc"

#include "Fixtures.h"
#include "core/Random.h"
#include "data/transforms/Augment.h"
#include "data/transforms/Cache.h"

#include <fmt/core.h>

#include <set>

using namespace strata;
using namespace strata::data;
using namespace strata::test;

using Floats = std::vector<float>;

class PipelineTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    /// Samples of `sizes`, whose first axis counts them. Their labels are all 0 unless they are given.
    void writeArrays(const std::vector<std::int64_t>& sizes, const Floats& values, Floats labels = {})
    {
        labels.resize(sizes.front());
        m_scratch.write("x.npy", npyBytes("<f4", sizes, bytesOf(values)));
        m_scratch.write("y.npy", npyBytes("<f4", {sizes.front()}, bytesOf(labels)));
    }
    Dataset open(const Shape& input, const std::string& more = {})
    {
        return openData(m_scratch, R"("train": "x.npy", "validation": 0)" + (more.empty() ? "" : "," + more),
                        {input, {4}});
    }
    Floats fed(const Shape& input, const std::string& more = {}) { return everything(open(input, more)).inputs; }

    static Training training(std::int64_t batchSize, std::int64_t seed = 1)
    {
        Training made;
        made.settings.set("batch_size", batchSize).set("seed", seed);
        return made;
    }

    /// All that one step makes of a grid, over many draws.
    std::set<Floats> outcomes(const Shape& shape, const Floats& values, const std::string& step)
    {
        const Settings settings =
            experimentIn(m_scratch, R"("augment": [)" + step + "]", {{1}, {1}}).data.augment.at(0);
        std::set<Floats> seen;
        for (std::uint64_t seed = 0; seed < 600; ++seed) {
            LoadedSample sample = LoadedSample::of({.shape = shape, .values = values}, Extent::of(shape));
            Random random(seed, Purpose::Augmentation);
            augment(sample, settings, {sample.input.extent.sizes}, random);
            seen.insert(sample.input.values);
        }
        return seen;
    }

private slots:
    void eachFitReachesTheInput()
    {
        writeArrays({1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
        QCOMPARE(fed({2, 2, 1}, R"("fit": "crop")"), (Floats{2, 3, 6, 7}));
        QCOMPARE(fed({4, 4, 1}, R"("fit": "letterbox")"), (Floats{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0}));
        QCOMPARE(fed({2, 5, 1}, R"("fit": "pad")"), (Floats{1, 2, 3, 4, 4.5, 5, 6, 7, 8, 4.5}));
        QCOMPARE(fed({2, 6, 1}, R"("fit": "mirror")"), (Floats{1, 2, 3, 4, 4, 3, 5, 6, 7, 8, 8, 7}));
        QCOMPARE(fed({2, 2, 1}, R"("fit": "pad")"), fed({2, 2, 1}));
        QCOMPARE(fed({1, 4, 1}), (Floats{3, 4, 5, 6}));
        QCOMPARE(fed({8}).size(), 8U);
        VERIFY_CONTAINS(inputErrorOf([&] { open({7}); }), "its shape, 2×4, cannot fit the model's input, 7");

        writeArrays({1, 2, 1, 1}, {0, 4});
        QCOMPARE(fed({4, 1, 1, 1}), (Floats{0, 1, 3, 4}));
    }

    void greyAndColourConvert()
    {
        writeArrays({1, 1, 2}, {1, 2});
        QCOMPARE(fed({1, 2, 3}), (Floats{1, 1, 1, 2, 2, 2}));
        writeArrays({1, 1, 1, 3}, {1000, 0, 1000});
        VERIFY_NEAR(fed({1, 1, 1}).at(0), 413, 1e-3);
        writeArrays({1, 3, 2, 2}, ramp(12));
        VERIFY_CONTAINS(inputErrorOf([&] { open({2, 2, 3}); }), "channels_first");
    }

    void eachScalingGivesItsValues()
    {
        writeArrays({2, 1, 1, 2}, {0, 10, 2, 50});
        QCOMPARE(fed({1, 1, 2}), (Floats{0, 10, 2, 50}));
        QCOMPARE(fed({1, 1, 2}, R"("scale": "standardize")"), (Floats{-1, -1, 1, 1}));
        QCOMPARE(fed({1, 1, 2}, R"("scale": "per_image")"), (Floats{-1, 1, -1, 1}));
        QCOMPARE(fed({1, 1, 2}, R"("scale": {"mean": [2, 10], "std": [2]})"), (Floats{-1, 0, 0, 20}));
        QCOMPARE(fed({1, 1, 2}, R"("scale": {"window": [2, 18]})"), (Floats{0, 0.5, 0, 1}));
        QCOMPARE(open({1, 1, 2}, R"("scale": "standardize")").resolved().scale.numbers("std"),
                 (std::vector{1.0, 20.0}));
        VERIFY_CONTAINS(inputErrorOf([&] { open({1, 1, 2}, R"("scale": {"window": [2]})"); }), "data.scale.window");

        writeArrays({1, 3}, {0.1F, 0.1F, 0.1F});
        QCOMPARE(fed({3}, R"("scale": "per_image")"), Floats(3));
    }

    void geometricStepsGiveExactlyTheirOutcomes()
    {
        using Set = std::set<Floats>;
        const Floats row{1, 2, 3};
        QCOMPARE(outcomes({1, 3, 1}, row, R"({"type": "flip"})"), (Set{row, {3, 2, 1}}));
        QCOMPARE(outcomes({1, 3, 1}, row, R"({"type": "shift", "pixels": 1})"), (Set{row, {0, 1, 2}, {2, 3, 0}}));
        QCOMPARE(outcomes({1, 3, 1}, row, R"({"type": "shift", "pixels": 1, "fill": "reflect"})"),
                 (Set{row, {2, 1, 2}, {2, 3, 2}}));
        QCOMPARE(outcomes({2, 2, 1}, ramp(4), R"({"type": "quarter_turn"})"),
                 (Set{ramp(4), {1, 3, 0, 2}, {3, 2, 1, 0}, {2, 0, 3, 1}}));
        QCOMPARE(outcomes({2, 3, 1}, ramp(6), R"({"type": "quarter_turn"})").size(), 2U);
        QCOMPARE(outcomes({2, 2, 2, 1}, ramp(8), R"({"type": "flip", "axis": "all"})").size(), 8U);
        QCOMPARE(outcomes({2, 2, 2, 1}, ramp(8), R"({"type": "quarter_turn", "plane": "any"})").size(), 24U);
        QCOMPARE(outcomes({2, 2, 1}, ramp(4), R"({"type": "resized_crop", "area": [0.25, 0.25], "aspect": [1, 1]})"),
                 (Set{Floats(4, 0), Floats(4, 1), Floats(4, 2), Floats(4, 3)}));
    }

    void aRotationCropsItsEmptyCorners()
    {
        // Each value is its column. Filling a corner from the edge would bend this plane.
        Floats plane(20 * 30);
        for (int at = 0; at < 600; ++at)
            plane[at] = static_cast<float>(at % 30);
        const auto turned = outcomes({20, 30, 1}, plane, R"({"type": "rotate", "degrees": 45})");
        QVERIFY(turned.size() > 500);
        for (const Floats& values : turned)
            VERIFY_NEAR(values[0] + values[31], values[1] + values[30], 1e-3);
        const auto filled = outcomes({20, 30, 1}, Floats(600, 1), R"({"type": "rotate", "corners": "zero"})");
        QCOMPARE(filled.begin()->front(), 0.0F);
    }

    void colourStepsKeepWhatTheyShould()
    {
        const auto brighter = outcomes({1, 1, 1}, {0.5}, R"({"type": "brightness", "delta": 0.25})");
        VERIFY_NEAR(brighter.begin()->at(0), 0.255, 0.005);
        VERIFY_NEAR(brighter.rbegin()->at(0), 0.745, 0.005);
        QCOMPARE(*outcomes({1, 2, 2}, {0, 5, 2, 7}, R"({"type": "contrast", "range": [2, 2]})").begin(),
                 (Floats{-1, 4, 3, 8}));
        QCOMPARE(*outcomes({1, 1, 3}, {1, 0, 0}, R"({"type": "saturation", "range": [0, 0]})").begin(),
                 Floats(3, 0.299F));

        std::set<std::ptrdiff_t> strongest;
        for (const Floats& rgb : outcomes({1, 1, 3}, {0.25, 0.5, 0.75}, R"({"type": "hue", "delta": 0.5})")) {
            VERIFY_NEAR(std::ranges::max(rgb), 0.75, 1e-6);
            VERIFY_NEAR(std::ranges::min(rgb), 0.25, 1e-6);
            strongest.insert(std::ranges::max_element(rgb) - rgb.begin());
        }
        QCOMPARE(strongest.size(), 3U);
        VERIFY_NEAR(outcomes({1, 1, 3}, {0.25, 0.5, 0.75}, R"({"type": "hue", "delta": 0})").begin()->at(1), 0.5, 1e-6);
    }

    void validationTakesATenthOfEachClass()
    {
        Floats labels(100);
        std::fill_n(labels.begin(), 20, 1);
        writeArrays({100, 1}, ramp(100), labels);
        Experiment experiment = experimentIn(m_scratch, R"("train": "x.npy", "scale": "standardize")", {{1}, {2}});
        const Dataset dataset(experiment, Task{{1}, {2}});
        QCOMPARE(dataset.classCounts(dataset.split(Split::Validation)), (std::vector<std::int64_t>{8, 2}));

        experiment.data = dataset.resolved();
        const Dataset reopened(experiment, Task{{1}, {2}});
        QCOMPARE(everything(reopened, Split::Validation).inputs, everything(dataset, Split::Validation).inputs);
        QCOMPARE(reopened.fingerprint(), dataset.fingerprint());
        writeArrays({100, 1}, Floats(100), labels);
        QVERIFY(Dataset(experiment, Task{{1}, {2}}).fingerprint() != dataset.fingerprint());
    }

    void anEpochHoldsEverySampleOnce()
    {
        writeArrays({10, 1}, ramp(10));
        Loader loader(open({1}), training(4));
        std::set<Floats> orders;
        for (int epoch = 0; epoch < 3; ++epoch) {
            Floats order;
            for (const int size : {4, 4, 2}) {
                const Batch* batch = loader.next();
                QCOMPARE(batch->samples, size);
                std::ranges::copy(batch->inputs, std::back_inserter(order));
            }
            QVERIFY(std::ranges::is_permutation(order, ramp(10)));
            orders.insert(order);
        }
        QCOMPARE(orders.size(), 3U);
    }

    void aBatchDependsOnlyOnTheSeedAndTheStep()
    {
        writeArrays({7, 4, 4}, ramp(7 * 16));
        const Dataset dataset = open({4, 4, 1}, R"("augment": [{"type": "resized_crop"}, {"type": "brightness"}])");
        Loader one(dataset, training(3), 0, 1);
        Loader many(dataset, training(3), 0, 5);
        for (int step = 0; step < 20; ++step) {
            const Floats expected = one.next()->inputs;
            QCOMPARE(many.next()->inputs, expected);
            QCOMPARE(Loader(dataset, training(3), step).next()->inputs, expected);
            QVERIFY(Loader(dataset, training(3, 2), step).next()->inputs != expected);
        }
        QCOMPARE(everything(dataset).inputs, ramp(7 * 16));
    }

    void balancingDrawsEveryClassAsOften()
    {
        writeArrays({60, 1}, ramp(60), {1, 2, 2});
        const Batch batch = *Loader(open({1}, R"("balance": true)"), training(60)).next();
        for (const int label : {0, 1, 2})
            QCOMPARE(std::ranges::count(batch.classes, label), 20);
    }

    void aFileThatGoesBadDoesNotEndTheRun()
    {
        for (const int grey : {0, 1, 2})
            m_scratch.write(fmt::format("photos/a/{}.png", grey), flatImage(1, 1, grey));
        const Dataset dataset =
            openData(m_scratch, R"("train": "photos", "validation": 0, "scale": "none")", {{1, 1, 1}, {1}});
        m_scratch.write("photos/a/1.png", "no longer an image");
        Loader loader(dataset, training(1));
        for (int step = 0; step < 12; ++step) {
            const Batch* batch = loader.next();
            QVERIFY(batch->inputs == Floats{0} || batch->inputs == Floats{2});
        }
        const std::vector<std::string> warnings = loader.takeWarnings();
        QCOMPARE(warnings.size(), 1U);
        VERIFY_CONTAINS(joined(warnings), "1.png");
    }

    void dataThatIsGoneEndsTheRun()
    {
        writeArrays({4, 1}, ramp(4));
        const Dataset dataset = open({1});
        std::filesystem::resize_file(m_scratch / "x.npy", 0);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, Loader(dataset, training(2)).next());
    }

    void aTextTooLongForItsStepsIsLeftOut()
    {
        m_scratch.write("narrow.png", flatImage(8, 4, 200));
        m_scratch.write("wide.png", flatImage(64, 4, 200));
        m_scratch.write("lines.csv", "path,text\nnarrow.png,ab\nnarrow.png,aa\nwide.png,abab\nwide.png,abba\n");
        const Dataset dataset = openData(m_scratch, R"("train": "lines.csv", "validation": 0, "fit": "pad")",
                                         {{4, 16, 1}, {4, 3}, &taskWithLoss("ctc")});
        VERIFY_CONTAINS(joined(dataset.warnings()), R"(line 5: "wide.png": it needs 5 steps)");
        Loader loader(dataset, dataset.split(Split::Train), 8);
        const Batch* batch = loader.next();
        QCOMPARE(batch->texts, (std::vector<std::vector<int>>{{1, 2}, {1, 2, 1, 2}}));
        QCOMPARE(batch->widths, (std::vector{8, 16}));
        VERIFY_CONTAINS(joined(loader.takeWarnings()), R"(line 3: "narrow.png": its text is too long)");
    }

    void theCacheIsBounded()
    {
        Grid grid({{1, 100, 100}, 1}, 255);
        grid.values[5] = 7;
        Cache cache(25'000);
        for (const int key : {1, 2, 3})
            cache.offer(key, {.input = grid});
        QCOMPARE(cache.find(2)->input.values, grid.values);
        QVERIFY(!cache.find(3));
    }
};

STRATA_TEST(PipelineTest)
#include "PipelineTest.moc"

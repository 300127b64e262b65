#include "training/Evaluator.h"
#include "compute/Devices.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "tasks/Decoding.h"

using namespace strata;
using namespace strata::test;

namespace {

/// With no layers, the inputs are the scores.
struct Rig {
    Rig(const std::string& input, const std::string& training, const std::string& layers = {})
        : experiment(experimentOf(input, layers, training))
    {
        weights.initialise(1);
    }

    Metrics score(const std::vector<Batch>& batches)
    {
        auto next = batches.begin();
        return evaluator.score([&] { return next == batches.end() ? nullptr : &*next++; });
    }

    Experiment experiment;
    std::unique_ptr<Backend> backend = openBackend();
    Parameters weights{*backend, analyse(experiment.model)};
    Evaluator evaluator{weights, experiment.model, experiment.training};
};

Batch partOf(const Batch& batch, int first, int count)
{
    const std::int64_t size = elementCount(batch.shape);
    return {.samples = count,
            .shape = batch.shape,
            .inputs = {batch.inputs.begin() + first * size, batch.inputs.begin() + (first + count) * size},
            .classes = {batch.classes.begin() + first, batch.classes.begin() + first + count}};
}

/// Scores that are all but sure of one class at each step.
std::vector<float> spelling(const std::vector<int>& path, int classes)
{
    std::vector<float> scores(path.size() * classes);
    for (std::size_t step = 0; step < path.size(); ++step)
        scores[step * classes + path[step]] = 30;
    return scores;
}

/// Sums every one of the classes^steps paths into the text that it spells.
std::vector<int> likeliestText(std::span<const float> scores, int classes, int steps)
{
    std::map<std::vector<int>, double> texts;
    for (int code = 0; code < std::pow(classes, steps); ++code) {
        std::vector<int> path;
        double probability = 1;
        for (int step = 0, rest = code; step < steps; ++step, rest /= classes) {
            path.push_back(rest % classes);
            probability *= softmax(scores.subspan(step * classes, classes))[path.back()];
        }
        path.erase(std::ranges::unique(path).begin(), path.end());
        std::erase(path, 0);
        texts[path] += probability;
    }
    return std::ranges::max_element(texts, {}, [](const auto& text) { return text.second; })->first;
}

} // namespace

class EvaluatorTest : public QObject {
    Q_OBJECT

private slots:
    void resultsDoNotDependOnTheBatches()
    {
        Rig rig("[5, 5, 2]", R"("top_k": 2)", R"({"type": "conv", "filters": 8, "kernel": 3}, {"type": "batch_norm"},
            {"type": "flatten"}, {"type": "dropout", "rate": 0.5}, {"type": "dense", "units": 4})");
        const Batch all = randomBatch(rig.experiment, 11, 1);
        const Metrics uneven = rig.score({partOf(all, 0, 1), partOf(all, 1, 10)});
        QCOMPARE(uneven.size(), 4U);
        for (const auto& [name, value] : rig.score({all}))
            VERIFY_NEAR(uneven.at(name), value, 1e-6);
        VERIFY_NEAR(rig.evaluator.predict(partOf(all, 7, 1))[0].outputs[2], rig.evaluator.predict(all)[7].outputs[2],
                    1e-6);
    }

    void accuracyAndTopK()
    {
        const Metrics metrics = Rig("[3]", R"("top_k": 2)")
                                    .score({{.samples = 4,
                                             .shape = {3},
                                             .inputs = {3, 2, 1, 3, 2, 1, 3, 2, 1, 0, 0, 0},
                                             .classes = {0, 1, 2, 2}}});
        QCOMPARE(metrics.at("accuracy"), 0.25);
        QCOMPARE(metrics.at("top2_accuracy"), 0.5);
    }

    void aucCountsATieAsHalf()
    {
        // Of the six pairs of a positive and a negative, four are in order and one is tied.
        const Metrics binary =
            Rig("[1]", R"("loss": "binary_cross_entropy")")
                .score({{.samples = 5, .shape = {1}, .inputs = {-2, -1, 1, 1, 3}, .targets = {0, 1, 0, 1, 1}}});
        QCOMPARE(binary.at("auc"), 4.5 / 6);
        QCOMPARE(binary.at("accuracy"), 0.6);
        Batch twoClasses{
            .samples = 5, .shape = {2}, .inputs = {0, -2, 0, -1, 0, 1, 0, 1, 0, 3}, .classes = {0, 1, 0, 1, 1}};
        QCOMPARE(Rig("[2]", {}).score({twoClasses}).at("auc"), 4.5 / 6);
        twoClasses.classes.assign(5, 1);
        QVERIFY(!Rig("[2]", {}).score({twoClasses}).contains("auc"));
    }

    void regressionErrors()
    {
        const Metrics metrics =
            Rig("[2]", R"("loss": "mse")").score({{.samples = 1, .shape = {2}, .inputs = {1, 5}, .targets = {2, 2}}});
        QCOMPARE(metrics, (Metrics{{"loss", 5}, {"mae", 2}}));
    }

    void textsAreReadFromTheirOwnStepsAlone()
    {
        Rig rig("[6, 3]", R"("loss": "ctc")");
        const Batch lines{.samples = 2,
                          .shape = {6, 3},
                          .inputs = spelling({1, 1, 0, 1, 2, 2, /**/ 2, 0, 1, 0, 2, 2}, 3),
                          .texts = {{1, 1, 2}, {2, 1, 2}},
                          .widths = {6, 4}};
        const std::vector<Prediction> read = rig.evaluator.predict(lines);
        QCOMPARE(read[0].labels, (std::vector{1, 1, 2}));
        QCOMPARE(read[1].labels, (std::vector{2, 1}));
        VERIFY_NEAR(*read[1].confidence, 1, 1e-5);
        const Metrics metrics = rig.score({lines});
        QCOMPARE(metrics.at("cer"), 1.0 / 6);
        QCOMPARE(metrics.at("accuracy"), 0.5);
    }

    void aWideBeamFindsTheLikeliestText()
    {
        int betterThanGreedy = 0;
        for (std::uint64_t seed = 0; seed < 30; ++seed) {
            const std::vector<float> scores = randomBatch(experimentOf("[15]", {}), 1, seed).inputs;
            QCOMPARE(decodeText(scores, 3, 100), likeliestText(scores, 3, 5));
            betterThanGreedy += decodeText(scores, 3, 1) != decodeText(scores, 3, 100) ? 1 : 0;
        }
        QVERIFY(betterThanGreedy > 0);
    }

    void aLongLineOfThousandsOfCharacters()
    {
        Rig rig("[600, 5000]", R"("loss": "ctc", "beam_width": 4)");
        std::vector<int> text(600);
        std::ranges::generate(text, [next = 4000]() mutable { return next++; });
        Batch line{.samples = 1, .shape = {600, 5000}, .inputs = spelling(text, 5000), .texts = {text}};
        QCOMPARE(rig.evaluator.predict(line)[0].labels, text);
        // One path spells it, and with even scores that path is far less likely than the smallest double.
        std::ranges::fill(line.inputs, 0);
        VERIFY_NEAR(rig.score({line}).at("loss"), 600 * std::log(5000), 0.01);
    }

    void aWiderLineIsReadAsItIs()
    {
        Rig rig("[1, 4, 3]", R"("loss": "ctc")", R"({"type": "columns"})");
        const Batch wide{.samples = 1, .shape = {1, 7, 3}, .inputs = spelling({1, 2, 1, 2, 1, 2, 1}, 3)};
        QCOMPARE(rig.evaluator.predict(wide)[0].labels.size(), 7U);
        Rig fixed("[4, 3]", {}, R"({"type": "flatten"}, {"type": "dense", "units": 2})");
        VERIFY_CONTAINS(
            inputErrorOf([&] { fixed.evaluator.predict({.samples = 1, .shape = {7, 3}, .inputs = wide.inputs}); }),
            "not one of 7×3");
    }
};

STRATA_TEST(EvaluatorTest)
#include "EvaluatorTest.moc"

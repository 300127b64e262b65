#include "evaluation/ErrorAnalysis.h"
#include "Trained.h"
#include "core/Text.h"
#include "evaluation/Example.h"
#include "evaluation/Explanation.h"
#include "evaluation/Inference.h"
#include "runs/Points.h"

#include <cmath>

using namespace strata;
using namespace strata::test;
using Names = std::vector<std::string>;
using Floats = std::vector<float>;

namespace {

constexpr int nothing = Reading::nothing;

std::vector<int> letters(std::string_view text)
{
    std::vector<int> numbers;
    for (const char letter : text)
        numbers.push_back(letter - 'a' + 1);
    return numbers;
}

TrainedModel modelOf(const std::string& input, const std::string& layers, const std::string& loss,
                     const std::map<std::string, Floats>& weights)
{
    const std::string text = fmt::format(
        R"({{"format": 1, "model": {{"input": {}, "layers": [{}]}}, "training": {{"loss": "{}", "epochs": 1}}}})",
        input, layers, loss);
    TrainedModel model{.experiment = parseExperiment(text, "model.json")};
    model.plan = analyse(model.experiment.model);
    for (const PlannedTensor& tensor : model.plan.tensors)
        model.weights[tensor.name] = {tensor.shape, weights.at(tensor.name)};
    return model;
}

/// Each score weighs the means of the input's two channels, so its Grad-CAM is those channels under those weights.
TrainedModel channelWeigher(const std::string& input, const Floats& weights)
{
    const std::string layers = fmt::format(R"({{"type": "conv", "filters": 2, "kernel": 1, "bias": false}},
        {{"type": "relu"}}, {{"type": "global_avg_pool"}}, {{"type": "dense", "units": {}, "bias": false}})",
                                           weights.size() / 2);
    return modelOf(input, layers, weights.size() == 2 ? "binary_cross_entropy" : "cross_entropy",
                   {{"conv.weight", {1, 0, 0, 1}}, {"dense.weight", weights}});
}

/// The first channel is 4, 2, 0, 0 and the second 0, 2, 4, 1.
Batch fourCells(const TrainedModel& model)
{
    return {.samples = 1, .shape = model.plan.input, .inputs = {4, 0, 2, 2, 0, 4, 0, 1}};
}

bool isNear(const Floats& actual, const Floats& expected)
{
    return std::ranges::equal(actual, expected, [](float one, float other) { return std::abs(one - other) < 1e-5; });
}

} // namespace

class ErrorAnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void scoresClassesAsWorkedOutByHand()
    {
        // Cats are taken for 3 cats and a dog, dogs for 2 cats and a dog, and the fox for a dog. There is no owl.
        std::vector<ScoredSample> scoredSamples;
        for (const auto [truth, predicted] : {Reading{0, 0}, {0, 0}, {0, 0}, {0, 1}, {1, 0}, {1, 0}, {1, 1}, {3, 1}})
            scoredSamples.push_back({.predicted = {predicted}, .truth = {truth}, .loss = float(scoredSamples.size())});
        const ErrorAnalysis result =
            analyseErrors({&taskWithLoss("cross_entropy"), {"cat", "dog", "owl", "fox"}}, scoredSamples);
        const Confusion& confusion = result.confusion;
        QCOMPARE(confusion.labels, (Names{"cat", "dog", "fox"}));
        QCOMPARE(confusion.count({1, 0}), 2);
        QCOMPARE(confusion.count({0, 2}), 0);
        QCOMPARE(confusion.commonestMistakes(2), (std::vector<Reading>{{1, 0}, {0, 1}}));
        QCOMPARE(result.scoredSamples.front().loss, 7.0F);
        QCOMPARE(confusion.cells.at({1, 0}).samples, (std::vector{2, 3}));

        QCOMPARE(*result.classes[0].precision(), 3.0 / 5);
        QCOMPARE(*result.classes[0].recall(), 3.0 / 4);
        QCOMPARE(result.classes[0].f1(), 2.0 / 3);
        QCOMPARE(result.classes[1].f1(), 1.0 / 3);
        QVERIFY(!result.classes[2].precision());
        QCOMPARE(*result.classes[2].recall(), 0.0);
    }

    void countsMissedAndExtraLabels()
    {
        const ErrorAnalysis result = analyseErrors({&taskWithLoss("binary_cross_entropy"), {"red", "round"}},
                                                   {{.predicted = {0, 1}, .truth = {0}, .outputs = {0.9F, 0.6F}},
                                                    {.predicted = {1}, .truth = {0, 1}, .outputs = {0.4F, 0.8F}},
                                                    {.outputs = {0.45F, 0.1F}}});
        const Confusion& confusion = result.confusion;
        QCOMPARE(confusion.labels, (Names{"red", "round", ""}));
        QCOMPARE(confusion.count({0, 2}), 1);
        QCOMPARE(confusion.count({2, 1}), 1);
        QCOMPARE(*result.classes[0].recall(), 0.5);
        QCOMPARE(*result.classes[1].precision(), 0.5);
        QCOMPARE(result.rocs[0]->area, 0.5);
        QCOMPARE(result.rocs[1]->area, 1.0);
    }

    void measuresNumbers()
    {
        std::vector<ScoredSample> scoredSamples;
        for (const auto& [truth, predicted] : {std::pair{3.0F, 2.5F}, {-0.5F, 0.0F}, {2.0F, 2.0F}, {7.0F, 8.0F}})
            scoredSamples.push_back({.outputs = {predicted}, .targets = {truth}});
        ErrorAnalysis result = analyseErrors({&taskWithLoss("mse"), {"price"}}, scoredSamples);
        QCOMPARE(result.outputs[0].meanAbsoluteError, 0.5);
        QCOMPARE(result.outputs[0].rootMeanSquareError, std::sqrt(0.375));
        QCOMPARE(result.outputs[0].bias, 0.25);
        QCOMPARE(*result.outputs[0].explained, 1 - 1.5 / 29.1875);

        result = analyseErrors({&taskWithLoss("mse"), {"price"}},
                               {{.outputs = {NAN}, .targets = {1}}, {.outputs = {0}, .targets = {1}}});
        QVERIFY(!result.outputs[0].explained);
    }

    void drawsRocThroughItsCorners()
    {
        const Roc roc =
            *rocOf({{0.1F, false}, {0.4F, false}, {0.35F, true}, {0.8F, true}, {0.9F, true}, {0.05F, false}});
        QCOMPARE(roc.points, (std::vector<Roc::Point>{{0, 0}, {0, 2.0 / 3}, {1.0 / 3, 2.0 / 3}, {1.0 / 3, 1}, {1, 1}}));
        QCOMPARE(roc.area, 8.0 / 9);
        QVERIFY(!rocOf({{0.1F, true}, {0.2F, true}}));
        QVERIFY(!rocOf({{NAN, true}, {0.2F, false}}));
    }

    void aucIsTheShareOfPairsInOrder()
    {
        Random random(1, Purpose::Synthesis);
        for (int round = 0; round < 50; ++round) {
            std::vector<Roc::Sample> samples{{1, true}, {2, false}};
            while (samples.size() < 30)
                samples.push_back({float(random.below(6)), random.below(3) == 0});
            double wins = 0;
            double pairs = 0;
            for (const Roc::Sample one : samples) {
                for (const Roc::Sample other : samples) {
                    const double counts = one.positive && !other.positive ? 1 : 0;
                    pairs += counts;
                    wins += counts * (one.score > other.score ? 1 : one.score == other.score ? 0.5 : 0);
                }
            }
            VERIFY_NEAR(rocOf(samples)->area, wins / pairs, 1e-12);
        }
    }

    void alignsTextsWithTheFewestEdits()
    {
        QCOMPARE(alignTexts(letters("abcd"), letters("bcxde")),
                 (std::vector<Reading>{{1, nothing}, {2, 2}, {3, 3}, {nothing, 24}, {4, 4}, {nothing, 5}}));
        Random random(1, Purpose::Synthesis);
        for (int round = 0; round < 300; ++round) {
            std::vector<int> truth(random.below(8));
            std::vector<int> predicted(random.below(8));
            for (std::vector<int>* text : {&truth, &predicted})
                std::ranges::generate(*text, [&] { return int(random.below(3)); });
            std::vector<int> truthAgain;
            std::vector<int> predictedAgain;
            int mistakes = 0;
            for (const Reading reading : alignTexts(truth, predicted)) {
                truthAgain.push_back(reading.truth);
                predictedAgain.push_back(reading.predicted);
                mistakes += reading.isRight() ? 0 : 1;
            }
            std::erase(truthAgain, nothing);
            std::erase(predictedAgain, nothing);
            QCOMPARE(truthAgain, truth);
            QCOMPARE(predictedAgain, predicted);
            QCOMPARE(mistakes, editDistance(truth, predicted));
        }
    }

    void gradCamFindsWhatAKnownNetworkLooksAt()
    {
        for (const char* input : {"[4, 2]", "[2, 2, 2]", "[2, 1, 2, 2]"}) {
            const TrainedModel model = channelWeigher(input, {1, 0, -1, 2});
            QCOMPARE(usualGradCamLayer(model.plan)->path, "relu");
            const Explanation usual = explain(model, fourCells(model), {"conv", "relu"});
            QCOMPARE(usual.subject, 1);
            QVERIFY(isNear(usual.heat.values, {0, 0.25, 1, 0.25}));
            QCOMPARE(usual.features, (Tensor{model.plan.input, fourCells(model).inputs}));
            QVERIFY(isNear(explain(model, fourCells(model), {"", "relu", 0}).heat.values, {1, 0.5, 0, 0}));
        }
    }

    void gradCamTellsBothAnswersOfOneOutputApart()
    {
        const TrainedModel model = channelWeigher("[2, 2, 2]", {1, -1});
        const Explanation usual = explain(model, fourCells(model), {"", "relu"});
        QCOMPARE(usual.scoredSample.predicted, std::vector{0});
        QVERIFY(isNear(usual.heat.values, {0, 0, 1, 0.25}));
        QVERIFY(isNear(explain(model, fourCells(model), {"", "relu", 1}).heat.values, {1, 0, 0, 0}));
    }

    void gradCamFindsACharacterInALine()
    {
        const TrainedModel model = modelOf(
            "[1, 4, 2]", R"({"type": "relu"}, {"type": "columns"}, {"type": "dense", "units": 3, "bias": false})",
            "ctc", {{"dense.weight", {0, 0, 1, 0, 0, 1}}});
        const Batch line{.samples = 1, .shape = model.plan.input, .inputs = {4, 0, 2, 0, 0, 8, 0, 2}};
        const Explanation usual = explain(model, line, {"", "relu"});
        QCOMPARE(usual.scoredSample.predicted, (std::vector{1, 2}));
        QVERIFY(isNear(usual.heat.values, {1, 0.5, 0, 0}));
        QVERIFY(isNear(explain(model, line, {"", "relu", 2}).heat.values, {0, 0, 1, 0.25}));
    }

    void gradCamIsEnlargedToTheInput()
    {
        const Tensor heat = gradCam({{1, 2, 1}, {0, 8}}, {{1, 2, 1}, {3, -1}}, {1, 4, 3});
        QCOMPARE(heat.shape, (Shape{1, 4, 1}));
        QVERIFY(isNear(heat.values, {0, 0.25, 0.75, 1}));
        QCOMPARE(gradCam({{1, 2, 1}, {0, 8}}, {{1, 2, 1}, {-1, -1}}, {1, 2, 1}).values, (Floats{0, 0}));
    }

    void laysFiltersOutLikeTheInput()
    {
        const Floats counting{0, 1, 2, 3, 4, 5};
        const Filters kernels =
            firstFilters(modelOf("[5, 5, 2]", R"({"type": "conv", "filters": 1, "kernel": [1, 3], "bias": false})",
                                 "mse", {{"conv.weight", counting}}));
        QCOMPARE(kernels.filters, (std::vector<Tensor>{{{1, 3, 2}, {0, 3, 1, 4, 2, 5}}}));
        const std::string dense = R"({"type": "dense", "units": 1, "bias": false})";
        const Filters units =
            firstFilters(modelOf("[1, 3, 2]", R"({"type": "flatten"}, )" + dense, "mse", {{"dense.weight", counting}}));
        QCOMPARE(units.filters, (std::vector<Tensor>{{{1, 3, 2}, counting}}));
        QVERIFY(firstFilters(modelOf("[6]", dense, "mse", {{"dense.weight", counting}})).filters.empty());
    }

    void agreesWithEvaluate_data()
    {
        QTest::addColumn<QString>("loss");
        QTest::addColumn<int>("outputs");
        QTest::newRow("softmax") << "cross_entropy" << 2;
        QTest::newRow("one sigmoid") << "binary_cross_entropy" << 1;
    }

    void agreesWithEvaluate()
    {
        QFETCH(QString, loss);
        QFETCH(int, outputs);
        const Scratch scratch;
        const RunFolder run =
            trained(writePointsExperiment(scratch),
                    {"training.steps=1", "training.learning_rate=0.001", "training.loss=" + loss.toStdString(),
                     fmt::format("model.layers.scores.units={}", outputs)});
        const TrainedModel model = loadTrainedModel(run, "last", WeightKind::Raw);
        const Dataset dataset(model.experiment, model.plan);
        const ErrorAnalysis result = analyseErrors(model, dataset, Split::Train);
        QCOMPARE(result.metrics, Inference(model).evaluate(Split::Train, {}).score.metrics);

        const Confusion& confusion = result.confusion;
        QCOMPARE(confusion.labels, (Names{"left", "right"}));
        QVERIFY(result.metrics.at("accuracy") < 1);
        QCOMPARE((confusion.count({0, 0}) + confusion.count({1, 1})) / 80.0, result.metrics.at("accuracy"));
        VERIFY_NEAR(result.rocs[1]->area, result.metrics.at("auc"), 1e-9);
        for (const ScoredSample& scoredSample : {result.scoredSamples.front(), result.scoredSamples.back()}) {
            VERIFY_NEAR(scoredSample.loss, -std::log(scoredSample.outputs[scoredSample.truth[0]]), 1e-4);
            const ScoredSample alone = explain(model, readExample(dataset, scoredSample.row).batch, {}).scoredSample;
            QCOMPARE(alone.truth, scoredSample.truth);
            QVERIFY(isNear(alone.outputs, scoredSample.outputs));
        }
    }

    void knowsWhichSampleIsWhichWhenSomeCannotBeRead()
    {
        const Scratch scratch;
        const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }\n";
        for (int number = 0; number < 8; ++number) {
            const std::string pixels(number == 2 ? 1 : 4, char(30 * number));
            scratch.write(fmt::format("pictures/{}/{}.npy", number % 2 == 0 ? "even" : "odd", number),
                          fmt::format("\x93NUMPY\x01{0}{1}{0}{2}{3}", '\0', char(header.size()), header, pixels));
        }
        const RunFolder run = trained(scratch.write("pictures.json", R"({"format": 1,
            "model": {"input": [2, 2, 1], "layers": [{"type": "flatten"}, {"type": "dense", "units": 2}]},
            "data": {"train": "pictures", "validation": 0, "scale": {"mean": [0.5], "std": [0.25]}},
            "training": {"steps": 0}})"));
        const TrainedModel model = loadTrainedModel(run, "last", WeightKind::Raw);
        const Dataset dataset(model.experiment, model.plan);
        const ErrorAnalysis result = analyseErrors(model, dataset, Split::Train);
        QCOMPARE(result.scoredSamples.size(), 7U);
        VERIFY_CONTAINS(result.warnings.back(), "1 sample could not be used");
        for (const ScoredSample& scoredSample : result.scoredSamples)
            QVERIFY(isNear(explain(model, readExample(dataset, scoredSample.row).batch, {}).scoredSample.outputs,
                           scoredSample.outputs));

        const FileExamples files = readExamples(model, {scratch / "pictures/even"}, 2);
        QVERIFY(files.hasMore);
        VERIFY_CONTAINS(files.problems.at(0), "2.npy");
        QVERIFY(isNear(files.examples.at(1).shown.values, Floats(4, 120 / 255.0F)));
    }
};

STRATA_TEST(ErrorAnalysisTest)
#include "ErrorAnalysisTest.moc"

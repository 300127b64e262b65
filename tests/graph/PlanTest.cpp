#include "experiment/Schedule.h"
#include "layers/Catalogue.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

namespace {

Plan planOf(const std::string& input, const std::string& layers)
{
    return analyse(experimentOf(input, layers).model);
}

std::string namesOf(const Plan& plan)
{
    std::string names;
    for (const PlannedTensor& tensor : plan.tensors)
        names += (names.empty() ? "" : " ") + tensor.name;
    return names;
}

double rateOf(const std::string& schedule, std::int64_t done)
{
    return plannedRate(experimentOf("[1]", {}, "\"learning_rate\": " + schedule).training.learningRate,
                       {.stepsPerEpoch = 10, .steps = 100}, done);
}

} // namespace

class PlanTest : public QObject {
    Q_OBJECT

private slots:
    void theDigitsNetworkAddsUp()
    {
        const Plan plan = analyse(loadExperiment(sourcePath("resources/templates/mnist-cnn.json")).model);
        QCOMPARE(plan.tensors.size(), 15U);
        QCOMPARE(plan.totals.trainable, 857'898);
        QCOMPARE(plan.totals.parameters(), 858'090);
        QCOMPARE(plan.totals.macs, 28 * 28 * 800 + 14 * 14 * 51'200 + 3136 * 256 + 2560);
        QCOMPARE(plan.nodes[4].arithmetic, "5·5·32·64 + 64 = 51,264");
        QCOMPARE(describeSettings(plan.nodes[0].settings), "32 of 5×5, no bias");
    }

    void aBiasFreeConvolutionWithAnUnscaledNormHasFourTensors()
    {
        QCOMPARE(namesOf(planOf("[8, 8, 1]", R"({"type": "conv", "filters": 4, "kernel": 3, "bias": false},
                                                {"type": "batch_norm", "scale": false})")),
                 "conv.weight batch_norm.bias batch_norm.running_mean batch_norm.running_var");
    }

    void pathsNumberCopiesAndBranches()
    {
        const Plan plan = planOf("[2]", R"({"type": "block", "name": "stage", "repeat": 2, "layers": [
            {"type": "branches", "name": "unit", "merge": "add", "branches": [[], [{"type": "prelu"}]]}]},
            {"type": "block", "layers": [{"type": "prelu", "name": "own"}, {"type": "prelu"}, {"type": "prelu"}]})");
        QCOMPARE(namesOf(plan), "stage.0.unit.1.prelu.weight stage.1.unit.1.prelu.weight block.own.weight "
                                "block.prelu.weight block.prelu_1.weight");
        QCOMPARE(usesOf(plan, {0, 0, 0, 1, 0}).size(), 2U);
        QCOMPARE(plan.find("stage")->totals.trainable, 4);
    }

    void containersAreLoweredToNodesWithInputs()
    {
        const Plan plan = planOf("[2]", R"({"type": "block", "name": "stage", "repeat": 2, "layers": [
            {"type": "branches", "name": "unit", "merge": "add", "branches": [[{"type": "relu"}], []]}]}, {"type": "tanh"})");
        std::string graph;
        for (const PlannedLayer& node : plan.nodes) {
            graph += node.path + " <-";
            for (const int input : node.inputs)
                graph += " " + (input == modelInput ? "input" : plan.nodes[input].path);
            graph += "\n";
        }
        QCOMPARE(graph, "stage.0.unit.0.relu <- input\n"
                        "stage.0.unit <- stage.0.unit.0.relu input\n"
                        "stage.1.unit.0.relu <- stage.0.unit\n"
                        "stage.1.unit <- stage.1.unit.0.relu stage.0.unit\n"
                        "stage <- stage.1.unit\n"
                        "tanh <- stage\n");
    }

    void sharedTensorsCountOnceByTheirOwner()
    {
        const Plan plan = planOf("[3]", R"({"type": "dense", "units": 3, "frozen": true},
                                           {"type": "dense", "units": 3, "shares": "dense"})");
        QCOMPARE(plan.totals.frozen, 12);
        QCOMPARE(plan.totals.trainable, 0);
        QCOMPARE(plan.totals.macs, 18);
    }

    void samePaddingPutsTheOddCellLast()
    {
        const Plan plan = planOf("[8, 7, 1]", R"({"type": "conv", "filters": 2, "kernel": 3, "stride": 2})");
        QCOMPARE(plan.output, (Shape{4, 4, 2}));
        QCOMPARE(plan.nodes[0].window[0].padding, (Padding{0, 1}));
        QCOMPARE(plan.nodes[0].window[1].padding, (Padding{1, 1}));
    }

    void aProblemIsOnTheLayerThatCausesIt_data()
    {
        QTest::addColumn<QString>("layer");
        QTest::addColumn<QString>("reason");
        const auto row = [](const char* layer, const char* reason) { QTest::newRow(reason) << layer << reason; };
        row(R"("type": "conv", "filters": 4, "kernel": 5, "padding": "valid")", "spans 5 cells");
        row(R"("type": "conv", "filters": 4, "kernel": [3])", "lists 1 size");
        row(R"("type": "conv", "filters": 4, "kernel": 3, "groups": 4)", "6 input channels cannot be split");
        row(R"("type": "conv", "filters": 10000000, "kernel": 1, "padding": 10000)", "values, which is the limit");
        row(R"("type": "max_pool", "size": 2, "padding": 2)", "nothing but padding");
        row(R"("type": "lstm", "units": 4)", "\"columns\"");
        row(R"("type": "dense", "units": 6, "shares": "frist")", "Did you mean \"first\"?");
        row(R"("type": "dense", "units": 5, "shares": "first")", "needs a weight of 5×6");
        row(R"("type": "dense", "units": 6, "shares": "first", "bias": false)", "leave out");
        row(R"("type": "branches", "merge": "add", "branches": [[], [{"type": "flatten"}]])", "branch 1 gives 96");
        row(R"("type": "branches", "merge": "add", "branches": [[], [{"type": "max_pool", "size": 2}]])", "strides");
        row(R"("type": "branches", "merge": "concat", "branches": [])", "no branches");
    }

    void aProblemIsOnTheLayerThatCausesIt()
    {
        QFETCH(QString, layer);
        QFETCH(QString, reason);
        Model model = experimentOf("[4, 4, 6]", R"({"type": "dense", "name": "first", "units": 6}, {"name": "bad", )" +
                                                    layer.toStdString() + R"(}, {"type": "columns"})")
                          .model;
        const Plan plan = analyse(model);
        QCOMPARE(plan.problems.size(), 1U);
        const Problem& problem = plan.problems.front();
        QCOMPARE(problem.address, LayerAddress{1});
        VERIFY_CONTAINS(problem.message, reason.toStdString());
        VERIFY_CONTAINS(inputErrorOf([&] { plan.requireSound(); }), "Layer bad: ");
        if (problem.fix) {
            model.layers[1].settings.set(problem.setting, problem.fix->value);
            QVERIFY(analyse(model).problems.empty());
        }
    }

    void endlessModelsAreRefusedAtOnce()
    {
        std::string repeats = R"({"type": "relu"})";
        for (int depth = 0; depth < 5; ++depth)
            repeats = fmt::format(R"({{"type": "block", "repeat": 20000, "layers": [{}]}})", repeats);
        VERIFY_CONTAINS(planOf("[1]", repeats).problems.at(0).message, "more than 20,000 layers");
        std::string nested;
        for (int depth = 0; depth <= maxNesting; ++depth)
            nested = fmt::format(R"({{"type": "block", "layers": [{}]}})", nested);
        VERIFY_CONTAINS(planOf("[1]", nested).problems.at(0).message, "nested more than 24 deep");
    }

    void settingsMustFitEachOtherAndTheOutput()
    {
        const auto problemOf = [](const std::string& input, const std::string& training) {
            const Experiment experiment = experimentOf(input, {}, training);
            return inputErrorOf([&] { requireSound(experiment.training, analyse(experiment.model)); });
        };
        QCOMPARE(problemOf("[3]", {}), "no error");
        VERIFY_CONTAINS(problemOf("[1]", {}), "use binary_cross_entropy");
        VERIFY_CONTAINS(problemOf("[4, 3]", {}), "training.loss: cross_entropy needs one score for each class");
        VERIFY_CONTAINS(problemOf("[3]", R"("loss": "ctc")"), "needs a sequence");
        VERIFY_CONTAINS(problemOf("[3]", R"("class_weights": [1, 2])"), "3 outputs");
        VERIFY_CONTAINS(problemOf("[3]", R"("learning_rate": {"type": "piecewise", "boundaries": [5], "values": [1]})"),
                        "2 rates, not 1");
        QCOMPARE(trainingProblems({}, {}).at(0).setting, "epochs");
    }

    void aRunEndsAtItsFirstLimit()
    {
        QCOMPARE(runLength(experimentOf("[1]", {}, R"("epochs": 3)").training, 65).steps, 9);
        QCOMPARE(runLength(experimentOf("[1]", {}, R"("epochs": 50)").training, 65).steps, 100);
    }

    void schedules()
    {
        const std::string piecewise = R"({"type": "piecewise", "boundaries": [1], "values": [4, 2], "unit": "epoch"})";
        QCOMPARE(rateOf(piecewise, 10), 4.0);
        QCOMPARE(rateOf(piecewise, 11), 2.0);
        const std::string exponential =
            R"({"type": "exponential", "initial": 8, "rate": 0.5, "every": 0.2, "unit": "epoch")";
        QCOMPARE(rateOf(exponential + "}", 1), 8 * std::sqrt(0.5));
        QCOMPARE(rateOf(exponential + R"(, "staircase": true})", 5), 2.0);
        QCOMPARE(rateOf(exponential + R"(, "staircase": true})", 6), 1.0);
        QCOMPARE(rateOf(R"({"type": "cosine", "initial": 3, "final": 1, "unit": "epoch"})", 50), 2.0);
        QCOMPARE(rateOf(R"({"type": "cosine", "initial": 3, "final": 1, "warmup": 102})", 50), 1.0);
        QCOMPARE(rateOf(R"({"type": "one_cycle", "peak": 25})", 0), 1.0);
        QCOMPARE(rateOf(R"({"type": "one_cycle", "peak": 25})", 30), 25.0);
        QCOMPARE(rateOf(R"({"type": "one_cycle", "peak": 25})", 65), 12.5);
    }
};

STRATA_TEST(PlanTest)
#include "PlanTest.moc"

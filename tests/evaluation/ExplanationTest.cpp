#include "evaluation/Explanation.h"
#include "core/Random.h"
#include "evaluation/Placement.h"
#include "runs/store/TrainedModel.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

using namespace strata;
using namespace strata::test;

namespace {

using Values = std::vector<float>;

/// Tensors that are not given are random.
TrainedModel modelWith(const std::string& input, const std::string& layers,
                       const std::map<std::string, Values>& given = {})
{
    TrainedModel model{.experiment = experimentOf(input, layers, R"("loss": "mse")")};
    model.plan = analyse(model.experiment.model);
    model.plan.requireSound();
    Random random(1, Purpose::Weights);
    for (const PlannedTensor& tensor : model.plan.tensors) {
        Values values(tensor.count());
        std::ranges::generate(values, [&] { return static_cast<float>(random.uniform(-1, 1)); });
        model.weights[tensor.name] = {tensor.shape, given.contains(tensor.name) ? given.at(tensor.name) : values};
    }
    return model;
}

Batch sampleOf(const TrainedModel& model, Values inputs = {})
{
    if (inputs.empty())
        inputs = randomBatch(model.experiment, 1, 1).inputs;
    return {.samples = 1, .shape = model.plan.input, .inputs = std::move(inputs)};
}

AttentionMaps mapsOf(const TrainedModel& model, const std::string& path, const Values& inputs = {})
{
    return explain(model, sampleOf(model, inputs), {.attentionLayer = path}).attention.value();
}

bool agree(const Values& actual, const Values& expected)
{
    return std::ranges::equal(actual, expected, [](float one, float other) { return std::abs(one - other) < 1e-5; });
}

std::string vit(const std::string& head)
{
    return R"({"type": "conv", "name": "patches", "filters": 4, "kernel": 2, "stride": 2},
        {"type": "tokens", "class_token": true},
        {"type": "block", "name": "encoder", "repeat": 2, "layers": [
            {"type": "layer_norm", "name": "norm"}, {"type": "attention", "heads": 2}, {"type": "tanh"}]}, )" +
           head + R"(, {"type": "dense", "units": 2})";
}

std::optional<Placement> lastPlacement(const std::string& input, const std::string& layers)
{
    return placementsOf(modelWith(input, layers).plan).back();
}

const float ln2 = std::log(2.0F);

} // namespace

class ExplanationTest : public QObject {
    Q_OBJECT

private slots:
    void eachHeadIsSeenFromTheClassToken()
    {
        // The class token asks with 1 in both heads, and each head's keys are one channel of the input.
        const TrainedModel model =
            modelWith("[2, 2, 2]", R"({"type": "tokens", "class_token": true, "positions": false},
                            {"type": "attention", "heads": 2}, {"type": "take"})",
                      {{"tokens.class_token", {0, 0}},
                       {"attention.in_weight", {0, 0, 0, 0, 1, 0, 0, 1, 1, 2, 3, 4}},
                       {"attention.in_bias", {1, 1, 0, 0, 0, 0}}});
        const AttentionMaps maps = mapsOf(model, "attention", {2 * ln2, 0, 0, 0, 0, ln2, 0, 0});
        QVERIFY(maps.queryIsClassToken && maps.liesOverInput);
        QCOMPARE(maps.overall.shape, (Shape{2, 2, 1}));
        QVERIFY(agree(maps.parts.at(0).values, {4 / 8.0F, 1 / 8.0F, 1 / 8.0F, 1 / 8.0F}));
        QVERIFY(agree(maps.parts.at(1).values, {1 / 6.0F, 1 / 6.0F, 2 / 6.0F, 1 / 6.0F}));
        QVERIFY(agree(maps.overall.values, {16 / 48.0F, 7 / 48.0F, 11 / 48.0F, 7 / 48.0F}));
    }

    void theRolloutMultipliesTheLayers()
    {
        // With weights of 0, a causal layer's rows are (1, 0) and (½, ½), and the other's are both (½, ½).
        const std::string layers = R"({"type": "attention", "name": "a", "heads": 1, "causal": true, "bias": false},
            {"type": "attention", "name": "b", "heads": 1, "bias": false}, )";
        const std::map<std::string, Values> zeroed{{"a.in_weight", {0, 0, 0}}, {"b.in_weight", {0, 0, 0}}};
        const AttentionMaps ofLast =
            mapsOf(modelWith("[2, 1]", layers + R"({"type": "take", "index": -1})", zeroed), "");
        QCOMPARE(ofLast.query, 1);
        QVERIFY(!ofLast.queryIsClassToken);
        QVERIFY(agree(ofLast.overall.values, {7 / 16.0F, 9 / 16.0F}));

        const AttentionMaps ofAll = mapsOf(modelWith("[2, 1]", layers + R"({"type": "global_avg_pool"})", zeroed), "");
        QVERIFY(!ofAll.query);
        QVERIFY(agree(ofAll.parts.at(0).values, {0.75, 0.25}));
        QVERIFY(agree(ofAll.parts.at(1).values, {0.5, 0.5}));
        QVERIFY(agree(ofAll.overall.values, {5 / 8.0F, 3 / 8.0F}));
    }

    void stepsWithNoPlaceInTheInputAreMappedAlone()
    {
        const AttentionMaps maps =
            mapsOf(modelWith("[6]", R"({"type": "reshape", "shape": [3, 2]}, {"type": "attention", "heads": 1},
                                {"type": "flatten"})"),
                   "attention");
        QVERIFY(!maps.liesOverInput);
        QCOMPARE(maps.overall.shape, (Shape{3, 1}));
        VERIFY_NEAR(std::reduce(maps.overall.values.begin(), maps.overall.values.end()), 1, 1e-5);
    }

    void tokensAreLaidBackOnTheirGrid_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<Shape>("features");
        QTest::newRow("sequence") << "[6, 1]" << Shape{3, 4};
        QTest::newRow("image") << "[4, 6, 1]" << Shape{2, 3, 4};
        QTest::newRow("volume") << "[2, 4, 6, 1]" << Shape{1, 2, 3, 4};
    }

    void tokensAreLaidBackOnTheirGrid()
    {
        QFETCH(QString, input);
        QFETCH(Shape, features);
        TrainedModel model = modelWith(input.toStdString(), vit(R"({"type": "take"})"));
        std::ranges::fill(model.weights.at("tokens.positions").values, 0.0F);
        const Explanation shown = explain(model, sampleOf(model), {.featureLayer = "tokens", .attentionLayer = ""});
        QCOMPARE(shown.features.shape, features);
        QCOMPARE(shown.features, explain(model, sampleOf(model), {.featureLayer = "patches"}).features);
        features.back() = 1;
        QCOMPARE(shown.attention->overall.shape, features);
        QCOMPARE(shown.attention->parts.size(), 2U);
    }

    void gradCamIsTakenWhereThePatchesStillCount()
    {
        QCOMPARE(usualGradCamLayer(modelWith("[4, 4, 1]", vit(R"({"type": "take"})")).plan)->path, "encoder.1.norm");
        QCOMPARE(usualGradCamLayer(modelWith("[4, 4, 1]", vit(R"({"type": "global_avg_pool"})")).plan)->path,
                 "encoder");

        // The class token gets the mean of all steps, and its channels are the scores.
        const TrainedModel model =
            modelWith("[2, 2, 2]", R"({"type": "tokens", "class_token": true, "positions": false},
                            {"type": "attention", "heads": 1, "bias": false}, {"type": "take"})",
                      {{"tokens.class_token", {9, 9}},
                       {"attention.in_weight", {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1}},
                       {"attention.out_weight", {1, 0, 0, 1}}});
        QCOMPARE(usualGradCamLayer(model.plan)->path, "tokens");
        const Batch sample = sampleOf(model, {4, 0, 2, 2, 0, 4, 0, 1});
        QVERIFY(agree(explain(model, sample, {"", "tokens", 0}).heat.values, {1, 0.5, 0, 0}));
        QVERIFY(agree(explain(model, sample, {"", "tokens", 1}).heat.values, {0, 0.5, 1, 0.25}));
    }

    void gradCamFollowsLinks()
    {
        // The scores are the means of the channels, once directly and once swapped. Nothing reads "spare".
        const TrainedModel model = modelWith("[2, 2, 2]", R"({"type": "relu"},
            {"type": "conv", "name": "swap", "filters": 2, "kernel": 1, "bias": false},
            {"type": "merge", "mode": "add", "with": ["relu"]}, {"type": "tanh", "name": "spare"},
            {"type": "global_avg_pool", "from": "merge"})",
                                             {{"swap.weight", {0, 1, 1, 0}}});
        QCOMPARE(usualGradCamLayer(model.plan)->path, "merge");
        const Batch sample = sampleOf(model, {4, 0, 2, 0, 0, 4, 0, 1});
        QVERIFY(agree(explain(model, sample, {"", "relu", 0}).heat.values, {1, 0.5, 1, 0.25}));
        QVERIFY(agree(explain(model, sample, {"", "spare", 0}).heat.values, {0, 0, 0, 0}));
    }

    void placesSurviveWhatImportsDo()
    {
        const std::string registers = R"({"type": "reshape", "name": "steps", "shape": [24, 2]},
            {"type": "constant", "shape": [3, 2]}, {"type": "merge", "mode": "concat", "axis": 0, "with": ["steps"]})";
        QVERIFY(lastPlacement("[4, 6, 2]", registers) == (Placement{{4, 6}, 3}));
        QVERIFY(lastPlacement("[4, 6, 2]", registers + R"(, {"type": "slice", "axis": 0, "start": 2, "count": 25})") ==
                (Placement{{4, 6}, 1}));
        QVERIFY(!lastPlacement("[4, 6, 2]", registers + R"(, {"type": "slice", "axis": 0, "count": 20})"));

        const std::string windows = R"({"type": "reshape", "shape": [2, 2, 3, 2, 2]},
            {"type": "transpose", "order": [0, 2, 1, 3, 4]}, )";
        QVERIFY(lastPlacement("[4, 6, 2]", windows + R"({"type": "reshape", "shape": [6, 8]})") == (Placement{{2, 3}}));
        QVERIFY(!lastPlacement("[4, 6, 2]", windows + R"({"type": "reshape", "shape": [6, 4, 2]})"));
    }

    void filtersAreThoseThatMeetTheInput()
    {
        const std::string pool = R"({"type": "global_avg_pool"})";
        QCOMPARE(firstFilters(modelWith("[4, 4, 1]", R"({"type": "conv", "name": "spare", "filters": 3, "kernel": 1},
            {"type": "conv", "name": "used", "from": "input", "filters": 2, "kernel": 3}, )" +
                                                         pool))
                     .layer,
                 "used");
        for (const char* first : {R"({"type": "conv_transpose", "filters": 1, "kernel": 2}, )",
                                  R"({"type": "tokens"}, {"type": "conv", "filters": 2, "kernel": 3}, )",
                                  R"({"type": "flatten"}, {"type": "dense", "from": "input", "units": 16}, )"})
            QVERIFY(firstFilters(modelWith("[4, 4, 1]", first + pool)).filters.empty());
    }
};

STRATA_TEST(ExplanationTest)
#include "ExplanationTest.moc"

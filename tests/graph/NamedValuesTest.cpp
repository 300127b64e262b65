#include "graph/NamedValues.h"
#include "cli/Program.h"
#include "graph/Clipboard.h"
#include "layers/Catalogue.h"
#include "settings/WorkedValue.h"
#include "sweeps/RunSettings.h"

using namespace strata;
using namespace strata::test;

namespace {

using Texts = std::vector<std::string>;

constexpr auto valuedFile = R"j({
  "format": 1,
  "model": {
    "input": [8, 8, 1],
    "values": {"width": 4, "k": 3, "drop": 0.25},
    "layers": [
      {"type": "conv", "name": "conv", "filters": "width", "kernel": ["k", 1], "stride": "k - 2", "padding": [["(k - 1) / 2", 0], 0]},
      {"type": "block", "name": "body", "repeat": "k", "layers": [
        {"type": "dense", "name": "dense", "units": "2 * width + k"}
      ]},
      {"type": "max_pool", "name": "max_pool", "size": "k"},
      {"type": "dropout", "name": "dropout", "rate": "drop / 2"}
    ]
  }
}
)j";

const LayerAddress innerDense{1, 0, 0};

Experiment valued(const Texts& overrides = {})
{
    return parseExperiment(valuedFile, "a.json", overrides);
}

std::string errorWith(const std::string& assignment)
{
    return inputErrorOf([&] { valued({assignment}); });
}

/// "2 * width + k = 11"
QString shown(const Model& model, const LayerAddress& address, const char* key)
{
    const Settings& settings = findLayer(model, address)->settings;
    return QString::fromStdString(settings.formula(key) + " = " + formatValue(settings.value(key)));
}

} // namespace

class NamedValuesTest : public QObject {
    Q_OBJECT

private slots:
    void formulasFollowTheRulesOfArithmetic()
    {
        const Variables variables{{"a", 8}, {"b_2", 2}, {"e", 3}};
        const std::vector<std::pair<std::string, double>> cases{
            {"1 + a * b_2", 17}, {"(1+a)*b_2", 18}, {"a - 2 - 1", 5},  {"a / 4 / 2", 1},
            {" -a - -3 ", -5},   {"1e2 * e", 300},  {".5 * ((a))", 4}, {"a / 16", 0.5}};
        for (const auto& [formula, result] : cases)
            QCOMPARE(workOut(formula, variables), result);
        QCOMPARE(withNameReplaced("e * 1e2 + e2, [e]", "e", "f"), "f * 1e2 + e2, [f]");
    }

    void settingsHoldWhatTheirFormulasComeTo()
    {
        const Plan plan = analyse(valued().model);
        QCOMPARE(plan.find("conv")->output, (Shape{7, 8, 4}));
        QCOMPARE(plan.output, (Shape{2, 2, 11}));
        QVERIFY(plan.find("body.2.dense") && !plan.find("body.3.dense"));
        QCOMPARE(plan.find("dropout")->settings.number("rate"), 0.125);
        QCOMPARE(analyse(valued({"model.values.width=64"}).model).output.back(), 131);
        QCOMPARE(shown(valued({"model.layers.conv.filters=0.1 * k * 10"}).model, {0}, "filters"), "0.1 * k * 10 = 3");
    }

    void savingKeepsFormulas()
    {
        QCOMPARE(formatExperiment(valued()), valuedFile);
        const std::string stored = formatExperiment(valued(), Defaults::SpelledOut);
        const Model reopened = parseExperiment(stored, "a.json", {"model.values.k=5"}).model;
        QCOMPARE(shown(reopened, {2}, "stride"), "k = 5");
    }

    void faultsAreToldWithTheirPlace()
    {
        const std::vector<std::pair<std::string, std::string>> faults{
            {"2 * widht", "no value named \"widht\". Did you mean \"width\"?"},
            {"width / 8", "\"width / 8\" comes to 0.5, but must be a whole number."},
            {"width - 4", "comes to 0, but must be at least 1"},
            {"1 / (k - 3)", "divides by zero"},
            {"1e300 * 1e300", "too large"},
            {"2 width", "needs one of + - * / before \"width\""},
            {"2 *", "needs a number or a name at its end"},
            {"(k", "closing parenthesis"},
            {"k ^ 2", "before \"^ 2\""},
            {std::string(40, '(') + "k" + std::string(40, ')'), "nested more than 32 deep"},
            {std::string(100'000, '-') + "k", "at most 500 characters"},
            {"[\"k\"]", "Must be a whole number, not a list"}};
        for (const auto& [formula, cause] : faults) {
            const std::string error = errorWith("model.layers.conv.filters=" + formula);
            VERIFY_CONTAINS(error, "model.layers[0].filters: ");
            VERIFY_CONTAINS(error, cause);
        }
        VERIFY_CONTAINS(errorWith("model.values.k=4"), "model.layers[0].padding[0][0]: \"(k - 1) / 2\" comes to 1.5");
        VERIFY_CONTAINS(errorWith("model.layers.conv.padding=smae"), "Did you mean \"same\"?");
        VERIFY_CONTAINS(errorWith("model.values.widht=8"), "Did you mean \"width\"?");
        VERIFY_CONTAINS(errorWith("model.values.k=wide"), "model.values.k: Must be a number");
        VERIFY_CONTAINS(errorWith("model.values={\"2k\": 1}"), "model.values.2k: A name has");
        VERIFY_CONTAINS(errorWith("model.values=[1]"), "model.values: Must be an object");
    }

    void fieldsTakeFormulasBesideTheirOtherForms()
    {
        const Schema& conv = findLayerType("conv")->schema;
        const auto typed = [&](const char* key, const char* text) {
            return parseWorkedValue(*conv.find(key), text, {{"x", 2}, {"k", 3}});
        };
        QVERIFY(typed("kernel", "3x5") == (WorkedValue{std::vector{3, 5}}));
        QVERIFY(typed("kernel", " x") == (WorkedValue{std::int64_t{2}, "x"}));
        QVERIFY(typed("kernel", "k,x+ 1") == (WorkedValue{std::vector{3, 3}, "k, x+ 1"}));
        QVERIFY(typed("kernel", "[k]") == (WorkedValue{std::vector{3}, "[k]"}));
        QVERIFY(typed("padding", "valid") == (WorkedValue{std::string("valid")}));
        QVERIFY(typed("filters", "") == WorkedValue());
    }

    void editsKeepFormulasInStep()
    {
        const Model model = valued().model;
        QCOMPARE(shown(changeValue(model, 0, 10).model, innerDense, "units"), "2 * width + k = 23");
        VERIFY_CONTAINS(inputErrorOf([&] { changeValue(model, 2, 3); }), "of dropout: \"drop / 2\" comes to 1.5");

        const Model renamed = renameValue(model, 1, "kernel").model;
        QCOMPARE(shown(renamed, {0}, "kernel"), "kernel, 1 = 3, 1");
        QVERIFY(renameValue(renamed, 1, "k").model == model);
        for (const char* name : {"width", "same", "a b", ""})
            QVERIFY(inputErrorOf([&] { renameValue(model, 1, name); }) != "no error");

        const Model fewer = removeValue(model, 1).model;
        QCOMPARE(shown(fewer, innerDense, "units"), "2 * width + 3 = 11");
        QCOMPARE(shown(fewer, {0}, "kernel"), " = 3, 1");
        QCOMPARE(shown(removeValue(fewer, 0).model, innerDense, "units"), " = 11");
        QCOMPARE(addValue(model).model.values.back().name, "value_1");
    }

    void pastingBringsTheValuesThatAreNeeded()
    {
        const std::string text = copyAsText(valued().model, {innerDense});
        const Model bare = pasteText({.input = {4}}, {0}, text).model;
        QVERIFY(bare.values == (NamedValues{{"width", 4}, {"k", 3}}));
        QCOMPARE(shown(bare, {0}, "units"), "2 * width + k = 11");
        QCOMPARE(shown(pasteText({.values = {{"width", 10}}}, {0}, text).model, {0}, "units"), "2 * width + k = 23");
        QCOMPARE(shown(pasteText({.values = {{"width", 0.1}}}, {0}, text).model, {0}, "units"), " = 11");
        QCOMPARE(shown(pasteText(bare, {0}, R"([{"type": "dense", "units": "k"}])").model, {0}, "units"), "k = 3");
    }

    void runsDifferInTheValueAndNotInWhatItSets()
    {
        const RunSettings base(valued());
        const auto against = [&](const Texts& overrides) {
            const RunSettings other(valued(overrides));
            return differingKeys(std::vector{&base, &other});
        };
        QCOMPARE(against({"model.values.width=8"}), Texts{"model.values.width"});
        QCOMPARE(against({"model.layers.conv.filters=2 * width"}), Texts{"model.layers.conv.filters"});
        QCOMPARE(against({"model.layers.conv.filters=4"}), Texts());
        QCOMPARE(against({"model.layers.dropout=null", "model.values.drop=null"}), Texts{outlineKey});
        QCOMPARE(shortKey("model.values.width"), "width");
    }

    void aSweepsRunsResumeForkExportAndPredict()
    {
        const Scratch scratch;
        std::string table = "x,y,label\n";
        for (int row = 0; row < 40; ++row)
            table += std::to_string(row % 2 + 0.01 * row) + ',' + std::to_string(row % 7) + ',' + "ab"[row % 2] + '\n';
        scratch.write("points.csv", table);
        scratch.write("tiny.json", R"({"model": {"input": [2], "values": {"width": 2}, "layers": [
            {"type": "dense", "units": "2 * width"}, {"type": "dense", "units": 2}]},
            "data": {"train": "points.csv"}, "training": {"epochs": 1}})");
        const auto cli = [&](const QString& line) { return runCli(scratch, line.split(' ')); };
        VERIFY_STATUS(cli("sweep tiny.json --out out --threads 1 --vary model.values.width=3,5"), 0);
        VERIFY_STATUS(cli("resume out/tiny-2 --set training.epochs=2"), 0);
        VERIFY_STATUS(cli("fork out/tiny-2 --out fork --set training.epochs=3"), 0);
        VERIFY_STATUS(cli("export fork --to fork.onnx"), 0);
        VERIFY_STATUS(cli("predict fork points.csv"), 0);
        VERIFY_STATUS(cli("import fork.onnx --to back.json"), 0);
        QCOMPARE(shown(loadExperiment(scratch / "out/tiny-1/experiment.json").model, {0}, "units"), "2 * width = 6");
        QCOMPARE(shown(loadExperiment(scratch / "back.json").model, {0}, "units"), "2 * width = 10");
    }
};

STRATA_TEST(NamedValuesTest)
#include "NamedValuesTest.moc"

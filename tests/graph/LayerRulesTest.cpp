#include "network/MemoryEstimate.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

Plan planWith(const std::string& input, const std::string& layers)
{
    return analyse(experimentOf(input, layers).model);
}

} // namespace

class LayerRulesTest : public QObject {
    Q_OBJECT

private slots:
    void aTransposedConvolutionAddsUp()
    {
        const Plan plan =
            planWith("[5, 7, 6]", R"({"type": "conv_transpose", "filters": 4, "kernel": 4, "stride": 2, "groups": 2})");
        QCOMPARE(plan.output, (Shape{10, 14, 4}));
        QCOMPARE(plan.tensors.front().shape, (Shape{6, 2, 4, 4}));
        QCOMPARE(plan.nodes.front().arithmetic, "4·4·3·4 + 4 = 196");
        QCOMPARE(plan.totals.macs, 5 * 7 * 192);
        // Each output is reached by 2×2 cells of 3 channels.
        VERIFY_NEAR(plan.tensors.front().initializer.scale, std::sqrt(2.0 / 12), 1e-12);
    }

    void tokensAndProductsAddUp()
    {
        const Plan plan = planWith("[2, 3, 8]", R"({"type": "tokens", "class_token": true},
                                                  {"type": "matmul", "with": "tokens", "transpose": true})");
        QCOMPARE(plan.nodes.front().arithmetic, "8 class token + 7·8 positions = 64");
        QCOMPARE(plan.output, (Shape{7, 7}));
        QCOMPARE(plan.totals.macs, 7 * 7 * 8);
    }

    void aProblemHasItsCauseAndAFixThatWorks_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("layers");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("fix");
        const auto row = [](const char* input, const char* layers, const char* cause, const char* fix = "") {
            QTest::newRow(cause) << input << layers << cause << fix;
        };
        const char* image = "[4, 3, 6]";
        row(image, R"({"type": "conv_transpose", "filters": 2, "kernel": 2, "stride": 3})", "no filter reaches",
            "Make the kernel as large as the stride");
        row(image, R"({"type": "conv_transpose", "filters": 2, "kernel": 2, "padding": 2})",
            "cuts 4 cells from an axis that has only 4", "Cut nothing");
        row("[1000000000, 1]", R"({"type": "conv_transpose", "filters": 1, "kernel": 10000, "stride": 10000})",
            "values, which is the limit");
        row("[1000000, 1]", R"({"type": "upsample", "factor": 10000})", "axis of 10,000,000,000 positions");
        row(image, R"({"type": "upsample", "align_corners": true})", "can align corners", "Do not align corners");
        row(image, R"({"type": "flatten"}, {"type": "avg_pool", "size": 2, "from": "input"},
                      {"type": "upsample", "like": "flatten"})",
            "same number of axes", "Link it to input");
        row(image, R"({"type": "tokens"}, {"type": "grid"})", "It needs an earlier layer", "Link it to input");
        row("[5, 2]", R"({"type": "take", "index": 5})", "no step 5", "Take the last step");
        row(image, R"({"type": "take"})", "It reads a sequence", "Line its positions up as steps");
        row(image, R"({"type": "slice", "axis": 3, "count": 1})", "has no axis 3", "Slice the channels");
        row(image, R"({"type": "slice", "start": -7, "count": 1})", "cannot start at -7", "Start at 0");
        row(image, R"({"type": "slice", "start": 1, "count": 4, "step": 2})", "can keep 3 but not 4", "Keep 3");
        row(image, R"({"type": "shuffle", "groups": 4})", "6 channels cannot be split", "Use 3 groups");
        row(image, R"({"type": "reshape", "shape": [5, 6]})", "72 values, which cannot be laid out as 5×6", "Use 12×6");
        row(image, R"({"type": "reshape", "shape": [-1, 1000000000, 1000000000, 1000000000]})", "laid out as -1×");
        row(image, R"({"type": "reshape", "shape": [-1, -1]})", "Only one size");
        row(image, R"({"type": "reshape", "shape": [0, 72]})", "none of them 0", "Use 4×3×6");
        row(image, R"({"type": "reshape", "shape": [2, 2, 3, 1, 6]}, {"type": "max_pool", "size": 1})",
            "one to three axes");
        row(image, R"({"type": "transpose", "order": [0, 2, -1]})", "axis 2 twice", "Reverse the axes");
        row(image, R"({"type": "transpose", "order": [1, 0]})", "lists 2 axes", "Reverse the axes");
        row("[1, 3, 6]", R"({"type": "expand", "shape": [5, 6, 6]})", "only those of size 1 grow", "Use 5×3×6");
        row(image, R"({"type": "pad", "padding": 3, "mode": "reflect"})", "can add only 2", "Repeat the edge");
        row(image, R"({"type": "reduce", "axes": []})", "names no axis", "Reduce the channels");
        row(image, R"({"type": "matmul", "with": "input"})", "Rows of 6 cannot be multiplied by columns of 3",
            "Transpose it");
        row(image, R"({"type": "constant", "shape": [4, 2, 3]}, {"type": "matmul"})", "nothing to multiply",
            "Link it to input");
    }

    void aProblemHasItsCauseAndAFixThatWorks()
    {
        QFETCH(QString, input);
        QFETCH(QString, layers);
        QFETCH(QString, cause);
        QFETCH(QString, fix);
        Model model = experimentOf(input.toStdString(), layers.toStdString()).model;
        const Plan plan = analyse(model);
        QCOMPARE(plan.problems.size(), 1U);
        const Problem& problem = plan.problems.front();
        VERIFY_CONTAINS(problem.message, cause.toStdString());
        QCOMPARE(problem.fix ? problem.fix->label : "", fix.toStdString());
        if (!problem.fix)
            return;
        if (problem.fix->inserted.empty())
            model.layers.back().settings.set(problem.setting, problem.fix->value);
        for (const Settings& settings : problem.fix->inserted)
            model.layers.insert(model.layers.end() - 1, Layer{.name = "inserted", .settings = settings});
        QVERIFY(analyse(model).problems.empty());
    }

    void aSoftmaxCannotTradePlacesWithATranspositionOfItsAxis()
    {
        const Plan plan = planWith("[4, 4]", R"({"type": "softmax"}, {"type": "transpose", "order": [1, 0]})");
        QCOMPARE(plan.outputActivations.at(0).obstacle, "transpose");
    }

    void theMemoryOfTheLargestSamplesIsCountedWithoutOverflow()
    {
        const Plan plan = planWith("[2000000, 250, 1]", R"(
            {"type": "scale"}, {"type": "upsample", "mode": "linear", "factor": [2, 1]},
            {"type": "slice", "axis": 0, "count": 2, "step": 3999999}, {"type": "reduce", "mode": "max", "axes": 1})");
        QCOMPARE(keptActivations(plan).front(), 500'000'000);
    }
};

STRATA_TEST(LayerRulesTest)
#include "LayerRulesTest.moc"

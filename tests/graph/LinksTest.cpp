#include "graph/LinkEdits.h"
#include "graph/Spelling.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::test;

namespace {

/// "fine pool": the paths of what the node at `path` reads.
std::string readBy(const Plan& plan, std::string_view path)
{
    std::string paths;
    for (const int node : plan.find(path)->inputs)
        paths += (paths.empty() ? "" : " ") + (node == modelInput ? "input" : plan.nodes[node].path);
    return paths;
}

const std::string encoderLayers = "{'type': 'block', 'name': 'down', 'layers': ["
                                  "  {'type': 'conv', 'name': 'fine', 'filters': 6, 'kernel': 3}, {'type': 'relu'}]},"
                                  "{'type': 'max_pool', 'name': 'pool', 'size': 2}, {'type': 'tanh'}, ";

} // namespace

class LinksTest : public QObject {
    Q_OBJECT

private slots:
    void linksLeadToLayersContainersAndTheInput()
    {
        const Plan plan = analyse(spelledModel(encoderLayers + "{'type': 'upsample', 'like': 'input'},"
                                                               "{'type': 'sigmoid', 'from': 'down.fine'},"
                                                               "{'type': 'merge', 'mode': 'concat', "
                                                               " 'with': ['upsample', 'down', 'input']}"));
        plan.requireSound();
        QCOMPARE(readBy(plan, "upsample"), "tanh");
        QCOMPARE(readBy(plan, "sigmoid"), "down.fine");
        QCOMPARE(readBy(plan, "merge"), "sigmoid upsample down input");
        QCOMPARE(plan.output, (Shape{8, 8, 22}));
        QVERIFY(std::ranges::none_of(plan.nodes, &PlannedLayer::isUnread));
    }

    void aContainerReadsFromALink()
    {
        const Plan plan = analyse(spelledModel(encoderLayers + "{'type': 'branches', 'from': 'input', 'merge': 'add', "
                                                               " 'branches': [[{'type': 'relu'}], []]}"));
        QCOMPARE(readBy(plan, "branches.0.relu"), "input");
        QCOMPARE(readBy(plan, "branches"), "branches.0.relu input");
        QVERIFY(plan.find("tanh")->isUnread && !plan.find("pool")->isUnread);
    }

    void aStarStandsForTheOwnCopy()
    {
        const Plan plan =
            analyse(spelledModel("{'type': 'block', 'name': 's', 'repeat': 3, 'layers': [{'type': 'relu'},"
                                 " {'type': 'merge', 'mode': 'add', 'with': ['s.*.relu', 's.0.relu']}]}"));
        QCOMPARE(readBy(plan, "s.2.merge"), "s.2.relu s.2.relu s.0.relu");
    }

    void concatJoinsAnyAxis()
    {
        const Plan plan = analyse(spelledModel("{'type': 'merge', 'mode': 'concat', 'axis': 1, 'with': ['input']}"));
        QCOMPARE(plan.output, (Shape{8, 16, 4}));
    }

    void aBlockIsReadThroughItsLastLayer()
    {
        const Plan plan = analyse(spelledModel("{'type': 'block', 'name': 'b', 'layers': [{'type': 'relu'}]},"
                                               "{'type': 'tanh', 'from': 'b.relu'}"));
        QVERIFY(!plan.find("b")->isUnread);
    }

    void eachProblemHasACauseAndAFixThatWorks_data()
    {
        QTest::addColumn<QString>("layers");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("fix");
        QTest::newRow("misspelt") << "{'type': 'relu', 'from': 'pol'}" << "no layer has that path" << "Link it to pool";
        QTest::newRow("without its block")
            << "{'type': 'relu', 'from': 'fine'}" << "no layer" << "Link it to down.fine";
        QTest::newRow("unknown") << "{'type': 'relu', 'from': 'elsewhere'}" << "no layer" << "Read the layer before it";
        QTest::newRow("itself") << "{'type': 'relu', 'from': 'relu'}" << "itself" << "Read the layer before it";
        QTest::newRow("later") << "{'type': 'merge', 'mode': 'add', 'with': ['relu']}, {'type': 'relu'}"
                               << "relu, which comes after it" << "Link it to pool";
        QTest::newRow("its own block")
            << "{'type': 'block', 'layers': [{'type': 'merge', 'mode': 'add', 'with': ['pool', 'block']}]}"
            << "holds it" << "Leave out block";
        QTest::newRow("its own layer") << "{'type': 'block', 'from': 'block.relu', 'layers': [{'type': 'relu'}]}"
                                       << "comes after it" << "Read the layer before it";
        QTest::newRow("none") << "{'type': 'merge', 'mode': 'add'}" << "nothing to merge" << "Link it to pool";
        QTest::newRow("sizes") << "{'type': 'merge', 'mode': 'concat', 'with': ['down']}"
                               << "Its input is 4×4×6 and down gives 8×8×6" << "Resize its input to match down";
        QTest::newRow("channels") << "{'type': 'merge', 'mode': 'add', 'from': 'down', 'with': ['input']}"
                                  << "channels must be equal" << "Match the channels of input";
        QTest::newRow("both") << "{'type': 'merge', 'mode': 'multiply', 'with': ['input']}" << "of one size"
                              << "Resize its input to match input";
        QTest::newRow("one of two") << "{'type': 'merge', 'mode': 'add', 'with': ['pool', 'down']}" << "down gives"
                                    << "Leave out down";
        QTest::newRow("no grid")
            << "{'type': 'block', 'layers': [{'type': 'tokens'}, {'type': 'relu'}, {'type': 'grid'}]}"
            << "needs an earlier layer" << "Link it to tanh";
        QTest::newRow("axis") << "{'type': 'merge', 'mode': 'concat', 'axis': 3, 'with': ['pool']}" << "no such axis"
                              << "Join the channels";
    }

    void eachProblemHasACauseAndAFixThatWorks()
    {
        QFETCH(QString, layers);
        QFETCH(QString, cause);
        QFETCH(QString, fix);
        const Model model = spelledModel(encoderLayers + layers.toStdString());
        const Plan plan = analyse(model);
        QCOMPARE(plan.problems.size(), 1U);
        const Problem& problem = plan.problems.front();
        QCOMPARE(problem.address.front(), 3);
        VERIFY_CONTAINS(problem.message, cause.toStdString());
        QCOMPARE(problem.fix.value_or(Problem::Fix()).label, fix.toStdString());
        QVERIFY(analyse(applyFix(model, problem).model).problems.empty());
    }

    void rateScalesMultiplyInwards()
    {
        const Plan plan =
            analyse(spelledModel("{'type': 'block', 'rate_scale': 0.5, 'layers': ["
                                 "  {'type': 'prelu', 'rate_scale': 4}, {'type': 'relu', 'rate_scale': 9},"
                                 "  {'type': 'prelu'}]}, {'type': 'prelu'}"));
        std::vector<double> scales(plan.tensors.size());
        std::ranges::transform(plan.tensors, scales.begin(), &PlannedTensor::rateScale);
        QCOMPARE(scales, (std::vector<double>{2, 0.5, 1}));
    }
};

STRATA_TEST(LinksTest)
#include "LinksTest.moc"

#include "diagram/Lanes.h"
#include "diagram/DiagramPainter.h"
#include "diagram/DiagramText.h"
#include "diagram/Folding.h"
#include "support/Support.h"
#include "window/LinkedModels.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

namespace {

Diagram diagramOf(const std::string& layers, bool folded = false)
{
    const Model model = experimentOf(layers).model;
    Folding folding;
    folding.start(model);
    folding.setAllFolded(folded);
    return layOut(model, analyse(model), folding);
}

/// Gives each link as "source>reader@lane", by the paths of its rows.
QString linksOf(const Diagram& diagram)
{
    QStringList links;
    for (const Diagram::Link& link : diagram.links) {
        const QString source = link.isBroken() ? "?" : diagram.rows[link.sourceRow].path;
        links << QString("%1>%2@%3").arg(source, diagram.rows[link.readerRow].path).arg(link.lane);
    }
    return links.join(' ');
}

/// Gives each rail as "firstRow-lastRow@lane".
QString railsOf(const Diagram& diagram)
{
    QStringList rails;
    for (const Diagram::Rail& rail : diagram.rails)
        rails << QString("%1-%2@%3").arg(rail.firstRow).arg(rail.lastRow).arg(rail.lane);
    return rails.join(' ');
}

} // namespace

class LanesTest : public QObject {
    Q_OBJECT

private slots:
    void nestedSpansGoOutwardsAndFreeLanesAreUsedAgain()
    {
        QCOMPARE(assignLanes({{0, 9}, {1, 8}, {2, 3}, {5, 6}}), (std::vector{2, 1, 0, 0}));
        QCOMPARE(assignLanes({{0, 2}, {1, 4}, {3, 6}, {5, 8}}), (std::vector{0, 1, 0, 1}));
        QCOMPARE(assignLanes({{0, 5}, {2, 5}, {5, 7}}), (std::vector{1, 0, 2}));
        QVERIFY(assignLanes({}).empty());
    }

    void noSpansShareALaneOrCrossNeedlessly()
    {
        std::vector<LaneSpan> spans(300);
        for (int at = 0; at < std::ssize(spans); ++at)
            spans[at] = {.first = at, .last = at + at * at % 23};
        const std::vector<int> lanes = assignLanes(spans);
        for (std::size_t outer = 0; outer < spans.size(); ++outer) {
            for (std::size_t inner = outer + 1; inner < spans.size(); ++inner) {
                QVERIFY(spans[inner].first > spans[outer].last || lanes[inner] != lanes[outer]);
                QVERIFY(spans[inner].last > spans[outer].last || lanes[inner] < lanes[outer]);
            }
        }
    }

    void aSourceHasOneLaneAndABlockGivesItsOutputAtItsFoot()
    {
        const Diagram open = diagramOf(uNetLayers);
        QCOMPARE(linksOf(open), "down1.relu>upsample@1 down1.relu>merge_1@1 down2>merge@0");
        QCOMPARE(open.rows[open.links[0].readerRow].detail, "like down1");
        QVERIFY(open.links[0].isSizeOnly() && !open.links[1].isSizeOnly());
        QCOMPARE(linksOf(diagramOf(uNetLayers, true)), "down1>upsample@1 down1>merge_1@1 down2>merge@0");
    }

    void aChainOfResidualsNeedsOneLane()
    {
        const Diagram diagram = diagramOf(R"({"type": "relu"}, {"type": "merge", "mode": "add", "with": ["input"]},
            {"type": "tanh"}, {"type": "merge", "mode": "add", "with": ["merge"]})");
        QCOMPARE(linksOf(diagram), "input>merge@0 merge>merge_1@0");
    }

    void aFoldedBlockTakesTheLinksThatCrossItsEdge()
    {
        const std::string layers = R"({"type": "block", "repeat": 3, "layers": [{"type": "relu"}, {"type": "tanh"},
            {"type": "merge", "mode": "add", "with": ["block.*.relu", "input"]}]},
            {"type": "sigmoid", "from": "block.1.tanh"})";
        const Diagram open = diagramOf(layers);
        QCOMPARE(linksOf(open), "input>block.merge@1 block.relu>block.merge@0 block.tanh>sigmoid@2");
        QCOMPARE(open.rows[4].detail, "add with relu, input");
        const Diagram folded = diagramOf(layers, true);
        QCOMPARE(linksOf(folded), "input>block@0 block>sigmoid@0");
        VERIFY_CONTAINS(DiagramText::row(folded, 1).toStdString(), "sigmoid reads from block.1.tanh.");
    }

    void fromCutsTheRailAlsoInABranch()
    {
        QCOMPARE(railsOf(diagramOf(R"({"type": "relu"}, {"type": "tanh", "from": "input"})")), "0-1@0 2-3@0");
        const Diagram diagram = diagramOf(R"({"type": "branches", "merge": "add", "branches": [
            [{"type": "relu"}], [{"type": "tanh", "from": "branches.0.relu"}, {"type": "tanh"}]]})");
        QCOMPARE(linksOf(diagram), "branches.0.relu>branches.1.tanh@0");
        QCOMPARE(railsOf(diagram), "3-5@1 0-6@0");
        QCOMPARE(diagram.rows[3].detail, "from branches.0.relu");
    }

    void aBrokenLinkLeavesTheOthersDrawn()
    {
        const Diagram diagram = diagramOf(
            R"({"type": "relu"}, {"type": "merge", "mode": "add", "with": ["gone", "input", "tanh"]}, {"type": "tanh"})");
        QCOMPARE(linksOf(diagram), "?>merge@0 ?>merge@0 input>merge@1");
    }

    void theLanesOfADenseNetLeaveRoomForTheRows()
    {
        std::string layers = R"({"type": "relu", "name": "r0"})";
        std::string earlier = R"("input")";
        for (int unit = 1; unit <= 48; ++unit) {
            layers += fmt::format(R"(, {{"type": "merge", "mode": "add", "with": [{}]}})", earlier);
            layers += fmt::format(R"(, {{"type": "relu", "name": "r{}"}})", unit);
            earlier += fmt::format(R"(, "r{}")", unit - 1);
        }
        const Diagram diagram = diagramOf(layers);
        QCOMPARE(std::ssize(diagram.links), 48 * 49 / 2);
        QCOMPARE(diagram.linkLanes, 48);
        QCOMPARE(diagram.rows[8].detail, "add with 4 layers");
        VERIFY_CONTAINS(DiagramText::row(diagram, 8).toStdString(), "merge_3 joins its input with r2.");
        const DiagramPainter picture(diagram, 600, QFont());
        QVERIFY(picture.linkLaneX(47) > 0);
        QVERIFY(picture.rowRect(0).left() < 120);
    }
};

STRATA_TEST(LanesTest)
#include "LanesTest.moc"

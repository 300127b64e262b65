#include "graph/LinkEdits.h"
#include "graph/Spelling.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::test;

namespace {

/// "merge<a side<input": each link, after the name of the layer that has it.
std::string linksIn(const Layers& layers)
{
    std::string text;
    const auto add = [&](const std::string& words) { text += (text.empty() || words.empty() ? "" : " ") + words; };
    for (const Layer& layer : layers) {
        for (const char* key : {"from", "with"}) {
            if (layer.settings.schema().find(key) && layer.settings.has(key))
                add(layer.name + '<' + formatValue(layer.settings.value(key)));
        }
        for (const Layers& list : layer.lists)
            add(linksIn(list));
    }
    return text;
}

std::string soundLinks(const EditedModel& edited)
{
    const Plan plan = analyse(edited.model);
    return plan.problems.empty() ? linksIn(edited.model.layers) : plan.problems.front().message;
}

Model skipping()
{
    return spelledModel("{'type': 'relu', 'name': 'a'}, {'type': 'tanh', 'name': 'b'}, {'type': 'gelu', 'name': 'c'},"
                        "{'type': 'merge', 'mode': 'add', 'with': ['b']}");
}

} // namespace

class LinkEditsTest : public QObject {
    Q_OBJECT

private slots:
    void linksFollowTheirLayer()
    {
        const Model model = skipping();
        QCOMPARE(soundLinks(renameLayer(model, {1}, "skip")), "merge<skip");
        QCOMPARE(soundLinks(moveLayers(model, {{1}}, {0})), "merge<b");
        QCOMPARE(soundLinks(groupLayers(model, {{0}, {1}})), "merge<block.b");
        QCOMPARE(soundLinks(wrapInResidual(model, {{1}})), "merge<residual.0.b");
        VERIFY_CONTAINS(soundLinks(moveLayers(model, {{1}}, {4})), "b, which comes after it");
        VERIFY_CONTAINS(inputErrorOf([&] { renameLayer(model, {1}, "input"); }), "the model's input");
    }

    void aRemovedLayerIsPassedOver()
    {
        const Model model = skipping();
        QCOMPARE(soundLinks(removeLayers(model, {{1}})), "merge<a");
        QCOMPARE(soundLinks(removeLayers(model, {{0}, {1}})), "merge<input");
        QCOMPARE(soundLinks(removeLayers(groupLayers(model, {{1}, {2}}).model, {{1}})), "merge<a");
        QCOMPARE(soundLinks(removeLayers(addLink(model, {1}, "from", {}).model, {{1}})), "c<input merge<input");
    }

    void aContainerTakesAndGivesBackItsLinks()
    {
        const Model model = addLink(skipping(), {1}, "from", {}).model;
        const Model grouped = addLink(groupLayers(model, {{1}, {2}}).model, {2}, "with", {1}).model;
        QCOMPARE(linksIn(grouped.layers), "block<input merge<block.b, block");
        QCOMPARE(soundLinks(ungroupLayer(grouped, {1})), "b<input merge<b, c");
    }

    void eachCopyOfARepeatKeepsItsLinksToItself()
    {
        const EditedModel repeated = repeatLayers(skipping(), {{1}, {2}, {3}});
        QCOMPARE(soundLinks(repeated), "merge<block.*.b");
        QCOMPARE(soundLinks(ungroupLayer(repeated.model, {1})), "merge<b merge_1<b_1");
        QCOMPARE(soundLinks(moveLayers(repeated.model, {{1, 0, 2}}, {2})), "merge<block.0.b");
        QCOMPARE(soundLinks(insertMerge(repeated.model, {2}, {1, 0, 1}, "add")), "merge<block.*.b merge<block.1.c");
    }

    void copiesLinkAmongThemselves()
    {
        const Model model = skipping();
        QCOMPARE(soundLinks(duplicateLayers(model, {{1}, {2}, {3}})), "merge<b merge_1<b_1");
        QCOMPARE(soundLinks(insertLayers(model, {4}, copyLayers(model, {{1}, {2}, {3}}))), "merge<b merge_1<b_1");
        QCOMPARE(soundLinks(insertLayers(model, {4}, copyLayers(model, {{2}, {3}}))), "merge<b merge_1<b");
    }

    void aCopyDoesNotCatchALinkToItsNamesake()
    {
        const Model model = spelledModel("{'type': 'relu'}, {'type': 'block', 'layers': [{'type': 'relu'},"
                                         " {'type': 'merge', 'mode': 'add', 'with': ['relu']}]}");
        QCOMPARE(soundLinks(insertLayers(model, {2}, copyLayers(model, {{1, 0, 0}, {1, 0, 1}}))),
                 "merge<relu merge<relu");
    }

    void linksAreAddedOnceAndTakenAway()
    {
        const Model twice = addLink(addLink(skipping(), {3}, "with", {0}).model, {3}, "with", {0}).model;
        QCOMPARE(linksIn(twice.layers), "merge<b, a");
        QCOMPARE(soundLinks(removeLink(twice, {3}, "with", 0)), "merge<a");
        QVERIFY(canLink({}, {0}) && canLink({1, 0, 2}, {2}) && canLink({1, 0, 0}, {1, 1, 0}));
        QVERIFY(!canLink({1}, {1}) && !canLink({1}, {1, 0, 0}) && !canLink({1, 0, 0}, {1}));
    }

    void anUngroupedBlockHandsDownItsRateScale()
    {
        const Model model = spelledModel("{'type': 'block', 'rate_scale': 0.5, 'layers': [{'type': 'prelu', "
                                         "'rate_scale': 4}, {'type': 'relu'}]}");
        QCOMPARE(ungroupLayer(model, {0}).model.layers.front().settings.number("rate_scale"), 2.0);
    }
};

STRATA_TEST(LinkEditsTest)
#include "LinkEditsTest.moc"

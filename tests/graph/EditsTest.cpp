#include "graph/Edits.h"
#include "core/Random.h"
#include "experiment/Experiment.h"
#include "layers/Catalogue.h"
#include "support/Support.h"

using namespace strata;

namespace {

Model modelOf(const Shape& input, std::string_view layers)
{
    return {.input = input, .layers = parseLayers(layers)};
}

/// "a b(c d) e(f|)"
std::string outline(const Layers& layers)
{
    std::string text;
    for (const Layer& layer : layers) {
        text += (text.empty() ? "" : " ") + layer.name;
        for (std::size_t list = 0; list < layer.lists.size(); ++list)
            text += (list == 0 ? "(" : "|") + outline(layer.lists[list]);
        text += layer.lists.empty() ? "" : ")";
    }
    return text;
}

std::string outline(const EditedModel& edited)
{
    return outline(edited.model.layers);
}

std::string sharesOf(const EditedModel& edited, const LayerAddress& address)
{
    return formatValue(findLayer(edited.model, address)->settings.value("shares"));
}

Model nested()
{
    return modelOf({8}, R"([{"type": "dense", "name": "a", "units": 8},
        {"type": "block", "name": "b", "layers": [{"type": "relu", "name": "c"}, {"type": "dense", "name": "d", "units": 8}]},
        {"type": "branches", "name": "e", "merge": "add", "branches": [[{"type": "tanh", "name": "f"}], []]},
        {"type": "dense", "name": "g", "units": 8, "shares": "b.d"}])");
}

void collect(const Layers& layers, LayerAddress address, Selection& found)
{
    address.push_back(0);
    for (const Layer& layer : layers) {
        found.push_back(address);
        for (int list = 0; list < std::ssize(layer.lists); ++list) {
            LayerAddress inner = address;
            inner.push_back(list);
            collect(layer.lists[list], inner, found);
        }
        ++address.back();
    }
}

EditedModel randomEdit(const Model& model, const Selection& all, Random& random)
{
    const LayerAddress& one = all[random.below(all.size())];
    const LayerAddress& other = all[random.below(all.size())];
    const Layer& layer = *findLayer(model, one);
    switch (random.below(7)) {
    case 0: return groupLayers(model, {one});
    case 1: return wrapInResidual(model, {one});
    case 2: return layer.type() == "block" ? ungroupLayer(model, one) : repeatLayers(model, {one});
    case 3: return renameLayer(model, one, "n" + std::to_string(random.bits()));
    case 4: return duplicateLayers(model, {one});
    case 5: return insertLayers(model, other, parseLayers(formatLayers(copyLayers(model, {one}))));
    default: return moveLayers(model, {one, all[random.below(all.size())]}, other);
    }
}

} // namespace

class EditsTest : public QObject {
    Q_OBJECT

private slots:
    void insertingNeverRenamesAnotherLayer()
    {
        const Model model = modelOf({8}, R"([{"type": "relu"}, {"type": "relu"}])");
        const EditedModel edited = insertLayers(model, {0}, {makeLayer("relu"), makeLayer("tanh")});
        QCOMPARE(outline(edited), "relu_2 tanh relu relu_1");
        QCOMPARE(edited.selection, (Selection{{0}, {1}}));
        QCOMPARE(outline(duplicateLayers(model, {{1}})), "relu relu_1 relu_2");
    }

    void movesAcrossLists()
    {
        QCOMPARE(outline(moveLayers(nested(), {{0}}, {2, 1, 0})), "b(c d) e(f|a) g");
        QCOMPARE(outline(moveLayers(nested(), {{0}, {1, 0, 0}}, {1, 0, 2})), "b(d a c) e(f|) g");
        QCOMPARE(outline(moveLayers(nested(), {{1}, {1, 0, 0}}, {3})), "a e(f|) b(c d) g");
        QCOMPARE(moveLayers(nested(), {{0}}, {4}).selection, (Selection{{3}}));
        QVERIFY(moveLayers(nested(), {{1}}, {1, 0, 1}).model == nested());
    }

    void groupsOnlyNeighbours()
    {
        QVERIFY(areNeighbours({{1}, {0}, {1, 0, 1}}));
        QVERIFY(!areNeighbours({{0}, {2}}));
        QVERIFY(!areNeighbours({{0}, {1, 0, 1}}));
        QVERIFY(!areNeighbours({}));
        const EditedModel grouped = groupLayers(nested(), {{0}, {1}});
        QCOMPARE(outline(grouped), "block(a b(c d)) e(f|) g");
        QVERIFY(ungroupLayer(grouped.model, {0}).model == nested());
    }

    void sharesFollowTheirOwner()
    {
        QCOMPARE(sharesOf(renameLayer(nested(), {1}, "stage"), {3}), "stage.d");
        QCOMPARE(sharesOf(moveLayers(nested(), {{1, 0, 1}}, {2, 1, 0}), {3}), "e.1.d");
        QCOMPARE(sharesOf(repeatLayers(nested(), {{1}}), {3}), "b.0.d");
        QCOMPARE(sharesOf(ungroupLayer(nested(), {1}), {4}), "d");
        const EditedModel inBranch = moveLayers(nested(), {{1, 0, 1}}, {2, 1, 0});
        QCOMPARE(sharesOf(removeBranch(inBranch.model, {2}, 0), {3}), "e.0.d");
    }

    void theFirstSharerInheritsFromARemovedOwner()
    {
        const EditedModel edited = removeLayers(duplicateLayers(nested(), {{3}}).model, {{1}});
        QCOMPARE(outline(edited), "a e(f|) g g_1");
        QCOMPARE(sharesOf(edited, {2}), "");
        QCOMPARE(sharesOf(edited, {3}), "g");
    }

    void copiesShareAmongThemselves()
    {
        QCOMPARE(sharesOf(duplicateLayers(nested(), {{1}, {3}}), {5}), "b_1.d");
        QCOMPARE(sharesOf(insertLayers(nested(), {4}, copyLayers(nested(), {{1, 0, 1}, {3}})), {5}), "d");
        QCOMPARE(sharesOf(insertLayers(nested(), {4}, copyLayers(nested(), {{3}})), {4}), "b.d");
    }

    void ungroupingKeepsTheNetwork()
    {
        const Model model = modelOf({8}, R"([{"type": "block", "repeat": 3, "frozen": true, "restore": false,
            "layers": [{"type": "dense", "units": 8}, {"type": "relu"}]},
            {"type": "dense", "name": "tied", "units": 8, "shares": "block.2.dense"}])");
        const EditedModel edited = ungroupLayer(model, {0});
        QCOMPARE(outline(edited), "dense relu dense_1 relu_1 dense_2 relu_2 tied");
        QCOMPARE(sharesOf(edited, {6}), "dense_2");
        const Plan plan = analyse(edited.model);
        QCOMPARE(plan.totals.frozen, 3 * 72);
        QVERIFY(!plan.tensors.back().restore);
    }

    void refusesBadNames()
    {
        VERIFY_CONTAINS(test::inputErrorOf([] { renameLayer(nested(), {0}, "b"); }), "Another layer");
        VERIFY_CONTAINS(test::inputErrorOf([] { renameLayer(nested(), {0}, "x.y"); }), "dot");
        VERIFY_CONTAINS(test::inputErrorOf([] { renameLayer(nested(), {0}, ""); }), "empty");
        QCOMPARE(outline(renameLayer(nested(), {0}, "c")), "c b(c d) e(f|) g");
    }

    void changesTypeWithItsSettings()
    {
        const Model model =
            modelOf({8, 8, 1}, R"([{"type": "max_pool", "size": 4}, {"type": "relu", "name": "mine"}])");
        const EditedModel edited = changeType(changeType(model, {1}, "gelu").model, {0}, "avg_pool");
        QCOMPARE(outline(edited), "avg_pool mine");
        QCOMPARE(edited.model.layers[1].type(), "gelu");
        QCOMPARE(analyse(edited.model).output, (Shape{2, 2, 1}));
    }

    void aResidualProjectsWhereShapesDiffer_data()
    {
        QTest::addColumn<QByteArray>("layers");
        QTest::addColumn<int>("shortcutLayers");
        QTest::newRow("same") << QByteArray(R"([{"type": "conv", "filters": 4, "kernel": 3}])") << 0;
        QTest::newRow("stride") << QByteArray(R"([{"type": "conv", "filters": 8, "kernel": 3, "stride": [2, 1]}])")
                                << 1;
        QTest::newRow("valid") << QByteArray(R"([{"type": "conv", "filters": 4, "kernel": 3, "padding": "valid"}])")
                               << 1;
        QTest::newRow("odd pool") << QByteArray(R"([{"type": "max_pool", "size": 2}])") << 1;
        QTest::newRow("flat") << QByteArray(R"([{"type": "flatten"}])") << 2;
    }

    void aResidualProjectsWhereShapesDiffer()
    {
        QFETCH(QByteArray, layers);
        QFETCH(int, shortcutLayers);
        const Model model = modelOf({9, 15, 4}, layers.toStdString());
        const Model wrapped = wrapInResidual(model, {{0}}).model;
        QCOMPARE(std::ssize(wrapped.layers[0].lists[1]), shortcutLayers);
        QCOMPARE(analyse(wrapped).output, analyse(model).output);
    }

    void freezesUpToALayerAndThawsTheRest()
    {
        const Model all = freezeUpTo(nested(), {3}).model;
        QCOMPARE(analyse(all).totals.trainable, 0);
        const Plan plan = analyse(freezeUpTo(all, {1, 0, 0}).model);
        QCOMPARE(plan.tensors.front().kind, TensorKind::Frozen);
        QCOMPARE(plan.totals.frozen, 72);
        QCOMPARE(plan.totals.trainable, 72);
        QVERIFY(freezeUpTo(all, {}).model == nested());
    }

    void fitsAModelToData()
    {
        const Model cnn = modelOf({28, 28, 1}, R"([{"type": "conv", "filters": 4, "kernel": 3}, {"type": "flatten"},
            {"type": "dense", "units": 16}, {"type": "dense", "name": "out", "units": 10}])");
        const Model photos = fitModel(cnn, {64, 64, 3}, 2, false);
        QCOMPARE(outline(photos.layers), outline(cnn.layers));
        QCOMPARE(analyse(photos).output, Shape{2});
        const Model large = fitModel(cnn, {224, 224, 3}, 2, false);
        QCOMPARE(outline(large.layers), "conv max_pool flatten dense out");
        QCOMPARE(shapeAt(analyse(large), {2}), (Shape{28, 28, 4}));
        QVERIFY(fitModel(large, {224, 224, 3}, 2, false) == large);
        const Model reader = fitModel(cnn, {32, 200, 1}, 27, true);
        QCOMPARE(outline(reader.layers), "conv columns out");
        QCOMPARE(analyse(reader).output, (Shape{200, 27}));
        QCOMPARE(outline(fitModel(reader, {28, 28, 1}, 10, false).layers), "conv columns global_avg_pool out");
        QCOMPARE(outline(fitModel({}, {28, 28, 1}, 10, false).layers), "flatten scores");
        QVERIFY(fitModel(reader, {32, 200, 1}, 27, true) == reader);
    }

    void anyEditsKeepNamesUniqueAndSharesOnTheirOwner()
    {
        // The penalty marks the owner and its copies, and the sharer never has it.
        const Model start = modelOf({8}, R"([{"type": "dense", "units": 8, "l2": 0.5}, {"type": "dense", "units": 8},
            {"type": "relu"}, {"type": "dense", "units": 8, "shares": "dense"}])");
        for (std::uint64_t seed = 0; seed < 100; ++seed) {
            Random random(seed, Purpose::Synthesis);
            Model model = start;
            Selection all;
            for (int step = 0; collect(model.layers, {}, all), step < 10; ++step)
                model = randomEdit(model, std::exchange(all, {}), random).model;

            QVERIFY(parseLayers(formatLayers(model.layers)) == model.layers);
            const Plan plan = analyse(model);
            for (const Problem& problem : plan.problems)
                QCOMPARE(problem.setting, "shares"); // A move may put a sharer before its owner.
            for (const LayerAddress& address : all) {
                const Settings& settings = findLayer(model, address)->settings;
                if (settings.type() != "dense" || !settings.has("shares"))
                    continue;
                const PlannedLayer* owner = plan.find(settings.text("shares"));
                QVERIFY2(owner, formatLayers(model.layers).c_str());
                QVERIFY2(owner->settings.number("l2") == 0.5, formatLayers(model.layers).c_str());
            }
        }
    }
};

STRATA_TEST(EditsTest)
#include "EditsTest.moc"

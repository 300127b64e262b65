#include "graph/ReadyBlocks.h"
#include "experiment/Experiment.h"
#include "graph/Edits.h"
#include "support/Support.h"

using namespace strata;

namespace {

Model withBlockAt(const Model& model, const LayerAddress& position, const std::string& key)
{
    const Layers layers =
        std::ranges::find(readyBlocks(), key, &ReadyBlock::key)->make({model, analyse(model), position});
    return insertLayers(model, position, layers).model;
}

Model withBlocks(Model model, const std::vector<std::string>& keys)
{
    for (const std::string& key : keys)
        model = withBlockAt(model, {static_cast<int>(model.layers.size())}, key);
    return model;
}

/// Gives the first problem, or else what each merge links to.
QString skipsOf(const Model& model)
{
    const Plan plan = analyse(model);
    if (!plan.problems.empty())
        return QString::fromStdString(plan.problems.front().message);
    QStringList paths;
    for (const PlannedLayer& node : plan.nodes) {
        if (node.settings.type() == "merge")
            paths << QString::fromStdString(formatValue(node.settings.value("with")));
    }
    return paths.join(' ');
}

} // namespace

class ReadyBlocksTest : public QObject {
    Q_OBJECT

private slots:
    void unitsKeepAnyShape()
    {
        for (const char* key :
             {"conv_norm_activation", "basic_residual", "bottleneck_residual", "squeeze_and_excitation"}) {
            for (const Shape& input : {Shape{40}, {20, 33}, {9, 9, 64}, {4, 4, 4, 48}})
                QCOMPARE(analyse(withBlocks({.input = input}, {key})).output, input);
        }
        // As torchvision's Bottleneck(256, 64) has it.
        QCOMPARE(analyse(withBlocks({.input = {56, 56, 256}}, {"bottleneck_residual"})).totals.trainable, 70'400);
    }

    void anEncoderBringsTheTokensThatItNeeds()
    {
        const std::vector<std::pair<Shape, Shape>> cases{
            {{28, 28, 1}, {49, 64}}, {{224, 224, 3}, {196, 64}},  {{7, 7, 512}, {49, 512}}, {{30, 2, 1}, {8, 64}},
            {{100, 3}, {100, 64}},   {{16, 16, 16, 1}, {64, 64}}, {{4096, 1}, {256, 64}},   {{20, 35}, {20, 35}}};
        for (const auto& [input, tokens] : cases) {
            const Model one = withBlocks({.input = input}, {"transformer_encoder"});
            const Model two = withBlocks(one, {"transformer_encoder"});
            QCOMPARE(analyse(two).output, tokens);
            QCOMPARE(two.layers.size(), one.layers.size() + 1);
        }
        // As a block of timm's vit_small_patch16_224 has it.
        const Plan plan = analyse(withBlocks({.input = {197, 384}}, {"transformer_encoder"}));
        QCOMPARE(plan.find("encoder")->totals.trainable, 1'774'464);
        QCOMPARE(plan.find("encoder.mix.0.attention")->settings.integer("heads"), 6);
    }

    void stepsDownAndUpMakeAUNetOfAnySize()
    {
        for (const Shape& input : {Shape{64, 64, 3}, {37, 51, 1}, {101, 2}, {9, 20, 15, 1}, {2, 32, 32, 1}}) {
            const Model model =
                withBlocks({.input = input}, {"unet_down", "unet_down", "unet_down", "unet_up", "unet_up", "unet_up"});
            QCOMPARE(skipsOf(model), "down_1 down stem");
            Shape output = input;
            output.back() = 16;
            QCOMPARE(analyse(model).output, output);
        }
        QCOMPARE(skipsOf(withBlocks({.input = {32, 1}}, {"unet_down", "unet_up", "unet_down", "unet_up"})), "stem up");
        QCOMPARE(analyse(withBlocks({.input = {5, 64}}, {"unet_up"})).output, (Shape{10, 32}));
    }

    void aStepUpFindsItsSkipAmongOtherLayers()
    {
        const Model repeated{.input = {33, 33, 1}, .layers = parseLayers(R"([{"type": "block", "name": "b", "repeat": 2,
            "layers": [{"type": "conv", "filters": 8, "kernel": 3, "stride": 2}]}])")};
        QCOMPARE(skipsOf(withBlocks(repeated, {"unet_up", "unet_up"})), "b.0.conv input");

        const Model residual{.input = {16, 4}, .layers = parseLayers(R"([{"type": "block", "name": "b", "repeat": 2,
            "layers": [{"type": "relu"}, {"type": "branches", "merge": "add", "branches": [
                [{"type": "tanh"}, {"type": "max_pool", "size": 2}], [{"type": "avg_pool", "size": 2}]]}]}])")};
        QCOMPARE(skipsOf(withBlockAt(residual, {0, 0, 2}, "unet_up")), "b.*.relu b.*.relu");
    }
};

STRATA_TEST(ReadyBlocksTest)
#include "ReadyBlocksTest.moc"

#include "Sketch.h"

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;
using onnx::Dims;

namespace {

std::string linear(Sketch& net, const std::string& x, std::int64_t inputs, std::int64_t outputs,
                   const std::string& module)
{
    return net.add("Add",
                   {net.uneven({outputs}, module + ".bias"), net.add("MatMul", {x, net.uneven({inputs, outputs})})});
}

std::string layerNormInParts(Sketch& net, const std::string& x, const std::string& module)
{
    const onnx::Attributes last{{"axes", Dims{-1}}};
    const std::string centred = net.add("Sub", {x, net.add("ReduceMean", {x}, last)});
    const std::string variance = net.add("ReduceMean", {net.add("Pow", {centred, net.number(2)})}, last);
    const std::string plain =
        net.add("Div", {centred, net.add("Sqrt", {net.add("Add", {variance, net.number(1e-3F)})})});
    const std::string scaled = net.add("Mul", {plain, net.uneven({8}, module + ".weight")});
    return net.add("Add", {scaled, net.uneven({8}, module + ".bias")});
}

struct AttentionStyle {
    bool packed = true;
    /// A constant that is added to the scores, or empty.
    std::string mask;
};

/// Two heads over 5 steps of 8 channels, with a scale that is not the usual one.
std::string selfAttention(Sketch& net, const std::string& x, const std::string& module,
                          const AttentionStyle& style = {})
{
    const std::string all = style.packed ? linear(net, x, 8, 24, module + ".qkv") : "";
    const auto byHead = [&](std::int64_t part, const Dims& order) {
        const std::string projected = style.packed ? net.slice(all, -1, 8 * part, 8 * part + 8)
                                                   : linear(net, x, 8, 8, fmt::format("{}.{}", module, "qkv"[part]));
        return net.transpose(net.reshape(projected, {0, 5, 2, 4}), order);
    };
    const std::string queries = net.add("Mul", {byHead(0, {0, 2, 1, 3}), net.number(0.7F)});
    std::string scores = net.add("Div", {net.add("MatMul", {queries, byHead(1, {0, 2, 3, 1})}), net.number(3)});
    scores = style.mask.empty() ? scores : net.add("Add", {scores, style.mask});
    const std::string mixed = net.add("MatMul", {net.add("Softmax", {scores}), byHead(2, {0, 2, 1, 3})});
    return linear(net, net.reshape(net.transpose(mixed, {0, 2, 1, 3}), {0, 5, 8}), 8, 8, module + ".proj");
}

/// One step of a random chain of operators that move values about, and of those that then have to find them.
std::string randomOperator(Sketch& net, const std::string& x, Dims& dims, Random& random)
{
    const int rank = static_cast<int>(dims.size());
    const int axis = random.between(1, rank - 1);
    const onnx::Attributes over{{"axes", Dims{axis}}};
    Dims order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[axis], order[random.between(1, rank - 1)]);
    Dims other = dims;
    switch (random.below(12)) {
    case 0:
    case 1:
        std::ranges::transform(order, dims.begin(), [&](std::int64_t from) { return other[from]; });
        return net.transpose(x, order);
    case 2:
    case 3:
        other = {dims.front(), 1, 1, 1};
        other.resize(random.between(2, 4));
        for (std::int64_t left = onnx::countOf(dims) / dims.front(), factor = 2; left > 1; ++factor) {
            for (; left % factor == 0; left /= factor)
                other[1 + random.below(other.size() - 1)] *= factor;
        }
        return net.reshape(x, dims = other);
    case 4:
        dims[axis] = (dims[axis] + 1) / 2;
        return random.chance(0.5) ? net.slice(x, axis, 0, 99, 2) : net.slice(x, axis, -1, -1 - dims[axis], -1);
    case 5: dims[axis] += 1; return net.along("Concat", {net.add("ReduceMax", {x}, over), net.add("Tanh", {x})}, axis);
    case 6: return net.add("Mul", {x, net.add("Tanh", {net.add("ReduceMean", {x}, over)})});
    case 7: other[0] = other[axis] = 1; return net.add(random.chance(0.5) ? "Add" : "Mul", {x, net.uneven(other)});
    case 8: dims.back() = random.between(1, 4); return net.add("MatMul", {x, net.uneven({other.back(), dims.back()})});
    case 9: return net.add("Sub", {net.along("Softmax", {x}, axis), net.reshape(net.transpose(x, order), dims)});
    case 10:
        other.assign(2 * dims.size(), 0);
        other[axis] = 1;
        dims[axis] += 1;
        return net.add("Pad", {x, net.integers(other)}, {{"mode", random.chance(0.5) ? "edge"s : "constant"s}});
    default:
        if (rank == 2)
            return x;
        std::iota(order.begin(), order.end(), 0);
        std::swap(order[rank - 2], order[rank - 1]);
        dims.back() = dims[rank - 2];
        return net.add("MatMul", {x, net.add("Tanh", {net.transpose(x, order)})});
    }
}

} // namespace

class ImportPatternsTest : public QObject, SketchFolder {
    Q_OBJECT

    /// Compares the layers' outputs with the graph worked out on a constant, which no layer has a part in. The sketch's
    /// input is [batch, 5, 8].
    double gapToArithmetic(Sketch net) const
    {
        const std::vector<float> inputs = unevenValues(40, 99);
        const std::vector<float> scores = scoresFor(net, inputs);
        net.store(onnx::encoded({1, 5, 8}, inputs), "x");
        net.graph.inputs = {{"unread", {1, 1}}};
        return gapBetween(scores, imported(net).weights.at("constant.weight").values);
    }

private slots:
    void aVisionTransformerReadsAsOne()
    {
        for (const std::int64_t batch : {onnx::openSize, std::int64_t{3}}) {
            Sketch net({batch, 3, 4, 4});
            std::string x =
                net.add("Conv", {"x", net.uneven({8, 3, 2, 2}, "patches.weight")}, {{"strides", Dims{2, 2}}});
            const std::string token = net.add("Expand", {net.uneven({1, 1, 8}), net.integers({std::abs(batch), 1, 1})});
            x = net.along("Concat", {token, net.transpose(net.reshape(x, {0, 8, -1}), {0, 2, 1})}, 1);
            x = net.add("Add", {x, net.uneven({1, 5, 8})});
            for (const char* block : {"blocks.0", "blocks.1"}) {
                const std::string mixed =
                    selfAttention(net, layerNormInParts(net, x, block + ".norm"s), block + ".attn"s);
                x = net.add("Add", {x, net.add("Mul", {mixed, net.uneven({8})})});
            }
            linear(net, net.along("Gather", {x, net.add("Squeeze", {net.integers({0})})}, 1), 8, 2, "head");
            QCOMPARE(outlineOf(net), "patches tokens blocks×2(residual(|norm attn scale)) take head");
            QCOMPARE(imported(net).weights.at("blocks.1.residual.1.attn.in_weight").shape, (Shape{24, 8}));
            QCOMPARE(imported(net).weights.at("tokens.positions").shape, (Shape{5, 8}));
        }
    }

    void attentionIsOneLayerInAnyStyle()
    {
        for (const bool packed : {true, false}) {
            Sketch net({1, 5, 8});
            const std::string hidden = net.add("Expand", {net.number(-INFINITY), net.integers({5, 5})});
            const std::string mask = packed ? net.add("Trilu", {hidden, net.integers({1})}) : "";
            selfAttention(net, "x", "attn", {packed, mask});
            const Layers layers = imported(net).experiment.model.layers;
            QCOMPARE(outline(layers), "attn");
            QCOMPARE(layers.front().settings.integer("heads"), 2);
            QCOMPARE(layers.front().settings.flag("causal"), packed);
            QVERIFY(gapToArithmetic(net) < 1e-5);
        }
    }

    void otherAttentionIsSpelledOutWithItsMaskFrozen()
    {
        Sketch net({1, 5, 8});
        const std::string hidden = net.add("Expand", {net.number(-100), net.integers({5, 5})});
        selfAttention(net, "x", "attn", {.mask = net.add("Trilu", {hidden, net.integers({2})})});
        VERIFY_CONTAINS(outlineOf(net), "softmax");
        QCOMPARE(analyse(imported(net).experiment.model).totals.frozen, 25);
        QVERIFY(gapToArithmetic(net) < 1e-5);
    }

    void activationsAndNormsInPartsAreOneLayer()
    {
        Sketch net({1, 5, 8});
        std::string x = layerNormInParts(net, "x", "norm");
        const auto gated = [&](const std::string& gate) {
            return net.add("Mul", {net.add("Mul", {x, net.number(0.5F)}), net.add("Add", {gate, net.number(1)})});
        };
        x = gated(net.add("Erf", {net.add("Div", {x, net.number(1.4142135F)})}));
        const std::string cube = net.add("Mul", {net.add("Mul", {x, net.add("Mul", {x, x})}), net.number(0.044715F)});
        x = gated(net.add("Tanh", {net.add("Mul", {net.add("Add", {x, cube}), net.number(0.7978846F)})}));
        x = net.add("Mul", {x, net.add("Tanh", {net.add("Softplus", {x})})});
        net.add("Mul", {net.add("Sigmoid", {x}), x});
        QCOMPARE(outlineOf(net), "norm gelu gelu_tanh mish silu");
        QVERIFY(gapToArithmetic(net) < 1e-5);
    }

    void aUNetHasItsSkipsAsLinks()
    {
        Sketch net({1, 1, 2, 2});
        const std::string fine = net.conv("x", 1, 1, "down.weight");
        const std::string coarse =
            net.add("MaxPool", {fine}, {{"kernel_shape", Dims{2, 2}}, {"pads", Dims{0, 0, 1, 1}}});
        const std::string up = net.add("ConvTranspose", {coarse, net.counting({1, 1, 1, 1}, "up.weight")});
        const std::string head = net.conv(net.concat({fine, up}), 1, 2, "head.weight");
        net.add("Resize", {head, "", net.store(onnx::encoded({4}, {1, 1, 1, 2}))});
        QCOMPARE(outlineOf(net), "down max_pool up concat<down head upsample");
        QVERIFY(gapFor(net, {1, 4, 2, 3}, {9, 9, 12, 12, 8, 8, 9, 9}) < 1e-6);
    }

    void branchesThatCrossAreLinkedWithinEachCopy()
    {
        Sketch net({1, 5, 8});
        std::string x = "x";
        for (int copy = 0; copy < 3; ++copy) {
            const std::string first = linear(net, x, 8, 8, fmt::format("stage.{}.fc", copy));
            const std::string second = net.add("Tanh", {first});
            x = net.add("Mul", {net.add("Add", {net.add("Sigmoid", {second}), first}), second});
        }
        QCOMPARE(outlineOf(net), "block×3(fc tanh sigmoid add<block.*.fc multiply<block.*.tanh)");
        QVERIFY(gapToArithmetic(net) < 1e-5);
    }

    void aShuffleNetSplitsAndShuffles()
    {
        Sketch net({1, 6, 1, 2});
        const std::string both = net.concat({net.slice("x", 1, 0, 3), net.add("Neg", {net.slice("x", 1, 3, 6)})});
        const std::string swapped = net.transpose(net.reshape(both, {1, 2, 3, 1, 2}), {0, 2, 1, 3, 4});
        net.add("MaxPool", {net.reshape(swapped, {1, 6, 1, 2})}, {{"kernel_shape", Dims{1, 2}}});
        QCOMPARE(outlineOf(net), "concat(slice|slice rescale) shuffle max_pool");
        QVERIFY(gapFor(net, {1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6}, {1, -4, 2, -5, 3, -6}) < 1e-6);
    }

    void aPadBeforeAWindowIsItsPadding()
    {
        Sketch net({1, 1, 6, 6});
        const std::string cells = net.integers({0, 0, 0, 0, 0, 0, 1, 1});
        const std::string x =
            net.add("Conv", {net.add("Pad", {"x", cells}), net.counting({1, 1, 3, 3})}, {{"strides", Dims{2, 2}}});
        net.add("MaxPool", {net.add("Pad", {x, cells, net.number(-INFINITY)})}, {{"kernel_shape", Dims{2, 2}}});
        const Layers layers = imported(net).experiment.model.layers;
        QCOMPARE(outline(layers), "conv max_pool");
        QCOMPARE(layers[0].settings.text("padding"), "same");
        QCOMPARE(layers[1].settings.text("padding"), "same");
    }

    void worksOutArithmeticOnConstants()
    {
        Sketch net({1, 6});
        const std::string width = net.along("Gather", {net.add("Shape", {"x"}), net.integers({1})}, 0);
        const std::string places = net.add("Range", {net.integers({0}), width, net.integers({1})});
        const std::string isThird =
            net.add("Equal", {net.add("Mod", {places, net.integers({-3})}), net.integers({-1})});
        const std::string halves = net.add("Floor", {net.add("Div", {net.counting({6}), net.number(2)})});
        const std::string chosen =
            net.add("Where", {isThird, net.add("Tile", {net.counting({2}), net.integers({3})}), halves});
        const std::string changed =
            net.add("ScatterND", {chosen, net.reshape(net.integers({0}), {1, 1}), net.counting({1})});
        const std::string sums = net.add("Einsum", {changed, net.counting({2})}, {{"equation", "i,j->i"s}});
        net.add("Add", {"x", net.add("CumSum", {sums, net.integers({0})})});
        QVERIFY(gapFor(net, {0, 0, 0, 0, 0, 0}, {3, 6, 9, 15, 21, 27}) < 1e-6);
        QCOMPARE(analyse(imported(net).experiment.model).totals.trainable, 0);
    }

    void valuesAreFoundWhereverTheyHaveBeenMoved()
    {
        for (int seed = 0; seed < std::max(150, qEnvironmentVariableIntValue("STRATA_FUZZ_ROUNDS")); ++seed) {
            Random random(seed, Purpose::Synthesis);
            const std::int64_t batch = 1 + seed % 2;
            Dims dims{batch, 4, 6, 3};
            const std::vector<float> inputs = unevenValues(onnx::countOf(dims), seed);
            // With the ports of Strata's own files, the channels are first in the input, and the output is as it
            // stands.
            Sketch net({batch, 3, 4, 6});
            net.graph.inputs.front().name = "input";
            std::string x = net.transpose("input", {0, 2, 3, 1});
            for (int turn = 0; turn < 6 && onnx::countOf(dims) < 2000; ++turn)
                x = randomOperator(net, x, dims, random);
            net.graph.nodes.push_back({"", "Identity", {x}, {"scores"}});
            net.graph.outputs = {{"scores", {}}};
            const ImportedModel model = imported(net);

            net.store(onnx::encoded({batch, 4, 6, 3}, inputs), "n0");
            net.graph.nodes.erase(net.graph.nodes.begin());
            const double gap = gapBetween(scoresOf(model.experiment.model, model.weights, inputs),
                                          imported(net).weights.at("constant.weight").values);
            QVERIFY2(gap < 1e-4, fmt::format("Seed {}: {}", seed, formatExperiment(model.experiment)).c_str());
        }
    }
};

STRATA_TEST(ImportPatternsTest)
#include "ImportPatternsTest.moc"

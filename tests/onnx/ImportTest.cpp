#include "exchange/onnx/Import.h"
#include "Damage.h"
#include "Scores.h"
#include "core/Files.h"
#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/file/File.h"
#include "support/Support.h"

#include <numeric>

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;
using onnx::Dims;
namespace fs = std::filesystem;

namespace {

/// Writes a graph as another program might. The last node gives the output.
struct Sketch {
    explicit Sketch(Dims input) : graph{.opset = 13, .inputs = {{"x", std::move(input)}}} {}

    std::string add(const std::string& op, std::vector<std::string> inputs, onnx::Attributes attributes = {})
    {
        std::string name = fmt::format("n{}", graph.nodes.size());
        graph.nodes.push_back({name, op, std::move(inputs), {name}, std::move(attributes)});
        graph.outputs = {{name, {}}};
        return name;
    }

    std::string store(onnx::StoredTensor tensor, std::string name = {})
    {
        name = name.empty() ? fmt::format("c{}", graph.initializers.size()) : name;
        graph.initializers[name] = std::move(tensor);
        return name;
    }

    std::string number(float value) { return store(onnx::encoded({}, {value})); }
    std::string integers(const Dims& list) { return store(onnx::encoded(list)); }

    /// 1, 2, 3, ...
    std::string counting(const Dims& dims, std::string name = {})
    {
        std::vector<float> values(onnx::countOf(dims));
        std::iota(values.begin(), values.end(), 1.0F);
        return store(onnx::encoded(dims, values), std::move(name));
    }

    std::string conv(const std::string& x, std::int64_t outputs, std::int64_t inputs, std::string name = {})
    {
        return add("Conv", {x, counting({outputs, inputs, 1, 1}, std::move(name))});
    }

    std::string concat(std::vector<std::string> parts)
    {
        return add("Concat", std::move(parts), {{"axis", std::int64_t{1}}});
    }

    onnx::Graph graph;
};

/// "conv residual(relu|) dense"
std::string outline(const Layers& layers)
{
    std::string text;
    for (const Layer& layer : layers) {
        text += (text.empty() ? "" : " ") + layer.name;
        for (const Layers& list : layer.lists)
            text += (&list == &layer.lists.front() ? "(" : "|") + outline(list);
        text += layer.lists.empty() ? "" : ")";
    }
    return text;
}

Sketch residualNetwork()
{
    Sketch net({onnx::openSize, 2, 4, 4});
    const std::string stem =
        net.add("Conv", {"x", net.counting({2, 2, 3, 3}, "stem.weight")}, {{"pads", Dims{1, 1, 1, 1}}});
    const std::string inner =
        net.conv(net.add("Relu", {net.conv(stem, 3, 2, "layer1.0.conv1.weight")}), 2, 3, "layer1.0.conv2.weight");
    const std::string pooled = net.add("MaxPool", {net.add("Add", {inner, stem})}, {{"kernel_shape", Dims{2, 2}}});
    const std::string batch = net.add("Gather", {net.add("Shape", {pooled}), net.integers({0})});
    const std::string flat = net.add("Reshape", {pooled, net.add("Concat", {batch, net.integers({-1})})});
    net.add("Softmax", {net.add("Gemm", {flat, net.counting({18, 2}), net.counting({2})})});
    return net;
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    fs::path fileOf(const Sketch& sketch) const
    {
        fs::create_directories(m_scratch / "models");
        onnx::writeGraph(sketch.graph, m_scratch / "models/model.onnx");
        return m_scratch / "models/model.onnx";
    }

    ImportedModel imported(const Sketch& sketch) const { return readOnnx(fileOf(sketch)); }
    std::string outlineOf(const Sketch& sketch) const { return outline(imported(sketch).experiment.model.layers); }

    std::string errorFor(const Sketch& sketch) const
    {
        return inputErrorOf([&] { imported(sketch); });
    }

    std::string errorFor(const std::string& bytes) const { return errorForBytes(m_scratch, bytes); }

    double gapFor(const Sketch& sketch, const std::vector<float>& inputs, const std::vector<float>& expected) const
    {
        const ImportedModel model = imported(sketch);
        return gapBetween(scoresOf(model.experiment.model, model.weights, inputs), expected);
    }

    static Sketch withWeightsIn(const std::string& location, const std::string& offset = "0")
    {
        Sketch net({1, 2});
        net.add("MatMul", {"x", net.store({.dims = {2, 1}, .external = {{"location", location}, {"offset", offset}}})});
        return net;
    }

private slots:
    void recoversResidualsUnderPyTorchsNames()
    {
        const ImportedModel model = imported(residualNetwork());
        QCOMPARE(outline(model.experiment.model.layers),
                 "stem layer1_0(conv1 relu conv2|) max_pool flatten dense softmax");
        QCOMPARE(model.experiment.model.input, (Shape{4, 4, 2}));
        QCOMPARE(model.experiment.model.layers[0].settings.text("padding"), "same");
    }

    void scalesTheInputOnce()
    {
        const auto scaleFor = [&](float mean, float deviation) {
            Sketch net({1, 1, 2, 2});
            const std::string centred = net.add("Sub", {net.add("Flatten", {"x"}), net.number(mean)});
            net.add("MatMul", {net.add("Div", {centred, net.number(deviation)}), net.counting({4, 2})});
            importOnnx(fileOf(net), m_scratch / fmt::format("{}-{}.json", mean, deviation));
            return loadExperiment(m_scratch / fmt::format("{}-{}.json", mean, deviation)).data.scale.type();
        };
        QCOMPARE(scaleFor(0, 255), "none");
        QCOMPARE(scaleFor(127.5F, 127.5F), "none");
        QCOMPARE(scaleFor(104, 1), "none");
        QCOMPARE(scaleFor(0.13F, 0.31F), "unit");
        QCOMPARE(scaleFor(0, 1), "unit");

        Sketch bytes({1, 4});
        bytes.graph.inputs.front().type = onnx::ElementType::Uint8;
        bytes.add("MatMul", {bytes.add("Cast", {"x"}, {{"to", std::int64_t{1}}}), bytes.counting({4, 2})});
        QCOMPARE(imported(bytes).experiment.data.scale.type(), "none");
    }

    void aLastSigmoidGetsTheBinaryLoss()
    {
        Sketch net({1, 2});
        net.add("Sigmoid", {net.add("MatMul", {"x", net.counting({2, 1})})});
        QCOMPARE(outlineOf(net), "dense sigmoid");
        QVERIFY(imported(net).experiment.training.task().traits.loss == "binary_cross_entropy");
    }

    void nestsTheBranchesOfDenseAndInceptionBlocks()
    {
        Sketch dense({1, 2, 3, 3});
        const std::string first = dense.conv("x", 1, 2);
        dense.concat({"x", first, dense.conv(dense.concat({"x", first}), 1, 3)});
        QCOMPARE(outlineOf(dense), "concat(|conv) concat_1(|conv)");

        Sketch inception({1, 2, 3, 3});
        const std::string narrow = inception.conv("x", 1, 2);
        inception.concat({inception.add("Relu", {"x"}), inception.conv(narrow, 2, 1), inception.conv(narrow, 3, 1)});
        QCOMPARE(outlineOf(inception), "concat(relu|conv concat(conv|conv))");
    }

    void foldsConstantsIntoTheLayerBefore()
    {
        Sketch net({1, 2});
        const std::string scaled = net.add("Div", {net.add("Sub", {net.number(1), "x"}), net.number(2)});
        const std::string product = net.add("MatMul", {scaled, net.counting({2, 2})});
        net.add("Mul", {net.add("Add", {product, net.counting({2})}), net.counting({1, 2})});
        QCOMPARE(outlineOf(net), "scale dense");
        QVERIFY(gapFor(net, {3, 5}, {-7 + 1, (-10 + 2) * 2}) < 1e-6);
    }

    void leavesALayerAloneThatAnotherBranchReads()
    {
        Sketch net({1, 1});
        const std::string product = net.add("MatMul", {"x", net.counting({1, 2})});
        net.add("Sub", {product, net.add("Mul", {product, net.number(4)})});
        QVERIFY(gapFor(net, {1}, {-3, -6}) < 1e-6);
    }

    void followsTransposes()
    {
        Sketch net({8, 2, 2, 2}); // Channels last, and a fixed batch.
        const std::string image = net.conv(net.add("Transpose", {"x"}, {{"perm", Dims{0, 3, 1, 2}}}), 1, 2);
        const std::string byColumn = net.add("Transpose", {image}, {{"perm", Dims{0, 3, 2, 1}}});
        net.add("MatMul", {net.add("Reshape", {byColumn, net.integers({8, 4})}), net.counting({4, 1})});
        QCOMPARE(outlineOf(net), "conv flatten dense");
        QVERIFY(gapFor(net, {0, 0, 1, 10, 0, 0, 0, 0}, {21 * 3}) < 1e-6);
    }

    void refusesByNodeAndOperator()
    {
        const auto errorAfter = [&](const std::string& op, const onnx::Attributes& attributes = {}) {
            Sketch net({1, 2, 4, 4});
            net.add("Relu", {net.add(op, {net.conv("x", 3, 2)}, attributes)});
            return errorFor(net);
        };
        VERIFY_CONTAINS(errorAfter("Resize"), R"(model.onnx, node "n1" (Resize): Strata has no layer)");
        VERIFY_CONTAINS(errorAfter("Softmax"), R"(node "n1" (Softmax): Strata takes this operator only over the)");
        VERIFY_CONTAINS(errorAfter("Erf"), "GELU");
        VERIFY_CONTAINS(errorAfter("Clip", {{"min", -1.0F}}), "from -1 to inf");
        VERIFY_CONTAINS(errorAfter("ReduceMean", {{"axes", Dims{1}}}), "all the positions");
        VERIFY_CONTAINS(errorAfter("Concat", {{"axis", std::int64_t{2}}}), "another axis");
        VERIFY_CONTAINS(errorAfter("MaxPool", {{"kernel_shape", Dims{2, 0}}}), "window's sizes");
        VERIFY_CONTAINS(errorAfter("Pad", {{"pads", Dims{0, 0, 1, 1, 0, 0, 1, 1}}}), "follows a Pad");

        Sketch crossing({1, 2});
        const std::string left = crossing.add("Relu", {"x"});
        const std::string middle = crossing.add("Tanh", {crossing.add("Add", {left, "x"})});
        crossing.add("Add", {middle, left});
        VERIFY_CONTAINS(errorFor(crossing), R"(node "n0" (Relu): Its output goes into two branches)");
        crossing.graph.outputs.push_back({left, {}});
        VERIFY_CONTAINS(errorFor(crossing), R"(2 outputs, "n3", "n0")");

        Sketch bomb({1, 2});
        bomb.add("Add", {"x", bomb.add("ConstantOfShape", {bomb.integers({1 << 20, 1 << 20})})});
        VERIFY_CONTAINS(errorFor(bomb), "larger than any model needs");
    }

    void readsWeightsOnlyFromItsOwnFolder()
    {
        const std::string values = onnx::encoded({3}, {9, 2, 3}).bytes;
        const fs::path outside = m_scratch.write("models-private/weights", values);
        m_scratch.write("models/parts/weights", values);
        fs::create_symlink("parts/weights", m_scratch / "models/near");
        fs::create_symlink(outside, m_scratch / "models/far");
        fs::create_directory_symlink("../models-private", m_scratch / "models/door");

        for (const char* location : {"parts/weights", "./parts/../parts/weights", "near"})
            QVERIFY(gapFor(withWeightsIn(location, "4"), {1, 10}, {32}) < 1e-6);
        for (const std::string& location :
             {outside.string(), "../models-private/weights"s, "parts/../../models-private/weights"s, "far"s,
              "door/weights"s, "near\0"s, "parts"s, ""s, "absent"s})
            VERIFY_CONTAINS(errorFor(withWeightsIn(location)), "outside its own folder");
        VERIFY_CONTAINS(errorFor(withWeightsIn("near", "8")), "cut short");
        VERIFY_CONTAINS(errorFor(withWeightsIn("near", "9223372036854775807")), "cut short");
        VERIFY_CONTAINS(errorFor(withWeightsIn("near", "-4")), "no count of bytes");
    }

    void saysWhatAForeignFileIs()
    {
        VERIFY_CONTAINS(errorFor(""s), "is empty");
        VERIFY_CONTAINS(errorFor("PK\3\4 and the rest of an archive"s), "torch.onnx.export()");
        VERIFY_CONTAINS(errorFor("\2\0\0\0\0\0\0\0{\"a\""s), "safetensors");
        VERIFY_CONTAINS(errorFor(R"({"format": 1, "model": {}})"s), "is not an ONNX file");
    }

    void refusesAFileCutAnywhere()
    {
        const std::string bytes = readFile(fileOf(residualNetwork()));
        for (std::size_t length = 3; length < bytes.size(); ++length)
            VERIFY_CONTAINS(errorFor(bytes.substr(0, length)), "is cut short");
    }

    void survivesDamage() { QVERIFY(refusedWhenDamaged(m_scratch, readFile(fileOf(residualNetwork()))) > 0.25); }

    void importsPublicModels()
    {
        SKIP_WITHOUT(publicData("onnx"));
        const auto model = [](const std::string& name) {
            return readOnnx(publicData("onnx/" + name)).experiment.model;
        };
        QCOMPARE(outline(model("mnist-8.onnx").layers), "conv relu max_pool conv_1 relu_1 max_pool_1 flatten dense");
        QCOMPARE(outline(model("mnist_cnn.onnx").layers),
                 "conv relu max_pool conv_1 relu_1 max_pool_1 flatten dense relu_2 dense_1");
        QCOMPARE(outline(model("external-data/mnist.onnx").layers), "conv1 relu flatten fc1");
        QCOMPARE(model("fashion_mnist_cnn.onnx").input, (Shape{28, 28, 1}));
        QCOMPARE(analyse(model("resnet20.onnx")).totals.trainable, 272'474);
    }
};

STRATA_TEST(ImportTest)
#include "ImportTest.moc"

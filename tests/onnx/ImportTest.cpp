#include "exchange/onnx/Import.h"
#include "Damage.h"
#include "Sketch.h"
#include "core/Files.h"
#include "support/Support.h"

using namespace strata;
using namespace strata::test;
using namespace std::string_literals;
using onnx::Dims;
namespace fs = std::filesystem;

namespace {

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

class ImportTest : public QObject, SketchFolder {
    Q_OBJECT

    std::string errorOfFile(const std::string& bytes) const { return errorForBytes(m_scratch, bytes); }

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
        QCOMPARE(outlineOf(dense), "block×2(concat(|conv))");

        Sketch inception({1, 2, 3, 3});
        const std::string narrow = inception.conv("x", 1, 2);
        inception.concat({inception.add("Relu", {"x"}), inception.conv(narrow, 2, 1), inception.conv(narrow, 3, 1)});
        QCOMPARE(outlineOf(inception), "concat(relu|conv concat(conv|conv))");
    }

    void constantsBecomeBiasesAndScales()
    {
        Sketch net({1, 2});
        const std::string scaled = net.add("Div", {net.add("Sub", {net.number(1), "x"}), net.number(2)});
        const std::string product = net.add("MatMul", {scaled, net.counting({2, 2})});
        net.add("Mul", {net.add("Add", {product, net.counting({2})}), net.counting({1, 2})});
        QCOMPARE(outlineOf(net), "rescale dense scale");
        QVERIFY(gapFor(net, {3, 5}, {-7 + 1, (-10 + 2) * 2}) < 1e-6);
    }

    void leavesALayerAloneThatAnotherBranchReads()
    {
        Sketch net({1, 1});
        const std::string product = net.add("MatMul", {"x", net.counting({1, 2})});
        net.add("Sub", {product, net.add("Mul", {product, net.number(4)})});
        QVERIFY(gapFor(net, {1}, {-3, -6}) < 1e-6);
    }

    void tooLongABiasIsCutWithANote()
    {
        Sketch net({1, 1, 1, 1});
        net.add("Conv", {"x", net.counting({2, 1, 1, 1}), net.counting({3})});
        QVERIFY(gapFor(net, {10}, {11, 22}) < 1e-6);
        VERIFY_CONTAINS(imported(net).notes.at(0), R"(The node "n0" has 3 biases for 2 filters)");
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
        VERIFY_CONTAINS(errorAfter("LRN"), R"(model.onnx, node "n1" (LRN): Strata has no layer)");
        VERIFY_CONTAINS(errorAfter("LogSoftmax"), R"(node "n1" (LogSoftmax): Strata takes this operator only at the)");
        VERIFY_CONTAINS(errorAfter("Resize"), "a size or a scale for each axis");
        VERIFY_CONTAINS(errorAfter("IsNaN"), "only after a softmax");
        VERIFY_CONTAINS(errorAfter("Cast", {{"to", std::int64_t{7}}}), "whole numbers");
        VERIFY_CONTAINS(errorAfter("MaxPool", {{"kernel_shape", Dims{2, 0}}}), "window's sizes");

        Sketch mixing({4, 2});
        const std::string mean = mixing.add("ReduceMean", {"x"}, {{"axes", Dims{0}}});
        mixing.add("Sub", {"x", mean});
        VERIFY_CONTAINS(errorFor(mixing), R"(node "n0" (ReduceMean): It mixes the samples)");
        mixing.graph.outputs.push_back({mean, {}});
        VERIFY_CONTAINS(errorFor(mixing), R"(2 outputs, "n1", "n0")");

        Sketch bySample({2, 2});
        bySample.add("Add", {"x", bySample.counting({2, 2})});
        VERIFY_CONTAINS(errorFor(bySample), "differs between the samples");

        Sketch embedding({1, 2});
        embedding.add("Gather", {embedding.counting({5, 3}), "x"});
        VERIFY_CONTAINS(errorFor(embedding), "as an embedding does");

        Sketch earlyReset({5, 1, 2});
        earlyReset.add("GRU", {"x", earlyReset.counting({1, 3, 2}), earlyReset.counting({1, 3, 1})});
        VERIFY_CONTAINS(errorFor(earlyReset), "resets its state before the product");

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
        VERIFY_CONTAINS(errorOfFile(""s), "is empty");
        VERIFY_CONTAINS(errorOfFile("PK\3\4 and the rest of an archive"s), "torch.onnx.export()");
        VERIFY_CONTAINS(errorOfFile("\2\0\0\0\0\0\0\0{\"a\""s), "safetensors");
        VERIFY_CONTAINS(errorOfFile(R"({"format": 1, "model": {}})"s), "is not an ONNX file");
    }

    void refusesAFileCutAnywhere()
    {
        const std::string bytes = readFile(fileOf(residualNetwork()));
        for (std::size_t length = 3; length < bytes.size(); ++length)
            VERIFY_CONTAINS(errorOfFile(bytes.substr(0, length)), "is cut short");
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

#include "layers/Attention.h"

#include "layers/Catalogue.h"
#include "layers/Definition.h"

#include <cmath>
#include <limits>

namespace strata::layers {
namespace {

constexpr std::string_view attentionClass = R"(class SelfAttention(nn.Module):
    """Over [batch, channels, steps]. It computes what nn.MultiheadAttention does."""

    def __init__(self, channels: int, heads: int, causal: bool = False, bias: bool = True) -> None:
        super().__init__()
        self.heads, self.causal = heads, causal
        start = nn.MultiheadAttention(channels, heads, bias=bias)
        self.in_weight, self.in_bias = start.in_proj_weight, start.in_proj_bias
        self.out_weight, self.out_bias = start.out_proj.weight, start.out_proj.bias

    def forward(self, x: Tensor) -> Tensor:
        parts = nn.functional.linear(x.transpose(1, 2), self.in_weight, self.in_bias).chunk(3, -1)
        by_head = [part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts]
        joined = nn.functional.scaled_dot_product_attention(*by_head, is_causal=self.causal).transpose(1, 2)
        return nn.functional.linear(joined.flatten(2), self.out_weight, self.out_bias).transpose(1, 2)
)";

Schema attentionSchema()
{
    using namespace setting;
    return {"attention", "Attention", "Lets each step of a sequence gather from the steps that it finds relevant.",
            withTensors({required(integer("heads", "Heads", std::int64_t{4}, channelCount,
                                          "Each attends on its own, with an equal part of the channels.")),
                         flag("causal", "Causal", false, "A step sees only itself and the steps before it."),
                         flag("bias", "Bias", true, "Add a learned offset in each projection.")})};
}

void requireSequenceToAttendTo(const LayerRule& layer)
{
    if (layer.spatialAxes() == 1)
        return;
    const std::string message =
        fmt::format("It attends over a sequence, steps×channels, but its input is {}.", formatShape(layer.input));
    if (layer.spatialAxes() == 0)
        reject({}, message + " Put it before the layer that flattens or pools.");
    reject(
        {}, message + " A \"tokens\" layer makes a step of each position.",
        Problem::Fix{.label = "Put a tokens layer before it", .inserted = {Settings(findLayerType("tokens")->schema)}});
}

void requireHeadsDivide(const LayerRule& layer)
{
    const int heads = layer.size("heads");
    const int channels = layer.channels();
    if (channels % heads == 0)
        return;
    int nearest = 1;
    for (int low = 1; low <= channels / low; ++low) {
        for (const int divisor : {low, channels / low}) {
            const auto rank = [=](int count) { return std::pair(std::abs(count - heads), count); };
            if (channels % low == 0 && rank(divisor) < rank(nearest))
                nearest = divisor;
        }
    }
    reject("heads", fmt::format("{} cannot be shared equally among {} heads.", counted(channels, "channel"), heads),
           Problem::Fix{"Use " + counted(nearest, "head"), std::int64_t{nearest}});
}

/// Gives the lowest float where a key comes after its query, and else 0. It is computed, as it would be large to store.
std::string writeCausalMask(OnnxWriter& onnx, std::int64_t steps)
{
    const std::string one = onnx.filled(1);
    const std::string everything = onnx.add("Expand", {one, onnx.integers({steps, steps})});
    const std::string seen = onnx.add("Trilu", {everything}, {{"upper", std::int64_t{0}}});
    return onnx.add("Mul", {onnx.add("Sub", {one, seen}), onnx.filled(std::numeric_limits<float>::lowest())});
}

class AttentionLayer : public LayerType {
public:
    AttentionLayer() : LayerType(LayerFamily::Attention, attentionSchema(), {.takesEpilogue = true}) {}

    /// The tensors start as those of PyTorch's MultiheadAttention do.
    void plan(LayerRule& layer) const override
    {
        requireSequenceToAttendTo(layer);
        requireHeadsDivide(layer);
        const int channels = layer.channels();
        if (channels > channelCount.high)
            reject({}, fmt::format("Its input has {}, and it takes at most {}.", counted(channels, "channel"),
                                   formatCount(static_cast<std::int64_t>(channelCount.high))));
        const bool hasBias = layer.settings.flag("bias");
        const auto project = [&](const std::string& name, int outputs, double bound) {
            layer.tensors.push_back({.name = name + "_weight",
                                     .shape = {outputs, channels},
                                     .initializer = {Initializer::Kind::Uniform, bound}});
            if (hasBias)
                layer.tensors.push_back({.name = name + "_bias", .shape = {outputs}});
        };
        project("in", 3 * channels, std::sqrt(6.0 / (4 * channels)));
        project("out", channels, 1 / std::sqrt(channels));
        const std::string width = formatCount(channels);
        layer.formula = fmt::format("4·{0}·{0}{1}", width, hasBias ? " + 4·" + width : "");
        layer.macs = volume(layer.input) * (4.0 * channels + 2.0 * layer.input.front());
    }

    Variable forward(const LayerCall& call) const override
    {
        const Variable projected =
            ops::linear(call.tape, call.input(), call.tensor("in_weight"), call.tensor("in_bias"));
        const Variable gathered = ops::attend(call.tape, projected, selfAttentionOf(call.layer));
        return ops::linear(call.tape, gathered, call.tensor("out_weight"), call.tensor("out_bias"), call.epilogue);
    }

    /// It is written in parts, as exporters write it and runtimes recognise it. An operator for it needs opset 23.
    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const SelfAttention shape = selfAttentionOf(onnx.layer());
        const std::int64_t channels = shape.channels();
        const auto project = [&](const std::string& x, const std::string& name, const std::string& role, int part) {
            const std::int64_t size = channels * channels;
            const std::string weight =
                onnx.packed(name + "_weight", {channels, channels}, {{role + "_weight", part * size, size}});
            std::string y = onnx.add("MatMul", {x, onnx.transpose(weight, {1, 0})});
            if (!onnx.settings().flag("bias"))
                return y;
            return onnx.add(
                "Add", {y, onnx.packed(name + "_bias", {channels}, {{role + "_bias", part * channels, channels}})});
        };
        const std::string input = onnx.input(Channels::Last);
        const auto byHead = [&](const std::string& name, int part, const OnnxWriter::Dims& order) {
            const std::string projected = project(input, name, "in", part);
            return onnx.transpose(onnx.reshape(projected, {shape.steps, shape.heads, shape.headSize}), order);
        };
        const std::string queries = byHead("query", 0, {0, 2, 1, 3});
        const std::string keys = byHead("key", 1, {0, 2, 3, 1});
        const std::string values = byHead("value", 2, {0, 2, 1, 3});

        std::string scores = onnx.add("Mul", {onnx.add("MatMul", {queries, keys}), onnx.filled(shape.factor())});
        if (shape.causal)
            scores = onnx.add("Add", {scores, writeCausalMask(onnx, shape.steps)});
        const std::string weights = onnx.add("Softmax", {scores}, {{"axis", std::int64_t{-1}}});
        const std::string gathered = onnx.transpose(onnx.add("MatMul", {weights, values}), {0, 2, 1, 3});
        return {project(onnx.reshape(gathered, {shape.steps, channels}), "out", "out", 0), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(attentionClass),
                            {torch.channels(), torch.value("heads"), torch.option("causal"), torch.option("bias")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {counted(settings.integer("heads"), "head"), ifChanged(settings, "causal", "causal"),
                ifChanged(settings, "bias", "no bias")};
    }
};

} // namespace

SelfAttention selfAttentionOf(const PlannedLayer& layer)
{
    const auto heads = static_cast<int>(layer.settings.integer("heads"));
    return {.steps = layer.input.front(),
            .heads = heads,
            .headSize = layer.input.back() / heads,
            .causal = layer.settings.flag("causal")};
}

void addAttention(LayerTypes& types)
{
    types.push_back(std::make_unique<AttentionLayer>());
}

} // namespace strata::layers

#include "exchange/onnx/tracing/Attention.h"

#include "exchange/onnx/tracing/Idioms.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <cmath>

namespace strata::onnx {
namespace {

/// The queries, the keys or the values, as consecutive units of a dense layer.
struct Projection {
    const Step* dense = nullptr;
    std::int64_t firstUnit = 0;
    double factor = 1;
    /// It is empty if there is none, and counts the factor otherwise.
    std::vector<double> bias;

    void addBias(const Step& step, int channels)
    {
        const auto added = step.tensors.find("bias");
        if (added == step.tensors.end())
            return;
        bias.resize(channels);
        for (int channel = 0; channel < channels; ++channel)
            bias[channel] += factor * added->second.values[firstUnit + channel];
    }
};

std::optional<Projection> projectionOf(Steps& steps, const Flow& x)
{
    Projection projection;
    for (const Step* step = &steps[x.step];; step = &steps[step->input()]) {
        if (step->kind == "dense" || step->kind == "bias")
            projection.addBias(*step, steps.channelsOf(x));
        else if (step->kind == "rescale" && step->settings->number("offset") == 0)
            projection.factor *= step->settings->number("factor");
        else if (step->kind == "slice" && step->settings->isInitial("axis") && step->settings->isInitial("step"))
            projection.firstUnit += step->settings->integer("start");
        else
            return {};
        if (step->kind == "dense") {
            projection.dense = step;
            return projection;
        }
    }
}

/// What lies between the product of queries and keys, and its softmax.
struct Scoring {
    const Step* product = nullptr;
    double factor = 1;
    bool causal = false;
};

/// Whether a step is one mask for all heads that hides each later step, if `causal`, and otherwise nothing.
bool isMask(Steps& steps, int step, std::int64_t length, bool causal)
{
    constexpr float hidden = -1e4F;
    const Step& mask = steps[step].kind == "expand" ? steps[steps[step].input()] : steps[step];
    if (mask.kind != "constant" || elementCount(mask.output) != length * length || mask.output.back() != length ||
        mask.output.end()[-2] != length)
        return false;
    const std::vector<float>& values = mask.tensors.at("weight").values;
    for (std::int64_t at = 0; at < length * length; ++at) {
        if (causal && at % length > at / length ? values[at] > hidden : values[at] != 0)
            return false;
    }
    return true;
}

std::optional<Scoring> scoringOf(Steps& steps, const Step& softmax)
{
    Scoring scoring;
    for (int step = softmax.input();;) {
        const Affine scores = peeled(steps, step);
        const Step& layer = steps[scores.step];
        scoring.factor *= scores.factor;
        if (layer.kind == "matmul") {
            scoring.product = &layer;
            return scoring;
        }
        if (!layer.merges("add") || layer.inputs.size() != 2 || scoring.factor < 1e-2)
            return {};
        const auto [masked, mask] = std::minmax(layer.inputs[0], layer.inputs[1]);
        if (isMask(steps, mask, layer.output.back(), true))
            scoring.causal = true;
        else if (!isMask(steps, mask, layer.output.back(), false))
            return {};
        step = masked;
    }
}

/// All the leading axes as one, and the last two.
View asMatrices(const View& view)
{
    return {joined(View(view.begin(), view.end() - 2)), view.end()[-2], view.back()};
}

Tensor identityMatrix(int size)
{
    Tensor matrix = filledTensor({size, size}, 0);
    for (std::int64_t at = 0; at < size; ++at)
        matrix.values[at * size + at] = 1;
    return matrix;
}

/// The layer has its own scale, so whatever else scales the scores goes into the queries.
Tensors attentionTensors(const std::vector<Projection>& parts, int channels, double surplusScale)
{
    const double queryScale = surplusScale * parts[0].factor * parts[1].factor;
    const std::vector factors{isNear(queryScale, 1) ? 1 : queryScale, 1.0, parts[2].factor};
    Tensor weight = filledTensor({3 * channels, channels}, 0);
    Tensor bias = filledTensor({3 * channels}, 0);
    bool hasBias = false;
    const std::int64_t square = std::int64_t{channels} * channels;
    for (int index = 0; index < 3; ++index) {
        const Projection& part = parts[index];
        const float* rows = part.dense->tensors.at("weight").values.data() + part.firstUnit * channels;
        for (std::int64_t at = 0; at < square; ++at)
            weight.values[index * square + at] = static_cast<float>(rows[at] * factors[index]);
        for (int at = 0; at < std::ssize(part.bias); ++at)
            bias.values[index * channels + at] = static_cast<float>(part.bias[at] / part.factor * factors[index]);
        hasBias = hasBias || !part.bias.empty();
    }
    Tensors tensors{{"in_weight", weight}, {"out_weight", identityMatrix(channels)}};
    if (hasBias)
        tensors.insert({{"in_bias", bias}, {"out_bias", filledTensor({channels}, 0)}});
    return tensors;
}

} // namespace

std::optional<Flow> asAttention(Steps& steps, const Flow& weights, const Flow& values)
{
    const Step& softmax = steps[weights.step];
    const std::optional<Scoring> scoring = softmax.kind == "softmax" ? scoringOf(steps, softmax) : std::nullopt;
    if (!scoring)
        return {};
    const Flow& queries = scoring->product->operands.front();
    const Flow& keys = scoring->product->operands.back();
    const int channels = steps.channelsOf(values);
    const std::int64_t length = elementCount(steps.shapeOf(values)) / channels;
    const std::int64_t width = sizeOf(values.view.back());
    const std::int64_t heads = channels / width;
    const View byHead{plainAxis(heads, width), plainAxis(length, channels), plainAxis(width)};
    if (asMatrices(values.view) != byHead || asMatrices(queries.view) != byHead ||
        asMatrices(keys.view) != View{byHead[0], byHead[2], byHead[1]} ||
        asMatrices(weights.view) != plainView({heads, length, length}))
        return {};

    std::vector<Projection> parts;
    for (const Flow& x : {queries, keys, values}) {
        const std::optional<Projection> part = projectionOf(steps, x);
        if (!part || part->factor == 0 || steps.channelsOf(x) != channels)
            return {};
        parts.push_back(*part);
        if (const int source = part->dense->input();
            source != parts.front().dense->input() || steps[source].output.back() != channels)
            return {};
    }

    Tensors tensors = attentionTensors(parts, channels, scoring->factor * std::sqrt(static_cast<double>(width)));
    const Settings settings = settingsOf("attention")
                                  .set("heads", heads)
                                  .set("causal", scoring->causal)
                                  .set("bias", tensors.contains("in_bias"));
    const int sequence = withShape(steps, parts.front().dense->input(), {static_cast<int>(length), channels});
    Flow y = values;
    y.step = steps.add({sequence}, settings, std::move(tensors), parts.front().dense->origin);
    steps[y.step].module = commonStart(parts.front().dense->module, parts.back().dense->module);
    return y;
}

bool lacksProjection(const Step& step)
{
    return step.kind == "attention" && step.tensors.at("out_weight") == identityMatrix(step.output.back()) &&
           (!step.tensors.contains("out_bias") || isAll(step.tensors.at("out_bias"), 0));
}

} // namespace strata::onnx

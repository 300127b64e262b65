#include "exchange/onnx/tracing/Fusing.h"

#include "exchange/onnx/tracing/Attention.h"
#include "exchange/onnx/tracing/Images.h"

#include <algorithm>

namespace strata::onnx {
namespace {

// Each of these makes a layer do the work of the next one as well, if it can.

bool takesBias(Step& layer, const Step& next)
{
    const bool attends = layer.kind == "attention";
    const bool isNorm = layer.kind.ends_with("_norm");
    if (!next.tensors.contains("bias") ||
        (!attends && !isNorm && layer.kind != "dense" && !layer.kind.starts_with("conv")))
        return false;
    const std::string role = attends ? "out_bias" : "bias";
    if (layer.settings->flag("frozen") || (layer.tensors.contains(role) && !isAll(layer.tensors.at(role), 0)))
        return false;
    layer.tensors[role] = next.tensors.at("bias");
    if (attends)
        layer.tensors.emplace("in_bias", filledTensor({3 * layer.output.back()}, 0));
    if (!isNorm)
        layer.settings->set("bias", true);
    return true;
}

bool takesScale(Step& norm, const Step& scale)
{
    if (!norm.kind.ends_with("_norm") || !isAll(norm.tensors.at("weight"), 1) || !isAll(norm.tensors.at("bias"), 0))
        return false;
    norm.tensors["weight"] = scale.tensors.at("weight");
    return true;
}

bool takesProjection(Step& attention, const Step& dense)
{
    if (dense.output != attention.output || !lacksProjection(attention))
        return false;
    attention.tensors["out_weight"] = dense.tensors.at("weight");
    attention.module = commonStart(attention.module, dense.module);
    takesBias(attention, dense);
    return true;
}

/// The last step of a layer that reads one way is its final state.
bool takesLastStep(Step& recurrent, const Step& take)
{
    if ((recurrent.kind != "lstm" && recurrent.kind != "gru") || recurrent.settings->flag("bidirectional") ||
        take.settings->integer("index") != -1)
        return false;
    recurrent.settings->set("sequences", false);
    recurrent.output = take.output;
    return true;
}

bool takesNext(Step& layer, const Step& next)
{
    static const std::map<std::string, bool (*)(Step&, const Step&)> fusions{
        {"bias", takesBias}, {"scale", takesScale}, {"dense", takesProjection}, {"take", takesLastStep}};
    const auto fusion = fusions.find(next.kind);
    return fusion != fusions.end() && fusion->second(layer, next);
}

/// A max pool's own padding never wins. Nor does a copy of the edge, or a zero after a ReLU.
bool padsAlike(Steps& steps, const Step& pad, const Step& layer)
{
    const std::string& mode = pad.settings->text("mode");
    if (layer.kind == "max_pool")
        return mode == "edge" || (mode == "zeros" && steps[pad.input()].kind.starts_with("relu"));
    return layer.kind == "conv" && mode == "zeros";
}

void takePadding(Step& layer, const Step& pad)
{
    Window window = layer.window;
    const std::vector<Padding> paddings = paddingsOf(pad);
    for (std::size_t at = 0; at < window.size(); ++at) {
        WindowAxis& axis = window[at];
        axis.input -= paddings[at].before + paddings[at].after;
        axis.padding = {axis.padding.before + paddings[at].before, axis.padding.after + paddings[at].after};
        if (std::max(axis.padding.before, axis.padding.after) >= axis.extent())
            return;
    }
    layer.settings->set("padding", paddingOf(window, true));
    layer.window = window;
    layer.inputs = pad.inputs;
    layer.fork = pad.fork;
}

/// A merge's own input comes first, so a U-Net that joins [skip, decoder] would have its stack cut at every skip. The
/// convolution after it can take the channels the other way round.
void putSkipLast(Steps& steps, Step& concat, Step& conv)
{
    const Step& decoder = steps[concat.inputs.back()];
    const std::string& kind = decoder.kind == "pad" ? steps[decoder.input()].kind : decoder.kind;
    if (concat.inputs.size() != 2 || concat.input() != concat.fork || !concat.settings->isInitial("axis") ||
        (kind != "upsample" && kind != "conv_transpose") || !conv.settings->isInitial("groups"))
        return;
    std::vector<float>& weight = conv.tensors.at("weight").values;
    const std::int64_t filter = std::ssize(weight) / conv.output.back();
    const std::int64_t ofSkip = filter / concat.output.back() * steps[concat.input()].output.back();
    for (auto first = weight.begin(); first != weight.end(); first += filter)
        std::rotate(first, first + ofSkip, first + filter);
    std::ranges::reverse(concat.inputs);
}

} // namespace

void fuse(Steps& steps, int last)
{
    const std::vector<int> reads = steps.readsOnTheWayTo(last);
    for (int at = 1; at <= last; ++at) {
        Step& step = steps[at];
        if (reads[at] == 0 || reads[step.input()] != 1)
            continue;
        Step& before = steps[step.input()];
        if (before.kind == "pad" && padsAlike(steps, before, step)) {
            takePadding(step, before);
        } else if (before.merges("concat") && step.kind == "conv") {
            putSkipLast(steps, before, step);
        } else if (takesNext(before, step)) {
            if (before.module.empty())
                before.module = step.module;
            step = std::move(before);
        }
    }
}

} // namespace strata::onnx

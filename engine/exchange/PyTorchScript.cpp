#include "exchange/PyTorchScript.h"

#include "exchange/ModelMetadata.h"
#include "exchange/PyTorchHelpers.h"
#include "model/Json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata {
namespace {

using Lines = std::vector<std::string>;

/// JSON's strings are Python's too.
std::string literal(const std::string& text)
{
    return formatJsonLine(text);
}

std::string indented(const std::string& text)
{
    std::string result = "    ";
    for (const char letter : text)
        result.append(1, letter).append(letter == '\n' ? "    " : "");
    return result;
}

/// One item a line.
std::string listed(std::string_view open, const Lines& items, std::string_view close)
{
    std::string text(open);
    for (const std::string& item : items)
        text += "\n" + indented(item) + ",";
    return text.append(items.empty() ? "" : "\n").append(close);
}

/// Leaves out arguments that are empty.
std::string call(const std::string& function, Lines arguments)
{
    std::erase(arguments, "");
    return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string keyword(std::string_view name, const std::string& value, const std::string& usual)
{
    return value == usual ? "" : fmt::format("{}={}", name, value);
}

std::string flag(bool value)
{
    return value ? "True" : "False";
}

std::string number(const PlannedLayer& layer, std::string_view key)
{
    return formatValue(layer.settings.value(key));
}

/// One number if that serves every axis.
template <typename Projection>
std::string perAxis(const Window& window, Projection projection)
{
    std::vector<int> sizes(window.size());
    std::ranges::transform(window, sizes.begin(), projection);
    const bool alike = std::ranges::count(sizes, sizes.front()) == std::ssize(sizes);
    return alike ? std::to_string(sizes.front()) : fmt::format("({})", fmt::join(sizes, ", "));
}

/// PyTorch pads both sides alike, and a pool by at most half its window.
bool padsByItself(const PlannedLayer& layer)
{
    return std::ranges::all_of(layer.window, [&](const WindowAxis& axis) {
        const bool fitsPool = 2 * axis.padding.before <= axis.size && axis.size <= axis.input;
        return axis.padding.before == axis.padding.after && (fitsPool || layer.settings.type() == "conv");
    });
}

std::string padLayer(const PlannedLayer& layer)
{
    std::vector<int> cells;
    for (const WindowAxis& axis : layer.window)
        cells.insert(cells.begin(), {axis.padding.before, axis.padding.after});
    return fmt::format("nn.ConstantPad{}d(({}), {})", layer.window.size(), fmt::join(cells, ", "),
                       layer.settings.type() == "max_pool" ? "-torch.inf" : "0");
}

std::string windowLayer(const PlannedLayer& layer)
{
    const std::string& type = layer.settings.type();
    const auto named = [&](std::string_view stem) { return fmt::format("nn.{}{}d", stem, layer.window.size()); };
    const std::string size = perAxis(layer.window, &WindowAxis::size);
    const std::string stride =
        keyword("stride", perAxis(layer.window, &WindowAxis::stride), type == "conv" ? "1" : size);
    const std::string cells = perAxis(layer.window, [](const WindowAxis& axis) { return axis.padding.before; });
    const std::string padding = padsByItself(layer) ? keyword("padding", cells, "0") : "";
    if (type == "conv")
        return call(named("Conv"), {std::to_string(layer.input.back()), number(layer, "filters"), size, stride, padding,
                                    keyword("dilation", perAxis(layer.window, &WindowAxis::dilation), "1"),
                                    keyword("groups", number(layer, "groups"), "1"),
                                    keyword("bias", flag(layer.settings.flag("bias")), "True")});
    if (type == "max_pool")
        return call(named("MaxPool"), {size, stride, padding});
    const std::string pool =
        call(named("AvgPool"), {size, stride, padding, padding.empty() ? "" : "count_include_pad=False"});
    return padsByItself(layer) ? pool : call("PaddedAverage", {padLayer(layer), pool});
}

std::string normLayer(const PlannedLayer& layer)
{
    const std::string& type = layer.settings.type();
    const std::string channels = std::to_string(layer.input.back());
    const std::string epsilon = layer.settings.isInitial("epsilon") ? "" : "eps=" + number(layer, "epsilon");
    if (type == "group_norm")
        return call("nn.GroupNorm", {number(layer, "groups"), channels, epsilon});
    if (type == "layer_norm")
        return call(layer.input.size() == 1 ? "nn.LayerNorm" : "ChannelLayerNorm", {channels, epsilon});
    const std::string momentum = keyword("momentum", fmt::format("{:g}", 1 - layer.settings.number("decay")), "0.1");
    std::string norm = call(fmt::format("nn.BatchNorm{}d", std::max<std::size_t>(layer.input.size() - 1, 1)),
                            {channels, epsilon, momentum});
    for (const char* role : {"weight", "bias"}) {
        if (!layer.tensors.contains(role))
            norm = call("without", {literal(role), norm});
    }
    return norm;
}

std::string leaf(const PlannedLayer& layer)
{
    static const std::map<std::string, std::string> plain{{"relu", "nn.ReLU()"},
                                                          {"relu6", "nn.ReLU6()"},
                                                          {"gelu", "nn.GELU()"},
                                                          {"silu", "nn.SiLU()"},
                                                          {"hard_swish", "nn.Hardswish()"},
                                                          {"sigmoid", "nn.Sigmoid()"},
                                                          {"hard_sigmoid", "nn.Hardsigmoid()"},
                                                          {"tanh", "nn.Tanh()"},
                                                          {"softmax", "nn.Softmax(dim=1)"},
                                                          {"global_avg_pool", "GlobalAverage()"},
                                                          {"columns", "Columns()"}};
    const Settings& settings = layer.settings;
    const std::string& type = settings.type();
    const std::string channels = std::to_string(layer.input.back());
    if (plain.contains(type))
        return plain.at(type);
    if (type == "conv" || type == "max_pool" || type == "avg_pool")
        return windowLayer(layer);
    if (type == "batch_norm" || type == "group_norm" || type == "layer_norm")
        return normLayer(layer);
    if (type == "dense")
        return call(layer.input.size() == 1 ? "nn.Linear" : "ChannelLinear",
                    {channels, number(layer, "units"), keyword("bias", flag(settings.flag("bias")), "True")});
    if (type == "lstm")
        return call("Lstm", {channels, number(layer, "units"),
                             keyword("bidirectional", flag(settings.flag("bidirectional")), "False"),
                             keyword("sequences", flag(settings.flag("sequences")), "True")});
    if (type == "leaky_relu")
        return call("nn.LeakyReLU", {number(layer, "slope")});
    if (type == "prelu")
        return call("nn.PReLU", {channels});
    if (type == "dropout")
        return call("nn.Dropout", {number(layer, "rate")});
    if (type == "flatten")
        return settings.text("order") == "channels_first" ? "nn.Flatten()" : "FlattenChannelsLast()";
    throw std::logic_error(fmt::format("the layer type \"{}\" has no PyTorch export", type));
}

class ModuleWriter {
public:
    explicit ModuleWriter(const Plan& plan) : m_plan(plan) {}

    /// A dict of modules.
    std::string layers(const std::vector<PlannedLayer>& list)
    {
        Lines entries;
        for (const PlannedLayer& layer : list) {
            const std::string name = layer.path.substr(layer.path.rfind('.') + 1);
            if (!padsByItself(layer) && layer.settings.type() != "avg_pool")
                entries.push_back(literal(name + "/pad") + ": " + padLayer(layer));
            entries.push_back(literal(name) + ": " + module(layer));
        }
        return listed("{", entries, "}");
    }

    /// Entries of a dict, from each sharing layer's path to its owner's.
    const Lines& shared() const { return m_shared; }

private:
    std::string module(const PlannedLayer& layer)
    {
        if (layer.lists.empty()) {
            if (!layer.tensors.empty() && layer.settings.has("shares")) {
                const std::string& tensor = m_plan.tensors[layer.tensors.begin()->second].name;
                m_shared.push_back(literal(layer.path) + ": " + literal(tensor.substr(0, tensor.rfind('.'))));
            }
            return leaf(layer) + (layer.frozen && !layer.tensors.empty() ? ".requires_grad_(False)" : "");
        }
        Lines stacks;
        for (const std::vector<PlannedLayer>& list : layer.lists)
            stacks.push_back(list.empty() ? "nn.Identity()" : "Stack(" + layers(list) + ")");
        if (layer.settings.type() == "branches") {
            const std::string& merge = layer.settings.text("merge");
            return listed(merge == "add" ? "Add([" : merge == "concat" ? "Concat([" : "Multiply([", stacks, "])");
        }
        if (!layer.settings.has("repeat"))
            return stacks.front();
        if (std::ranges::count(stacks, stacks.front()) == std::ssize(stacks))
            return fmt::format("nn.Sequential(*({} for _ in range({})))", stacks.front(), stacks.size());
        return listed("nn.Sequential(", stacks, ")");
    }

    const Plan& m_plan;
    Lines m_shared;
};

std::string constantsOf(const Experiment& experiment, const std::string& weightsFile)
{
    std::string text = fmt::format("WEIGHTS = Path(__file__).with_name({})\n", literal(weightsFile));
    text += fmt::format("PREPROCESSING = {}\n", formatPreprocessing(experiment.data));
    text += fmt::format("LOSS = {}\n", literal(experiment.training.settings.text("loss")));
    if (Lines classes = experiment.data.classes; !classes.empty()) {
        std::ranges::transform(classes, classes.begin(), literal);
        text += fmt::format("CLASSES = {}\n", listed("[", classes, "]"));
    }
    if (!experiment.data.alphabet.empty())
        text += fmt::format("# Class 0 is the blank, and these follow.\nALPHABET = {}\n",
                            literal(experiment.data.alphabet));
    return text;
}

constexpr const char* script = R"("""A model trained in Strata. It needs torch and safetensors.

    model = load()
    scores = model(torch.zeros(1, {input}))

The input has its channels first, and is fitted and scaled as PREPROCESSING says. The output is {meaning},
of the shape [batch, {output}].
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

{constants}

{helpers}class Model(Stack):
    def __init__(self) -> None:
{body}


def load(weights: str | Path = WEIGHTS) -> Model:
    """The model with its weights, in evaluation mode."""
    model, state = Model(), load_file(weights)
{aliases}    model.load_state_dict(state)
    return model.eval()


if __name__ == "__main__":
    print(load()(torch.zeros(1, {input})))
)";

constexpr const char* sharing = "\nfor path, owner in SHARED.items():\n    share(self, path, owner)";
constexpr const char* aliases = R"(    for path, owner in SHARED.items():
        state |= {path + name[len(owner) :]: state[name] for name in state if name.rpartition(".")[0] == owner}
)";
constexpr const char* channelsLast = R"(

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).movedim(1, -1))";

} // namespace

std::string formatPyTorchScript(const Experiment& experiment, const std::string& weightsFile)
{
    const Plan plan = analyse(experiment.model);
    ModuleWriter writer(plan);
    std::string body = "super().__init__(" + writer.layers(plan.layers) + ")";
    std::string constants = constantsOf(experiment, weightsFile);
    const bool shares = !writer.shared().empty();
    if (shares) {
        body += sharing;
        constants +=
            fmt::format("# Layers that use another layer's tensors.\nSHARED = {}\n", listed("{", writer.shared(), "}"));
    }
    Shape input = plan.input;
    std::rotate(input.begin(), input.end() - 1, input.end());
    return fmt::format(script, fmt::arg("input", fmt::format("{}", fmt::join(input, ", "))),
                       fmt::arg("output", fmt::format("{}", fmt::join(plan.output, ", "))),
                       fmt::arg("meaning", plan.outputActivations.empty() ? "raw scores" : "probabilities"),
                       fmt::arg("constants", constants), fmt::arg("helpers", pyTorchHelpersFor("Stack(" + body)),
                       fmt::arg("body", indented(indented(body)) + (plan.output.size() > 1 ? channelsLast : "")),
                       fmt::arg("aliases", shares ? aliases : ""));
}

} // namespace strata

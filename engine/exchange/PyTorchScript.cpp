#include "exchange/PyTorchScript.h"

#include "exchange/ModelMetadata.h"
#include "graph/Links.h"
#include "layers/Catalogue.h"
#include "layers/PyTorchWriter.h"
#include "settings/Json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata {
namespace {

using Lines = std::vector<std::string>;
using python::indented;
using python::listed;

/// JSON's strings are Python's too.
std::string literal(const std::string& text)
{
    return formatJsonLine(text);
}

constexpr std::string_view stackClass = R"(class Stack(nn.Sequential):
    """Layers in a row, under the names that they have in Strata."""

    def __init__(self, layers: dict[str, nn.Module]) -> None:
        super().__init__()
        self._modules.update(layers)  # add_module() refuses names such as "float" or "train".
)";

constexpr std::string_view shareFunction = R"(def share(model: nn.Module, path: str, owner: str) -> None:
    """Gives the layer at `path` the tensors of the one at `owner`."""
    layers = dict(model.named_modules())
    for name, tensor in [*layers[owner].named_parameters(), *layers[owner].named_buffers()]:
        setattr(layers[path], name, tensor)
)";

constexpr std::string_view linkFunction = R"(def link(model: nn.Module, path: str, sources: list[str | None]) -> None:
    """Feeds the layer at `path` the outputs of earlier layers. None stands for the layer before it."""
    layers, kept = dict(model.named_modules()), {}
    for source in set(sources) - {None}:
        if source == "input":
            model.register_forward_pre_hook(lambda _, inputs: kept.update(input=inputs[0]))
        else:
            layers[source].register_forward_hook(lambda _, inputs, output, key=source: kept.update({key: output}))

    def feed(_: nn.Module, inputs: tuple[Tensor]) -> tuple[Tensor, ...]:
        fed = tuple(kept[source] if source else inputs[0] for source in sources)
        kept.clear()
        return fed

    layers[path].register_forward_pre_hook(feed)
)";

/// Writes each node's module in turn. Those of a container's layers come before it, and are nested in its own, since
/// that is how PyTorch arrives at the tensors' names.
class ModuleWriter {
public:
    explicit ModuleWriter(const Plan& plan) : m_plan(plan)
    {
        for (const PlannedLayer& node : plan.nodes)
            write(node);
    }

    /// Returns a dict of modules.
    std::string layers(const NodeList& list) const
    {
        Lines entries;
        for (const int node : list)
            entries.insert(entries.end(), m_entries[node].begin(), m_entries[node].end());
        return listed("{", entries, "}");
    }

    std::string definitions() const { return fmt::format("{}\n\n", fmt::join(m_definitions, "\n\n")); }
    /// These are entries of a dict, from each sharing layer's path to its owner's.
    const Lines& shared() const { return m_shared; }
    /// These lead from each linked layer's path to those that it reads.
    const Lines& links() const { return m_links; }

private:
    void addLinks(PyTorchWriter& torch)
    {
        Lines sources{"None"};
        for (const auto& [setting, node] : torch.layer.links) {
            const std::string source = literal(node == modelInput ? std::string(inputPath) : m_plan.nodes[node].path);
            if (setting == "from")
                sources.front() = source;
            else if (setting == "with")
                sources.push_back(source);
        }
        if (sources.back() == "None")
            return;
        const std::string reader = torch.layer.path + (torch.padding.empty() ? "" : "/pad");
        m_links.push_back(fmt::format("{}: [{}]", literal(reader), fmt::join(sources, ", ")));
        torch.define(linkFunction);
    }

    void write(const PlannedLayer& node)
    {
        PyTorchWriter torch(node);
        for (const NodeList& list : node.lists)
            torch.lists.push_back(list.empty() ? "nn.Identity()" : "Stack(" + layers(list) + ")");
        std::string module = typeOf(node.settings).toPyTorch(torch);
        if (!node.tensors.empty() && node.frozen)
            module += ".requires_grad_(False)";
        if (!node.tensors.empty() && node.settings.has("shares")) {
            const std::string& tensor = m_plan.tensors[node.tensors.begin()->second].name;
            m_shared.push_back(literal(node.path) + ": " + literal(tensor.substr(0, tensor.rfind('.'))));
            torch.define(shareFunction);
        }

        addLinks(torch);

        Lines& entries = m_entries.emplace_back();
        if (!torch.padding.empty())
            entries.push_back(literal(node.name() + "/pad") + ": " + torch.padding);
        entries.push_back(literal(node.name()) + ": " + module);
        for (const std::string_view definition : torch.definitions) {
            if (std::ranges::count(m_definitions, definition) == 0)
                m_definitions.push_back(definition);
        }
    }

    const Plan& m_plan;
    /// Each node has one or two entries in the dict of its list.
    std::vector<Lines> m_entries;
    std::vector<std::string_view> m_definitions{stackClass};
    Lines m_shared;
    Lines m_links;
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
constexpr const char* linking = "\nfor path, sources in LINKS.items():\n    link(self, path, sources)";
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
    const ModuleWriter writer(plan);
    std::string body = "super().__init__(" + writer.layers(plan.outermost) + ")";
    std::string constants = constantsOf(experiment, weightsFile);
    const bool shares = !writer.shared().empty();
    if (shares) {
        body += sharing;
        constants +=
            fmt::format("# Layers that use another layer's tensors.\nSHARED = {}\n", listed("{", writer.shared(), "}"));
    }
    if (!writer.links().empty()) {
        body += linking;
        constants +=
            fmt::format("# Layers that read earlier layers' outputs.\nLINKS = {}\n", listed("{", writer.links(), "}"));
    }
    Shape input = plan.input;
    std::rotate(input.begin(), input.end() - 1, input.end());
    return fmt::format(script, fmt::arg("input", fmt::format("{}", fmt::join(input, ", "))),
                       fmt::arg("output", fmt::format("{}", fmt::join(plan.output, ", "))),
                       fmt::arg("meaning", plan.outputActivations.empty() ? "raw scores" : "probabilities"),
                       fmt::arg("constants", constants), fmt::arg("helpers", writer.definitions()),
                       fmt::arg("body", indented(indented(body)) + (plan.output.size() > 1 ? channelsLast : "")),
                       fmt::arg("aliases", shares ? aliases : ""));
}

} // namespace strata

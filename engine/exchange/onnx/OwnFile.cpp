#include "exchange/onnx/OwnFile.h"

#include "exchange/onnx/Export.h"
#include "exchange/onnx/file/Array.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// Throws InputError if a tensor is damaged.
std::optional<Tensors> storedWeights(const Plan& plan, const Graph& graph)
{
    Tensors weights;
    for (const PlannedTensor& planned : plan.tensors)
        weights[planned.name].shape = planned.shape;
    for (const auto& [name, pieces] : storageOf(plan)) {
        const auto stored = graph.initializers.find(name);
        if (stored == graph.initializers.end())
            return {};
        const std::vector<double> values = decoded(stored->second).values;
        auto next = values.begin();
        for (const OnnxWriter::Piece& piece : pieces) {
            if (values.end() - next < piece.count)
                return {};
            if (!piece.role.empty()) {
                Tensor& tensor = weights.at(piece.role);
                tensor.values.resize(elementCount(tensor.shape));
                std::copy_n(next, piece.count, tensor.values.begin() + piece.first);
            }
            next += piece.count;
        }
    }
    return weights;
}

/// The order of independent nodes means nothing, and has differed between versions.
bool haveSameNodes(const Graph& one, const Graph& other)
{
    std::map<std::string_view, const Node*> byName;
    for (const Node& node : one.nodes)
        byName[node.name] = &node;
    return one.nodes.size() == other.nodes.size() && std::ranges::all_of(other.nodes, [&](const Node& node) {
               const auto match = byName.extract(node.name);
               return match && *match.mapped() == node;
           });
}

} // namespace

std::optional<Tensors> weightsOf(const Plan& plan, const Graph& graph)
{
    try {
        std::optional<Tensors> weights = storedWeights(plan, graph);
        if (!weights)
            return {};
        Graph expected = graphOf(plan, *weights);
        if (!haveSameNodes(expected, graph))
            return {};
        expected.nodes = graph.nodes;
        expected.metadata = graph.metadata;
        expected.producer = graph.producer;
        return expected == graph ? std::move(weights) : std::nullopt;
    } catch (const InputError&) {
        return {};
    }
}

} // namespace strata::onnx

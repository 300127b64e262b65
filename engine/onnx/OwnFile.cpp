#include "onnx/OwnFile.h"

#include "onnx/Export.h"
#include "onnx/LstmWeights.h"

namespace strata::onnx {
namespace {

/// Empty for one that is absent.
Array storedAs(const Graph& graph, const std::string& name)
{
    const auto found = graph.initializers.find(name);
    return found == graph.initializers.end() ? Array() : decoded(found->second);
}

/// Throws InputError if a tensor is damaged.
std::optional<Tensors> storedWeights(const Plan& plan, const Graph& graph)
{
    Tensors weights;
    for (const PlannedTensor& planned : plan.tensors) {
        if (planned.name.ends_with(".weight_ih")) {
            const std::string prefix = prefixOf(planned.name);
            const auto packed = [&](int index) { return storedAs(graph, prefix + packedLstmNames[index]); };
            for (auto& [role, tensor] : unpackLstm(packed(0), packed(1), packed(2)))
                weights[prefix + role] = std::move(tensor);
        }
        Tensor& tensor = weights[planned.name];
        if (tensor.values.empty())
            tensor = storedAs(graph, planned.name).tensor();
        if (std::ssize(tensor.values) != planned.count())
            return {};
        tensor.shape = planned.shape;
    }
    return weights.size() == plan.tensors.size() ? std::optional(std::move(weights)) : std::nullopt;
}

} // namespace

std::optional<Tensors> weightsOf(const Plan& plan, const Graph& graph)
{
    try {
        std::optional<Tensors> weights = storedWeights(plan, graph);
        if (!weights)
            return {};
        Graph expected = graphOf(plan, *weights);
        expected.metadata = graph.metadata;
        return expected == graph ? std::move(weights) : std::nullopt;
    } catch (const InputError&) {
        return {};
    }
}

} // namespace strata::onnx

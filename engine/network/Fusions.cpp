#include "network/Fusions.h"

#include "layers/Catalogue.h"
#include "layers/Fusable.h"
#include "layers/Merging.h"

#include <algorithm>
#include <array>
#include <utility>

namespace strata {
namespace {

using Variables = std::vector<Variable>;

Variable recordAlone(const CallOf& callOf, const NodeList& nodes, const Variables& inputs)
{
    const LayerCall call = callOf(nodes.front(), inputs);
    return typeOf(call.settings()).forward(call);
}

/// A batch norm and its ReLU take one pass over memory each way, rather than two.
Variable rectifyInNorm(const CallOf& callOf, const NodeList& nodes, const Variables& inputs)
{
    const LayerCall norm = callOf(nodes.front(), inputs);
    return ops::batchNorm(norm.tape, norm.input(), layers::batchNormOf(norm), Rectify::Yes);
}

/// The convolution normalises and rectifies its input as it reads it, and adds a second input as it writes.
Variable fusedConvolution(const CallOf& callOf, const NodeList& nodes, const Variables& inputs)
{
    Variable x = inputs.front();
    if (nodes.size() > 1) {
        const LayerCall norm = callOf(nodes.front(), {x});
        x = ops::deferredBatchNorm(norm.tape, x, layers::batchNormOf(norm),
                                   nodes.size() == 3 ? Rectify::Yes : Rectify::No);
    }
    return layers::convolutionPlus(callOf(nodes.back(), {x}), inputs.size() > 1 ? inputs.back() : Variable());
}

/// Running statistics make a batch norm a scale and a shift, which the weights of the convolution before it can hold.
Variable foldNorm(const CallOf& callOf, const NodeList& nodes, const Variables& inputs)
{
    const ops::BatchNorm norm = layers::batchNormOf(callOf(nodes.back(), {}));
    const LayerCall conv = callOf(nodes.front(), inputs);
    Tape& tape = conv.tape;
    const Slot table = ops::runningTable(tape, norm);
    const Variable weight = conv.tensor("weight");
    const Variable bias = conv.tensor("bias");
    const int filters = weight.shape.front();

    const Variable foldedWeight{tape.array(weight.size()), weight.shape};
    tape.add(&Backend::spreadOverPositions, Grid{.positions = weight.size() / filters}, 1.0F,
             table.part(Factor, NormalisationRows), weight.value, foldedWeight.value);
    const Variable foldedBias{tape.array(filters), {filters}};
    tape.add(&Backend::normalise, Rectify::No, table, bias ? bias.value : tape.zeros(filters), foldedBias.value);
    return ops::convolve(tape, conv.input(), conv.layer.window, foldedWeight, foldedBias);
}

/// The largest of rectified values is the rectified largest, and a pool leaves fewer to rectify and to keep.
Variable poolFirst(const CallOf& callOf, const NodeList& nodes, const Variables& inputs)
{
    return recordAlone(callOf, {nodes.front()}, {recordAlone(callOf, {nodes.back()}, inputs)});
}

/// A fusion of layers in a row, each of which is the only reader of the one before.
struct ChainFusion {
    std::string_view name;
    std::vector<std::string_view> types;
    decltype(FusedNodes::record) record;
};

class Fuser {
public:
    Fuser(const Plan& plan, const Recipe& recipe)
        : m_plan(plan),
          m_recipe(recipe),
          m_readers(plan.readers()),
          m_taken(plan.nodes.size()),
          m_values(static_cast<int>(plan.nodes.size()))
    {
    }

    std::vector<FusedNodes> run()
    {
        for (int node = 0; m_recipe.fuses() && node < std::ssize(m_plan.nodes); ++node)
            fuseSum(node);
        for (int node = 0; node < std::ssize(m_plan.nodes); ++node) {
            if (!m_taken[node] && !(m_recipe.fuses() && fuseChain(node)))
                take({.nodes = {node}, .inputs = m_plan.nodes[node].inputs, .output = node, .record = recordAlone});
        }
        return m_recipe.fuses() ? inOrderOfDemand() : std::move(m_groups);
    }

private:
    void take(FusedNodes group)
    {
        for (const int node : group.nodes)
            m_taken[node] = true;
        m_groups.push_back(std::move(group));
    }

    /// Chains stay within one list of layers. Stored runs were computed so, and must resume with the same rounding.
    bool feedsOnly(int node, int reader) const
    {
        const auto listOf = [&](int each) {
            const std::string_view path = m_plan.nodes[each].path;
            return path.substr(0, path.rfind('.') + 1);
        };
        return m_readers[node] == NodeList{reader} && listOf(node) == listOf(reader);
    }

    /// Returns the nodes from `first` on if they have these types, and else none.
    NodeList chainFrom(int first, const std::vector<std::string_view>& types) const
    {
        NodeList chain;
        for (int node = first; node >= 0 && node < std::ssize(m_plan.nodes) && chain.size() < types.size(); ++node) {
            if (m_taken[node] || m_plan.nodes[node].settings.type() != types[chain.size()] ||
                (node > first && !feedsOnly(node - 1, node)))
                break;
            chain.push_back(node);
        }
        return chain.size() == types.size() ? chain : NodeList();
    }

    bool mayFold(int norm) const
    {
        // A norm that the next convolution takes on costs no pass either, and takes its ReLU along.
        return !m_recipe.gradients && !m_recipe.batchStatistics && chainFrom(norm, {"batch_norm", "conv"}).empty() &&
               chainFrom(norm, {"batch_norm", "relu", "conv"}).empty();
    }

    bool fuseChain(int first)
    {
        // The first that fits is made.
        static const std::array<ChainFusion, 5> fusions{
            {{"fold-norm", {"conv", "batch_norm"}, foldNorm},
             {"norm-into-conv", {"batch_norm", "relu", "conv"}, fusedConvolution},
             {"norm-into-conv", {"batch_norm", "conv"}, fusedConvolution},
             {"rectify-in-norm", {"batch_norm", "relu"}, rectifyInNorm},
             {"pool-first", {"relu", "max_pool"}, poolFirst}}};
        for (const ChainFusion& fusion : fusions) {
            const NodeList chain = chainFrom(first, fusion.types);
            if (!chain.empty() && (fusion.record != foldNorm || mayFold(chain.back()))) {
                take({fusion.name, chain, m_plan.nodes[first].inputs, chain.back(), fusion.record});
                return true;
            }
        }
        return false;
    }

    /// Where a convolution feeds nothing but a sum, it adds the other terms as it writes its output.
    void fuseSum(int sum)
    {
        const PlannedLayer& merge = m_plan.nodes[sum];
        if (layers::mergeModeOf(merge.settings) != "add")
            return;
        const auto host = std::find_if(merge.inputs.rbegin(), merge.inputs.rend(), [&](int term) {
            return !chainFrom(term, {"conv"}).empty() && m_readers[term].size() == 1;
        });
        if (host == merge.inputs.rend())
            return;
        NodeList chain = chainFrom(*host - 2, {"batch_norm", "relu", "conv"});
        if (chain.empty())
            chain = chainFrom(*host - 1, {"batch_norm", "conv"});
        if (chain.empty())
            chain = {*host};

        std::vector<int> inputs = m_plan.nodes[chain.front()].inputs;
        for (const int term : merge.inputs) {
            if (term != *host)
                inputs.push_back(term);
            if (inputs.size() == 3) {
                take({.nodes = {sum}, .inputs = {inputs[1], inputs[2]}, .output = m_values, .record = recordAlone});
                inputs = {inputs[0], m_values++};
            }
        }
        m_taken[sum] = true;
        take({"add-into-conv", chain, inputs, sum, fusedConvolution});
    }

    /// Puts each group after those that it reads. An addend is made before the branch of its convolution.
    std::vector<FusedNodes> inOrderOfDemand()
    {
        std::vector<FusedNodes*> makers(m_values);
        for (FusedNodes& group : m_groups)
            makers[group.output] = &group;
        const auto isDue = [&](int value) { return value != modelInput && makers[value]; };

        // Layers that nothing reads run too, as they do without fusions, so their running statistics move alike.
        std::vector<int> wanted;
        for (int node = m_plan.outputNode(); node >= 0; --node) {
            if (m_readers[node].empty())
                wanted.push_back(node);
        }

        std::vector<FusedNodes> ordered;
        while (!wanted.empty()) {
            FusedNodes*& group = makers[wanted.back()];
            std::vector<int> inputs = group->inputs;
            if (group->record == fusedConvolution)
                std::ranges::reverse(inputs);
            if (const auto missing = std::ranges::find_if(inputs, isDue); missing != inputs.end()) {
                wanted.push_back(*missing);
            } else {
                ordered.push_back(std::move(*std::exchange(group, nullptr)));
                wanted.pop_back();
            }
        }
        return ordered;
    }

    const Plan& m_plan;
    const Recipe& m_recipe;
    std::vector<NodeList> m_readers;
    std::vector<bool> m_taken;
    int m_values;
    std::vector<FusedNodes> m_groups;
};

} // namespace

std::vector<FusedNodes> fuse(const Plan& plan, const Recipe& recipe)
{
    return Fuser(plan, recipe).run();
}

} // namespace strata

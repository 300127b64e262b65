#include "network/Rewrites.h"

#include "network/Layers.h"

#include <algorithm>
#include <array>

namespace strata {
namespace {

using Run = Rewrite::Layers;

/// As many as there are types if the layers start with them, and otherwise 0.
std::size_t startsWith(Run run, std::initializer_list<std::string_view> types)
{
    const auto typeOf = [](const PlannedLayer& layer) -> std::string_view { return layer.settings.type(); };
    const bool fits = run.size() >= types.size() && std::ranges::equal(types, run.first(types.size()), {}, {}, typeOf);
    return fits ? types.size() : 0;
}

// rectify-in-norm: one pass over memory each way instead of two.

std::size_t matchNormAndRelu(const Recipe& /*recipe*/, Run run)
{
    return startsWith(run, {"batch_norm", "relu"});
}

Variable rectifyInNorm(Tape& tape, Run run, const Variable& x)
{
    return layers::batchNorm(tape, run.front(), x, Rectify::Yes);
}

// norm-into-conv: the convolution normalises and rectifies its input as it reads it.

std::size_t matchNormAndConv(const Recipe& /*recipe*/, Run run)
{
    return std::max(startsWith(run, {"batch_norm", "relu", "conv"}), startsWith(run, {"batch_norm", "conv"}));
}

Variable normIntoConvPlus(Tape& tape, Run run, Variable x, const Variable& addend)
{
    if (run.size() > 1) {
        tape.attributeTo(&run.front());
        x = layers::deferredNorm(tape, run.front(), x, run.size() == 3 ? Rectify::Yes : Rectify::No);
    }
    tape.attributeTo(&run.back());
    return layers::convolutionPlus(tape, run.back(), x, addend);
}

Variable normIntoConv(Tape& tape, Run run, const Variable& x)
{
    return normIntoConvPlus(tape, run, x, {});
}

// add-into-conv: a branch that ends in a convolution adds the other branches as it writes its output.

auto branchThatAdds(const PlannedLayer& layer)
{
    return std::find_if(layer.lists.rbegin(), layer.lists.rend(), [](const std::vector<PlannedLayer>& branch) {
        return !branch.empty() && branch.back().settings.type() == "conv";
    });
}

std::size_t matchSumWithConv(const Recipe& /*recipe*/, Run run)
{
    const PlannedLayer& layer = run.front();
    const bool adds = layer.settings.type() == "branches" && layer.settings.text("merge") == "add";
    return adds && branchThatAdds(layer) != layer.lists.rend() ? 1 : 0;
}

Variable addIntoConv(Tape& tape, Run run, const Variable& x)
{
    const PlannedLayer& layer = run.front();
    const std::vector<PlannedLayer>& host = *branchThatAdds(layer);
    Variable others;
    for (const std::vector<PlannedLayer>& branch : layer.lists) {
        if (&branch == &host)
            continue;
        const Variable y = layers::stack(tape, branch, x);
        others = others.value ? layers::sum(tape, layer, others, y) : y;
    }
    Run end = Run(host).last(std::min<std::size_t>(host.size(), 3));
    while (end.size() > 1 && matchNormAndConv(tape.recipe(), end) != end.size())
        end = end.subspan(1);
    return normIntoConvPlus(tape, end, layers::stack(tape, Run(host).first(host.size() - end.size()), x), others);
}

// fold-norm: running statistics make a batch norm a scale and a shift, which a convolution's weights can hold.

std::size_t matchConvAndFixedNorm(const Recipe& recipe, Run run)
{
    // A norm that the next convolution takes on costs no pass either, and takes its ReLU along.
    const bool folds = !recipe.gradients && !recipe.batchStatistics && matchNormAndConv(recipe, run.subspan(1)) == 0;
    return folds ? startsWith(run, {"conv", "batch_norm"}) : 0;
}

Variable foldNorm(Tape& tape, Run run, const Variable& x)
{
    const PlannedLayer& conv = run.front();
    const int filters = conv.output.back();
    const Slot table = layers::normalisationTable(tape, run.back());
    const Slot weight = tape.tensor(conv, "weight");
    const Slot foldedWeight = tape.array(weight.size());
    tape.add(&Backend::spreadOverPositions, Grid{.positions = weight.size() / filters}, 1.0F,
             table.part(Factor, NormalisationRows), weight, foldedWeight);
    const Slot bias = tape.tensor(conv, "bias");
    const Slot foldedBias = tape.array(filters);
    tape.add(&Backend::normalise, Rectify::No, table, bias ? bias : tape.zeros(filters), foldedBias);

    const Slot y = tape.batchOf(conv.output);
    tape.add(&Backend::convolve, layers::convolutionOf(tape, conv), x.value, foldedWeight, foldedBias, y);
    return {.value = y};
}

// pool-first: the largest of rectified values is the rectified largest, and a pool leaves fewer to rectify and keep.

std::size_t matchReluAndPool(const Recipe& /*recipe*/, Run run)
{
    return startsWith(run, {"relu", "max_pool"});
}

Variable poolFirst(Tape& tape, Run run, const Variable& x)
{
    tape.attributeTo(&run.back());
    const Variable pooled = layers::maxPool(tape, run.back(), x);
    tape.attributeTo(&run.front());
    return layers::activation(tape, run.front(), pooled);
}

} // namespace

std::span<const Rewrite> allRewrites()
{
    static constexpr std::array rewrites = {
        Rewrite{"fold-norm", matchConvAndFixedNorm, foldNorm},
        Rewrite{"norm-into-conv", matchNormAndConv, normIntoConv},
        Rewrite{"add-into-conv", matchSumWithConv, addIntoConv},
        Rewrite{"rectify-in-norm", matchNormAndRelu, rectifyInNorm},
        Rewrite{"pool-first", matchReluAndPool, poolFirst},
    };
    return rewrites;
}

} // namespace strata

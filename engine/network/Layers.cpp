#include "network/Layers.h"

#include "network/Rewrites.h"

namespace strata::layers {
namespace {

using Implementation = Variable(Tape&, const PlannedLayer&, const Variable&);

Variable block(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    Variable y = x;
    for (const std::vector<PlannedLayer>& copy : layer.lists)
        y = stack(tape, copy, y);
    return y;
}

Variable plainBatchNorm(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    return batchNorm(tape, layer, x, Rectify::No);
}

Implementation& implementationOf(const std::string& type)
{
    static const std::map<std::string, Implementation*> byType = {
        {"conv", convolution},
        {"dense", dense},
        {"lstm", lstm},
        {"batch_norm", plainBatchNorm},
        {"group_norm", sampleNorm},
        {"layer_norm", sampleNorm},
        {"prelu", prelu},
        {"softmax", softmax},
        {"dropout", dropout},
        {"max_pool", maxPool},
        {"avg_pool", averagePool},
        {"global_avg_pool", globalAveragePool},
        {"flatten", flatten},
        {"columns", columns},
        {"block", block},
        {"branches", branches},
    };
    const auto found = byType.find(type);
    return found == byType.end() ? activation : *found->second;
}

/// Records the first layer, or as many as a rewrite takes, and drops them from `layers`.
Variable advance(Tape& tape, std::span<const PlannedLayer>& layers, const Variable& x)
{
    const std::span<const PlannedLayer> all = layers;
    for (const Rewrite& rewrite : allRewrites()) {
        if (const std::size_t count = rewrite.match(tape.recipe(), all); count > 0 && tape.mayRewrite(rewrite.name)) {
            layers = all.subspan(count);
            return rewrite.record(tape, all.first(count), x);
        }
    }
    layers = all.subspan(1);
    const bool isLeftOut = tape.recipe().logits && all.front().isOutputActivation;
    const Variable y = isLeftOut ? x : implementationOf(all.front().settings.type())(tape, all.front(), x);
    return tape.recipe().tap ? tape.recipe().tap(tape, all.front(), y) : y;
}

} // namespace

Variable stack(Tape& tape, std::span<const PlannedLayer> layers, Variable x)
{
    while (!layers.empty()) {
        const PlannedLayer* container = tape.attributeTo(&layers.front());
        x = advance(tape, layers, x);
        tape.attributeTo(container);
    }
    return x;
}

} // namespace strata::layers

#include "network/Layers.h"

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

} // namespace

Variable stack(Tape& tape, const std::vector<PlannedLayer>& layers, Variable x)
{
    for (auto layer = layers.begin(); layer != layers.end(); ++layer) {
        const std::string& type = layer->settings.type();
        if (type == "batch_norm" && layer + 1 != layers.end() && layer[1].settings.type() == "relu")
            x = batchNorm(tape, *layer++, x, Rectify::Yes);
        else
            x = implementationOf(type)(tape, *layer, x);
    }
    return x;
}

} // namespace strata::layers

#include "layers/Catalogue.h"

#include <fmt/format.h>

#include <algorithm>

// Declares and calls the function with which a file under types/ adds its types.
#define REGISTER(add)                                                                                                  \
    void add(LayerTypes&);                                                                                             \
    add(types)

namespace strata {
namespace layers {

static LayerTypes makeTypes()
{
    LayerTypes types;
    REGISTER(addConvolution);
    REGISTER(addTransposedConvolution);
    REGISTER(addDense);
    REGISTER(addLstm);
    REGISTER(addGru);
    REGISTER(addTokens);
    REGISTER(addAttention);
    REGISTER(addBatchNorm);
    REGISTER(addSampleNorms);
    REGISTER(addScales);
    REGISTER(addActivations);
    REGISTER(addPools);
    REGISTER(addReduce);
    REGISTER(addUpsample);
    REGISTER(addDropout);
    REGISTER(addReshapes);
    REGISTER(addSlices);
    REGISTER(addPad);
    REGISTER(addRearrangements);
    REGISTER(addMerge);
    REGISTER(addMatrixProduct);
    REGISTER(addConstant);
    REGISTER(addContainers);
    return types;
}

} // namespace layers

const std::vector<std::reference_wrapper<const LayerType>>& layerCatalogue()
{
    static const LayerTypes types = layers::makeTypes();
    static const auto catalogue = [] {
        std::vector<std::reference_wrapper<const LayerType>> all;
        all.reserve(types.size());
        for (const auto& type : types)
            all.emplace_back(*type);
        return all;
    }();
    return catalogue;
}

const LayerType* findLayerType(std::string_view type)
{
    const auto found =
        std::ranges::find_if(layerCatalogue(), [&](const LayerType& entry) { return entry.schema.type == type; });
    return found == layerCatalogue().end() ? nullptr : &found->get();
}

const LayerType& typeOf(const Settings& layerSettings)
{
    return *findLayerType(layerSettings.type());
}

std::string describeSettings(const Settings& settings, int spatialAxes)
{
    std::vector<std::string> parts = typeOf(settings).describe(settings, spatialAxes);
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace strata

#include "exchange/hub/Family.h"

#include "data/formats/Unicode.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::hub {

Blueprint blueprintOf(const HubConfig& config)
{
    static const std::vector<ModelFamily> families{timmResNets(),      timmMobileNets(),     timmEfficientNets(),
                                                   timmConvNeXts(),    timmViTs(),           transformersResNets(),
                                                   transformersViTs(), transformersDinov2s()};
    for (const ModelFamily& family : families) {
        if (config.is(family.architectures))
            return family.read(config);
    }
    std::vector<std::string> titles(families.size());
    std::ranges::transform(families, titles.begin(), &ModelFamily::title);
    const std::string cause = config.architecture().empty() ? "It names no architecture."
                                                            : fmt::format("Strata does not know the architecture {}.",
                                                                          data::inQuotes(config.architecture()));
    config.root().fail(
        fmt::format("{} {} Strata builds the usual forms of {}.", cause, wayThroughOnnx, fmt::join(titles, ", ")));
}

StoredModule backboneOf(const StoredModule& model, const std::string& name)
{
    return (model / name).exists() ? model / name : model;
}

} // namespace strata::hub

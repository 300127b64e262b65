#include "graph/Model.h"

#include "layers/Catalogue.h"

#include <fmt/core.h>

#include <stdexcept>

namespace strata {

Layer makeLayer(std::string_view type)
{
    const LayerType* found = findLayerType(type);
    if (!found)
        throw std::logic_error(fmt::format("there is no layer type \"{}\"", type));
    const int lists = type == "branches" ? 2 : static_cast<int>(type == "block");
    return {.settings = Settings(found->schema), .lists = std::vector<Layers>(lists)};
}

} // namespace strata

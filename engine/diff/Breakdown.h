#pragma once

#include "diff/Convention.h"
#include "layers/Catalogue.h"

namespace strata {

struct Listing;

enum class Measure {
    Parameters,
    Macs,
    /// Bytes that one sample keeps for the backward pass.
    ActivationMemory,
    /// Bytes of the tensors as they are exported, whatever the convention.
    FileSize,
};

/// A model, a container or a layer, with its share of a measure. The copies of a repeated block are summed.
struct Part {
    std::string name;
    /// Without the numbers of copies: "stage2.unit.0.conv_1". Empty for the model.
    std::string path;
    LayerAddress address;
    LayerFamily family = LayerFamily::Container;
    /// How often it occurs, by the repeats around it.
    std::int64_t uses = 1;
    std::int64_t amount = 0;
    /// These two are of its first use.
    std::vector<FrameworkTensor> tensors;
    std::string arithmetic;
    /// They add up to `amount`. Those that have none of it are left out.
    std::vector<Part> parts;
};

std::int64_t totalOf(const Plan& plan, Measure measure, Convention convention);

Part breakDown(const Plan& plan, Measure measure, Convention convention);
/// Its parameters, without the extras. A layer of an unknown type counts as a container.
Part breakDown(const Listing& listing);

/// The parts that have none inside them, in the model's order.
std::vector<Part> layersOf(const Part& whole);
/// One part for each family of layers, in the order of LayerFamily, with no name or address.
std::vector<Part> familiesOf(const Part& whole);

} // namespace strata

#pragma once

#include "diff/Diff.h"
#include "layers/Catalogue.h"

namespace strata {

/// A layer with parameters, as another framework printed it.
struct ListedLayer {
    std::string name;
    /// As printed. Empty in a list of tensors.
    std::string type;
    /// None for a type that has no counterpart here.
    std::optional<LayerFamily> family;
    std::int64_t parameters = 0;
    /// Its output's channels, or 0 where the listing does not show them.
    int outputs = 0;
    /// With the roles that Keras gives them. Empty in a summary.
    std::vector<FrameworkTensor> tensors;
};

/// Values that a listing counts although they are no part of the model.
struct ListedExtra {
    enum class Kind { Bookkeeping, OptimizerState, WeightAverage, StepCounter };

    Kind kind = Kind::Bookkeeping;
    std::string name;
    std::int64_t values = 0;
};

struct Listing {
    /// "Keras summary"
    std::string format;
    Convention convention = Convention::Keras;
    std::vector<ListedLayer> layers;
    std::vector<ListedExtra> extras;
    /// 0 for a summary, which does not show them.
    std::int64_t tensors = 0;

    /// With the extras, as the listing's own total has them.
    std::int64_t total() const;
};

/// Reads what Keras 2 or 3, torchinfo, torchsummary, TensorFlow 1 or TensorLayer prints, among any other lines.
/// Throws InputError if it is none of those, has a line that cannot be read, or does not add up to its own total.
Listing readListing(std::string_view text);

/// The model is A and the listing B, both counted in the listing's convention. Throws InputError if the plan has a
/// problem.
Diff diff(const Plan& plan, const Listing& listing);

} // namespace strata

#pragma once

#include "diff/Convention.h"

#include <string_view>

namespace strata {

/// A layer of model A beside its partner in model B, or a run of layers that one reason covers.
struct DiffRow {
    enum class Change { Same, Changed, Added, Removed, Moved, Renamed, NotWeights };

    struct Side {
        /// With a range for folded copies: "stage1.[0-16].unit.1". Empty where the model has no such layer.
        std::string path;
        LayerAddress address;
        /// Of all copies.
        std::int64_t parameters = 0;
        /// Of its first tensor, as the convention lays it out. Empty for a row of several layers.
        Shape shape;
        /// How one copy's count comes about: "5·5·32·64 + 64 = 51,264". Empty for a row of several layers.
        std::string arithmetic;
    };

    Change change = Change::Same;
    Side a;
    Side b;
    /// How many equal rows are folded into this one.
    std::int64_t copies = 1;
    /// Follows "because" where the difference is not 0. Empty for Change::Same.
    std::string reason;

    std::int64_t difference() const { return b.parameters - a.parameters; }
    const std::string& path() const { return b.path.empty() ? a.path : b.path; }
    /// "dense: +802,816, because its input grew from 3,136 to 6,272 (conv_1: 64 → 128 filters)"
    std::string sentence() const;
};

/// "added", "not_weights"
std::string_view nameOf(DiffRow::Change change);

struct Diff {
    std::int64_t totalA = 0;
    std::int64_t totalB = 0;
    /// Every layer of both, in order. Each side adds up to its total.
    std::vector<DiffRow> rows;
    /// The whole in a sentence or two.
    std::string summary;

    std::int64_t difference() const { return totalB - totalA; }
};

/// Throws InputError if a plan has a problem.
Diff diff(const Plan& a, const Plan& b, Convention convention = Convention::Keras);

} // namespace strata

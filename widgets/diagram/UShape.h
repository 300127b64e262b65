#pragma once

#include "graph/Plan.h"

#include <QString>

#include <optional>
#include <vector>

namespace strata {

/// A network that lowers its resolution and raises it again, with skips from the one arm to the other.
struct UShape {
    /// The output of a layer that learns or resizes, after the layers that follow it and do neither.
    struct FeatureMap {
        /// It counts the steps down from the input's resolution.
        int level = 0;
        Shape shape;
        /// This says what makes it from the map before: "conv 3×3, batch_norm, relu".
        QString step;
        /// This is the name of the outermost layer or container that makes it.
        QString name;
    };

    /// It joins two maps of one level, by their indexes.
    struct Skip {
        int source = 0;
        int reader = 0;
        QString mode;
        /// This is the shape that arrives.
        Shape shape;
        /// If layers lie on the way, this is the name of the last.
        QString via;
    };

    /// These follow the longest way from the input to the output.
    std::vector<FeatureMap> maps;
    std::vector<Skip> skips;
};

/// Gives nothing for a network with a problem, of another form, or with so much beside the U that it would mislead.
std::optional<UShape> findUShape(const Plan& plan);

} // namespace strata

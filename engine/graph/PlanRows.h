#pragma once

#include "graph/Plan.h"
#include "layers/Catalogue.h"

namespace strata {

/// A Plan as two tables to read. Copies of a repeated block that are alike appear once.
struct PlanRows {
    struct LayerRow {
        /// How many containers, copies and branches it lies in.
        int depth = 0;
        std::string name;
        std::string type;
        std::string settings;
        std::string output;
        /// Both are empty where they are 0.
        std::string parameters;
        std::string macs;
        /// None for the input, and for the heading of a copy or a branch.
        std::optional<LayerFamily> family;
    };

    struct TensorRow {
        /// With a range for folded copies: "stage1.[0-16].unit.0.conv.weight".
        std::string name;
        std::string shape;
        /// "17 × 1,024"
        std::string values;
        std::string kind;
    };

    std::vector<LayerRow> layers;
    std::vector<TensorRow> tensors;
};

PlanRows rowsOf(const Plan& plan);

} // namespace strata

#pragma once

#include "core/Random.h"
#include "support/Support.h"

#include <fmt/core.h>

namespace strata::test {

/// Writes a table of 100 points, "left" or "right" of an axis, and an experiment that learns them in an instant.
/// 80 of them train, in 5 steps an epoch, for 4 epochs. Returns the experiment's file.
inline std::filesystem::path writePointsExperiment(const Scratch& scratch)
{
    std::string table = "x,y,label\n";
    Random random(1, Purpose::Synthesis);
    for (int row = 0; row < 100; ++row) {
        const double x = random.uniform(0.5, 2) * (row % 2 == 0 ? -1 : 1);
        table += fmt::format("{:.4f},{:.4f},{}\n", x, random.normal(), x < 0 ? "left" : "right");
    }
    scratch.write("points.csv", table);
    return scratch.write("points.json", R"({
  "format": 1,
  "name": "Points",
  "model": {"input": [2], "layers": [
    {"type": "dense", "name": "hidden", "units": 8},
    {"type": "batch_norm"},
    {"type": "relu"},
    {"type": "dense", "name": "scores", "units": 2}
  ]},
  "data": {"train": "points.csv", "validation": 0.2},
  "training": {"learning_rate": 0.05, "batch_size": 16, "epochs": 4}
})");
}

} // namespace strata::test

#pragma once

#include "diagnostics/Diagnosis.h"
#include "diagnostics/Snapshot.h"
#include "graph/Plan.h"

/// What the figures of the layers give away.
namespace strata {

/// From this share of dead units on, a layer deserves a finding.
constexpr double deadlyShare = 0.9;

struct DeadLayer {
    std::string path;
    std::int64_t dead = 0;
    std::int64_t units = 0;
};

/// `layers` were measured on so many samples.
std::optional<Diagnosis> deadUnits(std::vector<DeadLayer> layers, std::int64_t samples);

/// Of the layers with a matrix or a kernel. One whose update keeps up, as under Adam, is left alone.
std::optional<Diagnosis> vanishingGradients(const Snapshot& snapshot, const Plan& plan);

} // namespace strata

#pragma once

#include "core/Progress.h"
#include "data/sources/Finding.h"
#include "experiment/Experiment.h"

namespace strata {

/// "error", "warning" or "note"
std::string_view severityName(Severity severity);

struct CheckReport {
    /// The gravest first.
    std::vector<Finding> findings;
    /// Empty where the labels are texts or numbers.
    std::vector<std::string> classes;

    bool hasErrors() const;
};

/// Reads the model and every sample, or some of a huge source. Bad input is a finding, never an exception.
CheckReport checkExperiment(const Experiment& experiment, const Progress& progress = {});

} // namespace strata

#pragma once

#include "data/Progress.h"
#include "model/Experiment.h"

namespace strata {

enum class Severity { Error, Warning, Note };

/// "error", "warning" or "note"
std::string_view severityName(Severity severity);

struct Finding {
    Severity severity = Severity::Note;
    /// Plain text that names its files or rows, one a line after the first line.
    std::string message;
};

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

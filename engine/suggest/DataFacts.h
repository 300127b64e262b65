#pragma once

#include "data/Dataset.h"
#include "data/Survey.h"

namespace strata {

/// What a suggestion goes by.
struct DataFacts {
    Survey survey;
    /// It has no model. Its data spells out what the survey found, and holds out a share that suits its size.
    Experiment experiment;
    /// Its outputs allow for the labels of every split.
    Task task;
    std::int64_t trained = 0;
    std::int64_t validated = 0;
    /// Whether its values are pixels of 8 bits.
    bool holdsBytes = false;
    /// Of scans with masks: their median spacing, if they know it, and nearly all of the values that the masks outline.
    std::vector<double> spacing;
    std::optional<std::array<double, 2>> foreground;

    int axes() const { return static_cast<int>(task.input.size()) - 1; }
    bool predictsQuantities() const { return task.type->traits.predictsQuantities; }
    /// One sentence on what the data is, and what is to be learnt from it.
    std::string describe() const;
};

/// Only the experiment's data and folder count. Throws InputError.
DataFacts factsOf(const Experiment& experiment, const Progress& progress);

} // namespace strata

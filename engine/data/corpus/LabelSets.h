#pragma once

#include "data/sources/Part.h"

/// Several labels in one text, as in "rust scab" or "overheat;leak". Among such texts, a blank is no label at all.
namespace strata::data {

struct LabelSets {
    char separator = ' ';
    /// Every label that the texts name, sorted, or else those that were given.
    std::vector<std::string> classes;
};

/// None if each of `texts` is one class, as "golden retriever" is. `classes` may be empty, and `outputs` 0, where they
/// are not known.
std::optional<LabelSets> findLabelSets(const std::vector<std::string>& texts, const std::vector<std::string>& classes,
                                       std::int64_t outputs);

/// Adds `outputs` targets of 0 or 1 for each text. They are NaN for a gap, or if it names a label that `sets` lacks.
Labels withTargets(Labels labels, const LabelSets& sets, std::int64_t outputs);

} // namespace strata::data

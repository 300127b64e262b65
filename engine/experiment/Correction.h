#pragma once

#include <optional>
#include <string>
#include <vector>

namespace strata {

/// What the user has changed about one sample, whose own files stay as they are.
struct Correction {
    /// Its name at the time. That is for people: it is found by its id, wherever it has moved.
    std::string sample;
    /// Hashes of what it holds, in hexadecimal.
    std::string id;
    /// The label that the data gives it. Once that changes, the correction no longer applies.
    std::string was;

    std::optional<std::string> label;
    /// The path of a mask that stands in for its own.
    std::string mask;
    bool isExcluded = false;
    /// It is no sample of the data, but a file to train on as well. `sample` is then its path, and it has no id.
    bool isAdded = false;

    bool concerns(const Correction& other) const
    {
        return isAdded == other.isAdded && (isAdded ? sample == other.sample : id == other.id && was == other.was);
    }

    bool operator==(const Correction&) const = default;
};

using Corrections = std::vector<Correction>;

/// It replaces an earlier one of the same sample, and one that changes nothing only removes that.
inline void correct(Corrections& corrections, Correction correction)
{
    std::erase_if(corrections, [&](const Correction& other) { return other.concerns(correction); });
    if (correction.label == correction.was)
        correction.label.reset();
    if (correction.isExcluded ? !correction.isAdded : correction.label || !correction.mask.empty())
        corrections.push_back(std::move(correction));
}

} // namespace strata

#pragma once

#include <filesystem>
#include <string>

namespace strata {

/// What the user has written on a run. It lies in a file of its own, so it can change while the run trains, and the
/// folder keeps its name, by which other files know it.
struct RunLabel {
    /// Empty for the folder's own.
    std::string name;
    std::string note;

    bool operator==(const RunLabel&) const = default;
};

constexpr const char* runLabelFile = "label.json";

/// Empty for a run that has none. Throws InputError if it is damaged, or from a newer Strata.
RunLabel readRunLabel(const std::filesystem::path& run);
/// Throws std::system_error.
void writeRunLabel(const std::filesystem::path& run, const RunLabel& label);

} // namespace strata

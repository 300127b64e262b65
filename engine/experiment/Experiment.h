#pragma once

#include "experiment/Data.h"
#include "experiment/Training.h"
#include "graph/Model.h"

#include <filesystem>
#include <string>
#include <vector>

namespace strata {

/// A plain value: an edit makes a new one, and a run gets its own copy.
struct Experiment {
    std::string name;
    /// A line on what it is for.
    std::string description;
    Model model;
    Data data;
    Training training;
    /// Relative paths start here. Not saved: it is where the file lies.
    std::filesystem::path folder;

    /// The absolute form of one of its paths.
    std::filesystem::path resolve(const std::string& path) const;

    bool operator==(const Experiment&) const = default;
};

/// The same experiment for a file in another folder: relative paths are rewritten to name the same files.
Experiment relocated(Experiment experiment, const std::filesystem::path& folder);
Experiment withAbsolutePaths(Experiment experiment);

/// What to call the data at a path: its own name, or its folder's if that says nothing, as "labels.csv" does.
std::string nameOfDataAt(const std::filesystem::path& path);

/// Each of `overrides` is "dotted.key=VALUE". Throws InputError with the file, the place in it and the cause.
Experiment loadExperiment(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
/// `file` is where the text counts as lying, for paths and messages.
Experiment parseExperiment(std::string_view text, const std::filesystem::path& file,
                           const std::vector<std::string>& overrides = {});

/// One layer a line. Paths are written as they stand.
std::string formatExperiment(const Experiment& experiment, Defaults defaults = Defaults::LeftOut);

/// Writes the same, but with any corrections in NAME.corrections.json. Throws std::system_error.
void saveExperiment(const Experiment& experiment, const std::filesystem::path& file);

/// Layers on their own, as the clipboard holds them: a JSON list.
Layers parseLayers(std::string_view text);
std::string formatLayers(const Layers& layers);

} // namespace strata

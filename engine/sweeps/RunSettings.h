#pragma once

#include "experiment/Experiment.h"

#include <map>
#include <span>

/// What tells runs apart.
namespace strata {

/// All that decides an experiment's results, flat, and worked out once so that thousands can be compared.
struct RunSettings {
    explicit RunSettings(const Experiment& experiment);

    /// By dotted key, defaults included, each as --set takes it. Layers go by their names.
    std::map<std::string, std::string> values;
    /// These are the formulas from which some of the layers' values follow, by the same keys.
    std::map<std::string, std::string> formulas;
    /// Equal for models with the same layers under the same names, whatever their settings.
    std::uint64_t outline = 0;
    /// Equal for experiments that differ at most in seed and fold.
    std::uint64_t kin = 0;
    /// Tells such experiments apart.
    std::pair<std::uint64_t, std::int64_t> seedAndFold;
    std::int64_t macs = 0;
};

/// Stands in RunSettings::values for the outline, in words.
constexpr const char* outlineKey = "model";

bool isRepeatKey(const std::string& key);

/// Leaves out what only follows from another difference: the layer settings of unlike models, those that a named
/// value sets, the momentum that another optimizer lacks, and the data's mean under another split.
std::vector<std::string> differingKeys(std::span<const RunSettings* const> runs);

/// Indices of runs, in groups that differ only in seed or fold. A second run with the same seed and fold is no new
/// sample of the result, so it goes into another group.
std::vector<std::vector<std::size_t>> groupRepeats(std::span<const RunSettings* const> runs);

/// For a heading: "dense.units" for "model.layers.dense.units", and "width" for "model.values.width".
std::string shortKey(std::string key);

} // namespace strata

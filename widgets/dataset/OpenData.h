#pragma once

#include "data/Dataset.h"
#include "data/Survey.h"

#include <QString>

#include <array>
#include <optional>

namespace strata {

/// As much as could be learnt of an experiment's data.
struct OpenData {
    /// Of the training source.
    std::optional<Survey> survey;
    /// Opened for the model or, if that cannot take the data, for the one that the survey suggests.
    std::optional<Dataset> dataset;
    /// By split, and then by class.
    std::array<std::vector<std::int64_t>, allSplits.size()> classCounts;
    /// Why there is no dataset, or why it could not be opened for the model.
    QString error;
};

/// Slow, and less so given an earlier `survey` of the same source. Bad input ends up in OpenData::error.
OpenData openData(const Experiment& experiment, const std::optional<Survey>& survey, const Progress& progress);

/// All that openData() depends on: while this stays equal, its result stands.
struct DataRequest {
    DataRequest(const Experiment& experiment, const Plan& plan);

    /// Without the augmentations.
    Data data;
    std::filesystem::path folder;
    Task task;
    std::uint64_t seed = 0;

    bool operator==(const DataRequest&) const = default;
};

/// What still holds for other data: none of the splits, columns and classes that belonged to the old.
Data withoutSources(const Experiment& experiment);
/// The experiment on other training data.
Experiment withTrainingData(Experiment experiment, const std::vector<std::filesystem::path>& paths);

} // namespace strata

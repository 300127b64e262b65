#pragma once

#include "core/Progress.h"
#include "data/ColumnRoles.h"
#include "data/sources/Task.h"
#include "experiment/Data.h"

#include <filesystem>

namespace strata {

/// What a source holds, whatever the model.
struct Survey {
    /// A choice of the source's "format", or "synthetic".
    std::string format;
    /// Over all of its own splits.
    std::int64_t samples = 0;
    /// The splits that it has of its own. Empty for a source that is all one.
    std::vector<Split> splits;
    /// Channels last. Where sizes vary, the median of some samples.
    Shape shape;
    bool sizesVary = false;
    /// Whether the samples are measurements, such as a CT's or an MR's, and the lowest value in some of them.
    bool areScans = false;
    float lowest = 0;

    LabelKind labels = LabelKind::Classes;
    /// Sorted as a Dataset would. Where a sample may have several, the loss is binary.
    std::vector<std::string> classes;
    /// Of masks: a value that seems to mark unlabelled pixels, and so is not among the classes.
    std::optional<MaskValue> ignored;
    /// Of a manifest, a table or an index: what `group`, `folds` and filters can name.
    std::vector<std::string> columns;
    /// Of a table of features or a time series.
    std::vector<TableColumn> table;
    /// The source's options, with all that its reader had to find out.
    Settings options{sourceSchema()};

    /// The input, output and loss of a model that suits it. For texts, the output is {steps, characters + 1},
    /// where the steps are only a suggestion.
    Task task;
    /// The `fit` that goes with that input.
    std::string fit;
};

/// Looks at a source, such as a dropped path. Relative paths start at `folder`. Throws InputError.
Survey surveySource(const Source& source, const std::filesystem::path& folder, const Progress& progress = {});
/// The same for the training source, whose columns the rest of the section may put to other uses.
/// With `expectsMasks`, it is read for a model that labels every pixel.
Survey surveyTrainingData(const Data& data, const std::filesystem::path& folder, const Progress& progress = {},
                          bool expectsMasks = false);
/// The same where no model has been chosen, so that the data alone says whether it has masks or is a time series.
Survey surveyAnyData(const Data& data, const std::filesystem::path& folder, const Progress& progress = {});

/// The surveyed task with outputs to spare, as the other splits may bring labels that the survey did not see.
Task roomyTaskOf(const Survey& survey);

} // namespace strata

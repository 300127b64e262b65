#pragma once

#include "core/MaskValue.h"
#include "experiment/Correction.h"
#include "experiment/Feature.h"
#include "settings/Settings.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace strata {

/// What a source takes beside `path`: the options of every format, of which data::sourceFormats() gives each its own.
const Schema& sourceSchema();
/// fit, white, orientation, spacing, direction, group, balance, and what masks and patches take.
const Schema& dataSchema();
/// auto, unit, standardize, per_image, none, mean_std and window.
const std::vector<Schema>& scaleCatalogue();
/// auto, standardize, none and mean_std.
const std::vector<Schema>& targetScaleCatalogue();
/// shift, flip, quarter_turn, rotate, resized_crop, elastic, brightness, contrast, saturation, hue, gamma and noise.
const std::vector<Schema>& augmentationCatalogue();
/// count, index and column.
const Schema& foldsSchema();
/// name, split and where.
const Schema& watchSchema();

/// Where one split's samples come from.
struct Source {
    /// Read one after the other, with the same options. Synthetic data has none.
    std::vector<std::string> paths;
    Settings options{sourceSchema()};

    bool isSynthetic() const { return options.has("synthetic"); }
    bool isGiven() const { return !paths.empty() || isSynthetic(); }

    bool operator==(const Source&) const = default;
};

/// The `data` section of an experiment. The default is no data.
struct Data {
    Source train;
    Source validation;
    Source test;
    /// The share of `train` that validates, in place of a source. With neither, the validation split is the
    /// training source's own, or else defaultValidationShare.
    std::optional<double> validationShare;

    Settings settings{dataSchema()};
    Settings scale{scaleCatalogue().front()};
    /// Counts only under mse.
    Settings targetScale{targetScaleCatalogue().front()};
    /// The `white` of the run that the starting weights come from, for the choice of this one's. It is not saved.
    std::optional<double> startingWhite;
    std::vector<Settings> augment;
    std::optional<Settings> folds;
    /// Named parts of a split, which a run scores beside validation.
    std::vector<Settings> watch;

    /// A file of its own holds them, or in a run the experiment itself.
    Corrections corrections;

    /// The label order. Empty leaves it to the data.
    std::vector<std::string> classes;
    /// What each class is in the masks. Empty leaves it to them.
    std::vector<MaskValue> maskValues;
    /// The colours that the masks' palette gives those values, for predicted masks to look the same. May be empty.
    std::vector<MaskValue> maskColours;
    /// For ctc, in UTF-8: class 0 is the blank, and these code points follow. Empty leaves it to the data.
    std::string alphabet;
    /// Whether a line that is wider than the input is squeezed even to be read, as the model takes no other width.
    bool squeezesLines = false;
    /// How a table's columns are encoded. Empty leaves it to the training split.
    std::vector<Feature> features;

    /// Whether files are read, and splits dealt, as they were for the runs of format 1. See experiment/Migration.h.
    bool hasFormat1Conventions = false;

    bool takesPatches() const { return settings.text("fit") == "patches"; }
    int channelFiles() const
    {
        return settings.has("channel_files") ? static_cast<int>(settings.integer("channel_files")) : 1;
    }
    /// In how many ways training can show one sample. None if every draw is new.
    std::optional<int> views() const;
    /// The mask value that counts in no loss or score.
    std::optional<MaskValue> ignoredValue() const;
    /// The class that has that value for its own, and so never occurs.
    std::optional<int> ignoredClass() const;

    bool operator==(const Data&) const = default;
};

constexpr double defaultValidationShare = 0.1;

/// The values of `group` that name no column. A file has false for the first.
constexpr const char* noGroups = "false";
constexpr const char* groupBySubfolders = "subfolders";

/// Visits every path, so that it can be rewritten.
void forEachPath(Data& data, const std::function<void(std::string&)>& visit);

/// Settings that are each in range, but cannot work as they stand.
struct DataProblem {
    /// The place within `data`: "augment[2].range", "folds.index".
    std::string setting;
    std::string message;
};

std::vector<DataProblem> dataProblems(const Data& data);

} // namespace strata

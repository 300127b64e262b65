#pragma once

#include "core/Batch.h"
#include "data/transforms/MaskCase.h"
#include "experiment/Data.h"

#include <filesystem>

namespace strata {

/// A cell that tells a row of a table or a manifest from the others.
struct RowId {
    std::string column;
    std::string text;
};

/// Where a sample to predict comes from.
struct InputOrigin {
    /// As onBatch has it.
    std::string name;
    std::filesystem::path file;
    /// Its path within the folder that was given, or else its name; without an ending, and with its number in an array.
    std::string stem;
    /// Whether it is only one row or item of that file.
    bool isItem = false;
    /// Of a DICOM series in a folder that was given.
    std::vector<std::filesystem::path> slices;
};

/// Any thread may keep and call it. See ReadOptions for `enoughSide`. Throws InputError.
using SampleReader = std::function<data::Sample(int enoughSide)>;

/// What readInputs() tells its caller.
struct InputHandlers {
    /// `names` has one for each sample: its path as it was given or listed, then "[3]" for a row of an array or a
    /// table.
    std::function<void(const std::vector<std::string>& names, const Batch& batch)> onBatch;
    /// The message names the input. The others are still read.
    std::function<void(const std::string& message)> onUnreadable;
    /// Called before each onBatch, with the ids of each of its samples. May be empty.
    std::function<void(const std::vector<std::vector<RowId>>& ids)> onIds;
    /// Of what had to be guessed or filled in. May be empty.
    std::function<void(const std::string& message)> onWarning;
    /// If it is given, it gets each sample whole, in place of onBatch and onIds.
    std::function<void(const InputOrigin& origin, data::MaskCase sample)> onCase;
    /// If it is given, it gets each sample in place of all those, unread.
    std::function<void(const InputOrigin& origin, SampleReader read)> onListed;
};

/// Reads samples to predict, in order, and prepares them as in training: images, scans, arrays of one sample or
/// many, manifests, tables, and folders at any depth. `resolved` is a Dataset's; none of its paths is opened.
/// A text line that is wider than `input` comes in a batch of its own, at its natural width.
void readInputs(const std::vector<std::filesystem::path>& paths, const Data& resolved, const Shape& input,
                int batchSize, const InputHandlers& handlers);

/// Prepares one listed sample in the same way. Throws InputError.
Batch readInput(const InputOrigin& origin, const SampleReader& read, const Data& resolved, const Shape& input);

/// The text that class numbers from 1 spell in `data.alphabet`. A spare output gives U+FFFD.
std::string spell(const Data& resolved, const std::vector<int>& characters);

} // namespace strata

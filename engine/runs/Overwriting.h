#pragma once

#include "experiment/Experiment.h"

#include <filesystem>

/// What a file that the user has named may not be written over. Paths count as what they lead to, through links and
/// "..". Each throws InputError.
namespace strata {

/// A run's own files and its checkpoints are written by that run alone. Other files may be put beside them.
void requireNoFileOfARun(const std::filesystem::path& file);

/// `input` is a file, or a folder that stands for all in it.
void requireNotInput(const std::filesystem::path& file, const std::filesystem::path& input);

/// Neither the experiment's data, nor its starting weights, nor a file of any run.
void requireNoInputOf(const std::filesystem::path& file, const Experiment& experiment);

/// For a new experiment. With `force` it may replace another, but still no other kind of file.
void requireRoomForExperiment(const std::filesystem::path& file, bool force);

} // namespace strata

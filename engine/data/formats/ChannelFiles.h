#pragma once

#include "data/formats/SampleFile.h"

#include <optional>

/// nnU-Net keeps each channel of a sample in a file of its own: liver_7_0000.nii.gz, liver_7_0001.nii.gz.
namespace strata::data {

/// The number in which such a name ends.
std::optional<int> channelOfFile(const std::filesystem::path& path);

/// Reads the sample whose channels lie in so many `files`, of which this is the first. Throws InputError, naming a
/// file.
Sample readChannelFiles(const std::filesystem::path& first, int files, const ReadOptions& options);

} // namespace strata::data

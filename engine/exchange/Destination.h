#pragma once

#include "exchange/Safetensors.h"

#include <filesystem>

/// Where an import or an export is written.
namespace strata {

/// For a file that the user has named, so that a slip is told before any work is done. Throws InputError.
void requireWritable(const std::filesystem::path& file);

/// A name for the weights that go with `file`: its own with the ending .safetensors, or that with a number where a
/// file with other contents has it. The user has not named this file, and experiments may start from what is there.
std::filesystem::path weightsBeside(const std::filesystem::path& file, const Tensors& weights,
                                    const Metadata& metadata = {});

} // namespace strata

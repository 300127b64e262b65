#pragma once

#include "data/formats/Array.h"

namespace strata::data {

/// Whether a file that starts so is in the format of MNIST.
bool isIdx(std::string_view head);

/// The file may be gzip.
Array openIdx(const std::filesystem::path& file, const Progress& progress);

} // namespace strata::data

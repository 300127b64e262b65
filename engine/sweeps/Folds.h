#pragma once

#include "sweeps/Sweep.h"

/// Finds the runs that make one cross-validation. Each function gives them by their folds' order, or none unless every
/// fold has finished.
namespace strata {

/// Those of the variant that validated best, with its first seed. The sweep's runs lie in `parent`.
std::vector<std::filesystem::path> foldsOfBestVariant(const Sweep& sweep, const std::filesystem::path& parent);

/// The run itself, and the runs beside it that differ from it only in their fold.
std::vector<std::filesystem::path> foldsBeside(const std::filesystem::path& run);

} // namespace strata

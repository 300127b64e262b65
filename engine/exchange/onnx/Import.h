#pragma once

#include "exchange/ImportedModel.h"

namespace strata {

/// Reads nothing outside the file's folder. Throws InputError, which names the node and operator that it cannot take.
ImportedModel readOnnx(const std::filesystem::path& model);

/// Reads the model, and writes it with writeImport().
std::vector<std::string> importOnnx(const std::filesystem::path& model, const std::filesystem::path& file,
                                    const std::vector<std::string>& overrides = {});

} // namespace strata

#pragma once

#include "core/Tensors.h"
#include "experiment/Experiment.h"

namespace strata {

struct ImportedModel {
    /// It names no data and no other file.
    Experiment experiment;
    /// One for each tensor of the model.
    Tensors weights;
    /// Whole sentences on what was dropped or assumed.
    std::vector<std::string> notes;
};

/// Reads nothing outside the file's folder. Throws InputError, which names the node and operator that it cannot take.
ImportedModel readOnnx(const std::filesystem::path& model);

/// Writes the experiment to `file`, and beside it the weights that its training.init names, under a name that no other
/// weights have. Returns the notes, of which the first says what was written. Throws as readOnnx() does.
std::vector<std::string> importOnnx(const std::filesystem::path& model, const std::filesystem::path& file,
                                    const std::vector<std::string>& overrides = {});

} // namespace strata

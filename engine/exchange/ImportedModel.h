#pragma once

#include "core/Tensors.h"
#include "experiment/Experiment.h"

namespace strata {

/// An imported experiment trains for so many, unless the model brings a limit of its own.
constexpr std::int64_t startingEpochs = 10;

struct ImportedModel {
    /// It names no data and no other file.
    Experiment experiment;
    /// One for each tensor of the model.
    Tensors weights;
    /// Whole sentences on what was dropped or assumed.
    std::vector<std::string> notes;
    /// That of an ONNX file.
    std::map<std::string, std::string> metadata;
};

/// Throws InputError unless `file` can be the experiment that is made of `model`.
void requireImportTarget(const std::filesystem::path& model, const std::filesystem::path& file);

/// Writes the experiment to `file`, and beside it the weights that its training.init names, under a name that no other
/// weights have. Returns the notes, of which the first says what was written.
std::vector<std::string> writeImport(ImportedModel imported, const std::filesystem::path& file,
                                     const std::vector<std::string>& overrides = {});

/// Gives what those of the overrides that set model.input make of `input`.
Shape overriddenInput(const Shape& input, std::vector<std::string> overrides);

} // namespace strata

#pragma once

#include "runs/store/RunFolder.h"
#include "runs/store/TrainedModel.h"
#include "runs/store/Weights.h"

namespace strata {

/// Writes a checkpoint, "best", "last" or a step, in the format that the file's ending names: .onnx, .safetensors, or
/// .py for a PyTorch module with its weights beside it. Returns a sentence that says what was
/// written. Throws InputError.
std::string exportRun(const RunFolder& run, const std::filesystem::path& file, const std::string& checkpoint = "best",
                      WeightKind kind = WeightKind::Raw, const std::vector<std::string>& overrides = {});

/// Whether exportRun() wrote this ONNX model. Throws InputError.
bool isOwnOnnx(const std::filesystem::path& file);

/// Takes an .onnx or .safetensors file that exportRun() wrote, and needs nothing else. Throws InputError.
TrainedModel loadExport(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

} // namespace strata

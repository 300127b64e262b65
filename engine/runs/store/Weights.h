#pragma once

#include "core/Tensors.h"
#include "runs/store/Checkpoint.h"

#include <filesystem>

namespace strata {

enum class WeightKind { Raw, Average };

/// The model's own tensors under their own names, without the optimizer's. Throws InputError if the checkpoint is
/// damaged, or has no average when that is asked for.
Tensors loadWeights(const Checkpoint& checkpoint, WeightKind kind);

/// What `training.init` names: a safetensors file, or a run, which gives its best checkpoint. Throws InputError.
Tensors loadStartingWeights(const std::filesystem::path& source);

/// Their names and shapes, for matchWeights(). Reads only headers, so it is quick whatever their size.
std::map<std::string, Shape> startingWeightShapes(const std::filesystem::path& source);

/// False if any value is NaN or infinite.
bool isFinite(std::span<const float> values);

} // namespace strata

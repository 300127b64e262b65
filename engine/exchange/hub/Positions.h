#pragma once

#include "core/Tensors.h"

namespace strata::hub {

/// These are PyTorch's two bicubic interpolations. Transformers resamples positions with the first, and timm with the
/// second, whose kernel differs even when it enlarges.
enum class Bicubic { Plain, Antialiased };

/// Takes a grid [height, width, channels] to another {height, width}, with the centres of its cells aligned.
Tensor resampled(const Tensor& grid, const Shape& size, Bicubic method);

} // namespace strata::hub

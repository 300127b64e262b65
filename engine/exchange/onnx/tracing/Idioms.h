#pragma once

#include "exchange/onnx/tracing/Steps.h"

/// Arithmetic on steps, which recognises the activations and norms that exporters write in parts.
namespace strata::onnx {

/// A value that is another step's, times a factor, plus an offset.
struct Affine {
    int step = 0;
    double factor = 1;
    double offset = 0;
};

/// Looks through a "rescale" layer.
Affine peeled(Steps& steps, int step);
/// Whether two numbers are equal but for the rounding of single precision.
bool isNear(double one, double other);

int rescaled(Steps& steps, int step, double factor, double offset = 0);
int raised(Steps& steps, int step, double exponent);
/// The two have one shape.
int multiplied(Steps& steps, int one, int other);

/// Adds a "layer_norm" or "group_norm" that neither scales nor shifts yet.
int addPlainNorm(Steps& steps, int step, Settings settings, double epsilon);

} // namespace strata::onnx

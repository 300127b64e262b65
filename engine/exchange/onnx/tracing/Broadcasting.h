#pragma once

#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/tracing/Steps.h"

/// Layers merge only outputs of one shape. These lay one value out as another is, and repeat it where ONNX would
/// broadcast. Each throws InputError with the cause.
namespace strata::onnx {

/// How a value is to be stored, and seen by the file.
struct Layout {
    View view;
    Shape shape;
};

/// Gives a step that holds the flow in that layout, repeated along the axes where its own size is 1.
int conformed(Steps& steps, Flow x, const Layout& layout);
/// Does so for one sample's share of a constant. Its layer reads `beside`, so that it stays near that in the stack.
int conformed(Steps& steps, const Array& constant, const Layout& layout, int beside);
/// A constant's values, in the order in which a step with that view stores its own.
std::vector<float> valuesAsStored(const Array& constant, const View& view);

Flow constantFlow(Steps& steps, const Array& constant, int beside);
/// Whether a constant is a mask or a table, which training must leave alone.
bool isFixed(const Array& constant);

/// Repeats the axes of size 1, to give a sample these sizes.
Flow expanded(Steps& steps, const Flow& x, const Dims& sample);
/// The flow that expanded() made this one from, or else the flow itself.
Flow beforeExpanding(Steps& steps, const Flow& x);

/// One sample's share of a constant that meets the flow, with as many axes as the flow, which has no fewer.
Array sampleOf(Array constant, const Flow& x);
/// Where the samples lie in what is made of two flows with equally many axes.
BatchPlace commonBatch(const Flow& one, const Flow& other);

} // namespace strata::onnx

#pragma once

#include "exchange/onnx/tracing/Steps.h"

/// Brings a flow into the layout that a layer needs, with as few layers as will do, and mostly with none. Each throws
/// InputError with the cause.
namespace strata::onnx {

Flow reshaped(Steps& steps, Flow x, const Dims& dims);
Flow transposed(const Flow& x, const Dims& order);
/// Puts axes of size 1 in front, as broadcasting does.
Flow withRank(Flow x, std::size_t rank);

/// An operator that works along the batch's axis would mix samples.
void requireWithinSample(const Flow& x, std::size_t axis);

/// The step whose values `step` gives in the same order, before any layers that only reshape.
int beforeReshaping(Steps& steps, int step);
/// Gives a step that has the values of `step` in the same order, and that shape.
int withShape(Steps& steps, int step, const Shape& shape);
/// Gives a step that has them in `order`.
int reordered(Steps& steps, int step, const Axis& order, const Shape& shape);
/// Gives the same value, from a step whose axes are `axes`. They are made of the runs of the flow's view.
Flow storedAs(Steps& steps, Flow x, const View& axes);

/// Gives the same value, with `axis` as the channels of its step.
Flow channelled(Steps& steps, const Flow& x, std::size_t axis);
/// Does so for a layer whose weights can follow the channels in any order.
Flow channelledInAnyOrder(Steps& steps, const Flow& x, std::size_t axis);

/// A flow, and which axis of its step one of its own axes is.
struct Isolated {
    Flow x;
    int stored = 0;
    std::int64_t stride = 1;
};

/// Gives the same value, with `axis` as one whole axis of its step.
Isolated isolated(Steps& steps, const Flow& x, std::size_t axis);

} // namespace strata::onnx

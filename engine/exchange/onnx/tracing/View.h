#pragma once

#include "core/Shape.h"
#include "exchange/onnx/file/Graph.h"

#include <optional>

/// ONNX graphs reshape and transpose freely, while a layer's output always has its channels last. So an ONNX value is
/// followed as a strided view of a layer's output: reshapes and transposes only change the view, and an operator that
/// computes asks whether the view has the axes that its layer works on.
namespace strata::onnx {

/// `size` positions that lie `stride` values apart in a batch of the layer's outputs.
struct Run {
    std::int64_t size = 1;
    std::int64_t stride = 1;

    bool operator==(const Run&) const = default;
};

/// One ONNX axis, slowest run first. No run has size 1 or continues its neighbour, so equal axes compare equal.
using Axis = std::vector<Run>;
using View = std::vector<Axis>;

Axis plainAxis(std::int64_t size, std::int64_t stride = 1);
std::int64_t sizeOf(const Axis& axis);
Dims dimsOf(const View& view);

View channelsLast(std::int64_t batch, const Shape& shape);
View channelsFirst(std::int64_t batch, const Shape& shape);

/// None if an axis would end in the middle of a run. `dims` must hold as many values as the view.
std::optional<View> reshaped(const View& view, const Dims& dims);
/// All its axes as one.
Axis joined(const View& view);

/// Whether the axis moves through channels alone.
bool isWithinChannels(const Axis& axis, int channels);
/// Whether it goes through all of them, in any order.
bool spansChannels(const Axis& axis, int channels);
/// The index along `axis`, which is within the channels, at which a channel lies.
std::int64_t indexOf(const Axis& axis, std::int64_t channel);

/// The view after a layer has turned the channels, which `axis` spans, into `after` new ones.
View withChannels(View view, std::size_t axis, int before, int after);
/// The view after a layer has left one value for each channel. None if an axis mixes positions with anything else.
std::optional<View> withoutPositions(const View& view, const Shape& shape);
/// The view after a "columns" layer. None unless its three axes are the batch, the width and all the rest.
std::optional<View> asColumns(const View& view, std::int64_t batch, const Shape& image);

} // namespace strata::onnx

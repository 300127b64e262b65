#pragma once

#include "core/Shape.h"
#include "exchange/onnx/file/Graph.h"

#include <optional>

/// ONNX graphs reshape and transpose freely, while a layer's output always has its channels last. So an ONNX value is
/// followed as a strided view of a layer's output: reshapes and transposes only change the view, and values are moved
/// only when an operator that computes needs them stored in another way.
namespace strata::onnx {

/// `size` positions that lie `stride` values apart in one sample of the layer's output.
struct Run {
    std::int64_t size = 1;
    std::int64_t stride = 1;

    std::int64_t span() const { return size * stride; }

    bool operator==(const Run&) const = default;
};

/// One ONNX axis, slowest run first. No run has size 1 or continues its neighbour, so equal axes compare equal.
using Axis = std::vector<Run>;
/// It goes through each value of a sample once.
using View = std::vector<Axis>;

/// Where the samples lie in a value of a file whose batch has a fixed size.
struct BatchPlace {
    std::int64_t samples = 1;
    std::size_t axis = 0;
    /// Along that axis, this many items of one sample come before the next sample's. Windows or heads may share it.
    std::int64_t inner = 1;

    bool operator==(const BatchPlace&) const = default;
};

/// A value of the graph that depends on the model's input.
struct Flow {
    int step = 0;
    View view;
    BatchPlace batch;

    /// Its sizes in the file, which count the batch as the view does not.
    Dims dims() const;

    bool operator==(const Flow&) const = default;
};

Shape asShape(const Dims& dims);
Dims asDims(const Shape& shape);

Axis plainAxis(std::int64_t size, std::int64_t stride = 1);
/// Row-major, as stored.
View plainView(const Dims& dims);
/// These two start with an axis for the batch.
View channelsLast(const Shape& shape);
View channelsFirst(const Shape& shape);

std::int64_t sizeOf(const Axis& axis);
Dims dimsOf(const View& view);
Dims sizesOfRuns(const Axis& runs);

/// All its axes as one.
Axis joined(const View& view);
/// All its runs as one axis, in the order in which they are stored.
Axis inStoredOrder(const View& view);
/// Parts the runs where one axis of `shape` ends and the next begins, if they divide there.
Axis parted(const Axis& runs, const Shape& shape);
/// The axes of `shape` that the view's runs make up. None if they cover a part of one.
std::optional<std::vector<int>> coveredAxes(const View& view, const Shape& shape);

/// None if an axis would end in the middle of a run. `dims` must hold as many values as the view.
std::optional<View> reshaped(const View& view, const Dims& dims);
/// The view once the values have been stored in `order`, which is made of the view's own runs.
View restored(const View& view, const Axis& order);
/// The order in which to store the values of `view` so that `wanted`, of the same sizes, is their view.
std::optional<Axis> orderFor(const View& view, const View& wanted);
/// The view after a layer has given `axis`, which is stored in one piece, the size of `run`, at that run's stride.
View resized(const View& view, std::size_t axis, Run run);

/// Whether the axis moves through channels alone.
bool isWithinChannels(const Axis& axis, int channels);
/// The index along `axis`, which is within the channels, at which a channel lies.
std::int64_t indexOf(const Axis& axis, std::int64_t channel);

} // namespace strata::onnx

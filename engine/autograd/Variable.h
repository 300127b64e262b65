#pragma once

#include "autograd/Program.h"

#include <optional>

namespace strata {

/// A tensor on a Tape: an activation, a weight or a constant. An empty one stands for an argument that is left out.
struct Variable {
    /// What a batch norm made a value from.
    struct Origin {
        Rectify rectify = Rectify::No;
        Slot table;
        Slot input;
    };

    /// It is empty where a convolution is to make the value from its origin.
    Slot value;
    /// An activation has the batch as its first axis, and the channels as its last.
    Shape shape;
    /// Where the gradient of a trained weight is added up. It is empty for every other variable.
    View accumulator;
    /// The operation that made it, or -1 if no gradient has to pass through that.
    int operation = -1;
    /// It is set for a value that is cheaper to recompute than to keep.
    std::optional<Origin> origin;

    explicit operator bool() const { return !shape.empty(); }
    bool needsGradient() const { return operation >= 0 || accumulator; }
    std::int64_t size() const { return elementCount(shape); }
    int channels() const { return shape.back(); }
    Grid grid() const { return {.positions = size() / shape.front() / channels(), .channels = channels()}; }

    Shape shapeWithChannels(int count) const
    {
        Shape result = shape;
        result.back() = count;
        return result;
    }
};

} // namespace strata

#pragma once

#include "autograd/Program.h"

#include <memory>
#include <optional>

namespace strata {

/// A tensor on a Tape: an activation, a weight or a constant. An empty one stands for an argument that is left out.
struct Variable {
    /// A value that is made again for the backward pass, at most once.
    struct Remake {
        std::function<Slot()> make;
        Slot made;
    };

    /// It is empty where a fused operation is to make the value from its origin.
    Slot value;
    /// An activation has the batch as its first axis, and the channels as its last.
    Shape shape;
    /// Where the gradient of a trained weight is added up. It is empty for every other variable.
    View accumulator;
    /// The operation that made it, or -1 if no gradient has to pass through that.
    int operation = -1;
    /// It is set for the output of a batch norm, which is cheaper to recompute than to keep.
    std::optional<FusedInputOf<Slot>> origin;
    /// It is set where a thrifty tape spends time to save memory.
    std::shared_ptr<Remake> remake;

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

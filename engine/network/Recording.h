#pragma once

#include "autograd/Tape.h"
#include "graph/Plan.h"
#include "network/Recipe.h"

#include <span>

namespace strata {

/// A Plan as a program for one share of a batch. Each instruction is labelled with the index of its node.
struct Recording {
    Program program;
    Slot input, output, outputGradient;
    /// The forward pass, the backward pass and the commit follow each other, and the first two end at these points.
    int forwardEnd = 0;
    int backwardEnd = 0;
    /// This counts how often each fusion was made.
    std::map<std::string, int> fusions;
};

/// Records a sound plan for a device, or without one for a processor in fp32. There is a variable for each of its
/// tensors. Throws std::length_error if it takes more than `mostInstructions`.
Recording record(const Plan& plan, std::span<const Variable> tensors, const Recipe& recipe, Share share,
                 const Backend* backend, int mostInstructions = std::numeric_limits<int>::max());

} // namespace strata

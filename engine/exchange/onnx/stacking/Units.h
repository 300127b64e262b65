#pragma once

#include "exchange/onnx/tracing/Steps.h"

#include <span>

namespace strata::onnx {

struct Unit;
using Units = std::vector<Unit>;

/// A step in its place in the stack, or a block of them.
struct Unit {
    /// A block has none.
    std::optional<int> step;
    /// A merge's branches, or a block's copies.
    std::vector<Units> lists;
    /// The steps that its settings of these names lead to.
    std::optional<int> from;
    std::vector<int> with;
    std::optional<int> shares;
    /// The module that PyTorch had it in. Of branches or a block, what all inside have in common.
    std::optional<ModulePath> module;
    std::string name;
};

/// Puts the steps that lead to `last` in order. A merge holds its branches where they nest, and has links otherwise.
Units nested(Steps& steps, int last);

/// Folds units that repeat into blocks, at every depth.
void foldRepeats(Steps& steps, Units& units);

/// The module that all these units lie in. None if none of them tells.
std::optional<ModulePath> moduleAround(std::span<const Unit> units);
/// The same for all the lists of a container.
std::optional<ModulePath> moduleWithin(const Unit& container);

} // namespace strata::onnx

#pragma once

#include "exchange/onnx/tracing/Call.h"

namespace strata::onnx {

/// The weight of each input cell that one output cell is made of.
using Taps = std::map<std::int64_t, double>;

/// What a Resize does along one axis.
struct Resampling {
    std::size_t axis = 0;
    std::int64_t inputs = 0;
    /// One for each output cell.
    std::vector<Taps> taps;

    /// Whether it gives the same as `other`, but for rounding.
    bool agreesWith(const Resampling& other) const;
};

/// For each axis that a Resize or an Upsample changes. Throws InputError with the cause.
std::vector<Resampling> resamplingsOf(const Call& call);

/// What a Resize with the attributes of `node` does to an axis. `scale` is about `outputs` / `inputs`.
Resampling resampling(const Node& node, std::int64_t inputs, std::int64_t outputs, double scale);

} // namespace strata::onnx

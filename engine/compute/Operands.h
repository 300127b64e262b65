#pragma once

#include "compute/Buffer.h"
#include "compute/Operations.h"

#include <optional>

/// What a fused operation does to values as it reads or writes them. An Array is a View, or a Slot while recording.
namespace strata {

/// All but `values` is optional.
template <typename Array>
struct FusedInputOf {
    Array values;
    /// The values are normalised by it.
    Array table;
    Rectify rectify = Rectify::No;
    /// These are more channels, after those of `values`, which then has a multiple of 16 and no table.
    Array beside;
    /// With a table or more channels, it has room for all that is read. See Backend::needsSpares().
    Array spare;

    /// Gives how many of all the channels are in `values`.
    std::int64_t ownChannels(std::int64_t all) const
    {
        return beside ? all * values.size / (values.size + beside.size) : all;
    }

    template <typename Convert>
    auto map(Convert convert) const -> FusedInputOf<decltype(convert(values))>
    {
        return {convert(values), convert(table), rectify, convert(beside), convert(spare)};
    }
};

/// All but `values` is optional, and applies in this order.
template <typename Array>
struct FusedOutputOf {
    Array values;
    Array bias;
    /// The values are normalised by it.
    Array table;
    /// It is added, and is not `values`.
    Array addend;
    std::optional<Activation> activation;
    /// It takes the last channels, and then nothing else here applies.
    Array beside;
    /// With `beside`, or a bias after a convolution's gradient, it has room for all that is written.
    Array spare;

    std::int64_t ownChannels(std::int64_t all) const
    {
        return beside ? all * values.size / (values.size + beside.size) : all;
    }

    template <typename Convert>
    auto map(Convert convert) const -> FusedOutputOf<decltype(convert(values))>
    {
        return {convert(values), convert(bias),   convert(table), convert(addend),
                activation,      convert(beside), convert(spare)};
    }
};

/// One convolution among several that are fused.
template <typename Array>
struct FusedStageOf {
    Array weight;
    FusedOutputOf<Array> result;

    template <typename Convert>
    auto map(Convert convert) const -> FusedStageOf<decltype(convert(weight))>
    {
        return {convert(weight), result.map(convert)};
    }
};

using FusedStage = FusedStageOf<View>;
using FusedInput = FusedInputOf<View>;
using FusedOutput = FusedOutputOf<View>;

} // namespace strata

#pragma once

#include "exchange/Safetensors.h"
#include "runs/store/RunFolder.h"

#include <QString>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace strata::test {

/// How two runs differ in the bits of their last checkpoint, in their curves or in their best step. Empty if they
/// don't.
inline QString differenceBetween(const RunFolder& one, const RunFolder& other)
{
    const SafetensorsReader first(one.checkpoint("last").file);
    const SafetensorsReader second(other.checkpoint("last").file);
    if (first.shapes() != second.shapes())
        return "the tensors' names";
    for (const auto& [name, shape] : first.shapes()) {
        const Tensor a = first.read(name);
        if (std::memcmp(a.values.data(), second.read(name).values.data(), a.values.size() * sizeof(float)) != 0)
            return name.c_str();
    }

    Curves others = other.curves();
    const auto same = [](const MetricPoint& a, const MetricPoint& b) { return a.step == b.step && a.value == b.value; };
    for (const auto& [metric, curve] : one.curves()) {
        if (!metric.starts_with("speed/") && !std::ranges::equal(curve, others[metric], same))
            return fmt::format("{}, with {} and {} points", metric, curve.size(), others[metric].size()).c_str();
    }
    return one.record().best == other.record().best ? "" : "the best validation";
}

inline std::vector<std::int64_t> stepsWithTopic(const RunFolder& run, std::string_view topic)
{
    std::vector<std::int64_t> steps;
    for (const RunMessage& message : run.messages()) {
        if (message.topic == topic)
            steps.push_back(message.step);
    }
    return steps;
}

} // namespace strata::test

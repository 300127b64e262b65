#pragma once

#include "experiment/Experiment.h"

#include <string>

namespace strata::test {

/// `layers` is the JSON of the layers, without the brackets around them.
inline Experiment experimentOf(const std::string& layers, const std::string& input = "[16, 16, 3]")
{
    return parseExperiment(R"({"format": 1, "model": {"input": )" + input + R"(, "layers": [)" + layers + "]}}",
                           std::filesystem::current_path() / "linked.json");
}

/// A U-Net of three levels.
inline const std::string uNetLayers = R"(
    {"type": "block", "name": "down1", "repeat": 2, "layers": [
        {"type": "conv", "filters": 4, "kernel": 3}, {"type": "relu"}]},
    {"type": "max_pool", "size": 2},
    {"type": "conv", "name": "down2", "filters": 8, "kernel": 3},
    {"type": "max_pool", "size": 2},
    {"type": "conv", "name": "bottom", "filters": 16, "kernel": 3},
    {"type": "conv_transpose", "filters": 8, "kernel": 2, "stride": 2},
    {"type": "merge", "mode": "concat", "with": ["down2"]},
    {"type": "conv", "name": "up2", "filters": 8, "kernel": 3},
    {"type": "upsample", "like": "down1"},
    {"type": "conv", "name": "narrow", "filters": 4, "kernel": 1},
    {"type": "merge", "mode": "add", "with": ["down1"]},
    {"type": "conv", "name": "scores", "filters": 2, "kernel": 1})";

} // namespace strata::test

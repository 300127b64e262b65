#pragma once

#include "cli/Command.h"
#include "runs/loop/Run.h"

namespace strata::cli {

inline const Option initOption{
    .name = "--init", .help = "A safetensors file or a run to start from", .valueName = "WEIGHTS"};

/// From FILE, --set, --init, --device and --threads. It has no folder yet.
inline RunRequest requestFrom(const Arguments& arguments)
{
    RunRequest request{.experiment = loadExperiment(arguments.text("FILE"), arguments.texts("--set")),
                       .device = arguments.text("--device"),
                       .threads = arguments.count("--threads").value_or(0)};
    if (arguments.has("--init")) { // Unlike a path in the file, it is relative to the working folder.
        const std::filesystem::path weights = std::filesystem::current_path() / arguments.text("--init");
        request.experiment.training.settings.set("init", weights.string());
    }
    return request;
}

} // namespace strata::cli

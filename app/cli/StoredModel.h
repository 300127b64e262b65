#pragma once

#include "cli/Options.h"
#include "diff/Convention.h"
#include "runs/store/RunFolder.h"

/// What the commands that take a file or a run share.
namespace strata::cli {

inline const Option conventionOption{
    .name = "--convention", .help = "Whose way of counting", .choices = {"keras", "pytorch"}};

inline Convention conventionOf(const Arguments& arguments)
{
    return arguments.text("--convention") == "pytorch" ? Convention::PyTorch : Convention::Keras;
}

inline Experiment loadFileOrRun(const std::string& path, const std::vector<std::string>& overrides)
{
    return isRunFolder(path) ? RunFolder(path).experiment(overrides) : loadExperiment(path, overrides);
}

} // namespace strata::cli

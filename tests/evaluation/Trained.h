#pragma once

#include "runs/loop/Run.h"
#include "runs/store/RunFolder.h"

namespace strata::test {

/// Trains an experiment into a folder called "run" beside it.
inline RunFolder trained(const std::filesystem::path& experiment, const std::vector<std::string>& overrides = {})
{
    const std::filesystem::path folder = experiment.parent_path() / "run";
    RunObserver nobody;
    train({.experiment = loadExperiment(experiment, overrides), .folder = folder, .threads = 1}, nobody, RunControl());
    return RunFolder(folder);
}

} // namespace strata::test

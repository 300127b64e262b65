#include "experiment/Migration.h"

namespace strata {

std::vector<std::string> format1Defaults()
{
    return {
        "data.conventions=1",     "data.direction=stored",      "data.orientation=stored",  "data.target_scale=none",
        "training.conventions=1", "training.recalibrate=false", "training.feature_cache=0",
    };
}

Experiment withFormat1Defaults(const Experiment& experiment)
{
    std::vector<std::string> overrides = format1Defaults();
    if (experiment.data.scale == Data().scale)
        overrides.emplace_back("data.scale=unit");
    Experiment migrated = parseExperiment(formatExperiment(experiment), {}, overrides);
    migrated.folder = experiment.folder;
    return migrated;
}

} // namespace strata

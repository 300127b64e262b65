#pragma once

#include "exchange/tensorboard/Metrics.h"

namespace strata::tensorboard {

/// A folder of event files, with its subfolders "train", "validation" and the like.
struct Run {
    /// Absolute.
    std::filesystem::path folder;
    /// Its path from the log's own name on: "lightning_logs/version_3".
    std::string name;
    /// Seconds since 1970.
    double started = 0;
    Metrics metrics;
    std::map<std::string, std::string> hyperparameters;
};

struct Log {
    /// Those that have scalars, by path.
    std::vector<Run> runs;
    /// A sentence for each file that was read only in part, or not at all.
    std::vector<std::string> faults;
};

/// `path` is a log folder, or an event file, which stands for its folder. Throws InputError if it holds no scalars.
Log readLog(const std::filesystem::path& path, const std::stop_token& stop = {});

} // namespace strata::tensorboard

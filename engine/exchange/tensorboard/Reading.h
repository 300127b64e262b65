#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace strata::tensorboard {

struct ScalarEvent {
    std::int64_t step = 0;
    /// Seconds since 1970.
    double time = 0;
    double value = 0;
};

/// What the event files directly in one folder say.
struct Events {
    /// By tag, as they were written, repeated steps included, less those that a restart has withdrawn.
    std::map<std::string, std::vector<ScalarEvent>> scalars;
    std::map<std::string, std::string> hyperparameters;
    /// The time of the earliest event, or 0.
    double started = 0;
    /// A sentence for each file that could not be read to its end, and each tag whose values are no numbers.
    std::vector<std::string> faults;
};

/// A fault in one file costs only the rest of that file.
Events readEvents(const std::filesystem::path& folder, const std::stop_token& stop = {});

} // namespace strata::tensorboard

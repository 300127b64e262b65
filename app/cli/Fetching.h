#pragma once

#include "cli/Signals.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "core/Progress.h"
#include "core/Text.h"

#include <fmt/core.h>

/// What the commands share that may download a model.
namespace strata::cli {

/// Each step has a line of progress of its own, which is gone before the next message. A signal throws StopRequested.
inline Progress stoppableProgress()
{
    return [&control = saveOnSignals(), show = TaskProgress()](std::string_view task, std::int64_t done,
                                                               std::int64_t total) mutable {
        if (control.stopped())
            throw StopRequested();
        show(task, done, total);
    };
}

inline void tellOfDownload(const std::string& source, std::int64_t bytes, const std::string& licence)
{
    if (bytes > 0)
        tell(RunMessage::Level::Note, fmt::format("Downloading {} of {}. Licence: {}.", formatBytes(bytes), source,
                                                  licence.empty() ? "none stated" : licence));
}

} // namespace strata::cli

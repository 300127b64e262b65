#pragma once

#include "runs/store/RunFolder.h"

namespace strata {

/// What a run has logged up to a checkpoint.
struct History {
    /// The start of metrics.csv, messages.jsonl and inside.jsonl, in whole lines.
    std::string metricsText{metricsHeader};
    std::string messagesText;
    std::string snapshotsText;

    Curves curves;
    std::vector<RunMessage> messages;

    Scores latest() const;
};

/// Without `validated`, it leaves out a validation at that very step. Whatever a crash has left after the step is
/// passed over. Throws InputError, with the line, for damage before it.
History historyUpTo(const RunFolder& run, std::int64_t step, bool validated);

} // namespace strata

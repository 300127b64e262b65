#pragma once

#include "runs/store/MetricsFile.h"
#include "runtable/RunGroups.h"

#include <stop_token>

/// Runs that another program logged for TensorBoard, as rows of the table.
namespace strata {

struct TensorBoardLog {
    /// A point's epoch is NaN where the log does not tell it.
    Curves curves;
    std::map<std::string, std::string> hyperparameters;
};

struct LoggedRuns {
    std::vector<ComparedRun> runs;
    /// Strata's own runs among them. Their folders say more than their event files do.
    std::vector<std::filesystem::path> ownRuns;
    /// A sentence for each log or file that was read only in part, or not at all.
    std::vector<std::string> faults;
};

/// It is slow for long logs, and any thread may do it.
LoggedRuns readLoggedRuns(const std::vector<std::filesystem::path>& logs, const std::stop_token& stop);

} // namespace strata

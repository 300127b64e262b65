#pragma once

#include "session/RunListModel.h"
#include "sweeps/RunSettings.h"

#include <array>
#include <memory>

namespace strata {

struct TensorBoardLog;

struct ComparedRun : ListedRun {
    /// Null if it has no experiment that can be read.
    std::shared_ptr<const RunSettings> settings;
    /// Only for a run from a TensorBoard log, whose folder is another program's.
    std::shared_ptr<const TensorBoardLog> log;

    bool operator==(const ComparedRun&) const = default;
};

/// What is drawn as one curve and one dot: a run, or the runs that differ only in seed or fold.
struct RunGroup {
    QString label;
    /// For Theme::seriesColour().
    int colour = 0;
    std::vector<ComparedRun> runs;

    bool operator==(const RunGroup&) const = default;
};

/// Groups, labels and colours runs, and remembers the colours: a run keeps its own while others come and go.
class RunGrouper {
public:
    /// `runs` come oldest first. Those with neither settings nor a log are left out.
    std::vector<RunGroup> group(const std::vector<ComparedRun>& runs, bool mergeRepeats);

private:
    void colour(std::vector<RunGroup>& groups, bool mergeRepeats);

    /// For runs on their own, and for runs as part of a mean.
    std::array<std::map<std::filesystem::path, int>, 2> m_colours;
};

} // namespace strata

#pragma once

#include "common/Controls.h"
#include "runtable/RunGroups.h"
#include "session/ProgressTask.h"

namespace strata {

/// Where just two runs of one project are drawn, it says whether they differ by more than chance.
class ComparisonNote : public PlainLabel {
    Q_OBJECT

public:
    explicit ComparisonNote(QWidget* parent = nullptr);

    /// Scoring would slow a run that trains, so with `mayScore` off it waits for the next call.
    void setGroups(const std::vector<RunGroup>& groups, bool mayScore);

private:
    /// Those that it tells of.
    std::vector<ListedRun> m_runs;
    ProgressTask m_task;
};

} // namespace strata

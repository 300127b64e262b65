#include "runtable/ComparisonNote.h"

#include "evaluation/PairedTest.h"

namespace strata {

ComparisonNote::ComparisonNote(QWidget* parent) : PlainLabel({}, Role::Muted, parent)
{
    setObjectName("comparison");
    setWordWrap(true);
    setMinimumWidth(1);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    connect(&m_task, &ProgressTask::failed, this, &QLabel::setText);
    hide();
}

void ComparisonNote::setGroups(const std::vector<RunGroup>& groups, bool mayScore)
{
    std::vector<ListedRun> runs;
    for (const RunGroup& group : groups) {
        const ComparedRun& run = group.runs.front();
        if (groups.size() == 2 && !run.log && run.record.state != RunState::Running &&
            run.project == groups[0].runs[0].project)
            runs.insert(runs.end(), group.runs.begin(), group.runs.end());
    }
    if (groups.size() == 1 && groups[0].runs.size() == 2) // Two seeds of one experiment.
        runs.assign(groups[0].runs.begin(), groups[0].runs.end());
    if (runs == m_runs)
        return;
    m_task.cancel();
    m_runs = runs.size() == 2 && mayScore ? runs : std::vector<ListedRun>();
    setVisible(!m_runs.empty());
    if (m_runs.empty())
        return;
    setRole(Role::Muted);
    setText(tr("Scoring both runs, to see whether they differ by more than chance…"));
    m_task.start([this, runs](const Progress& progress) {
        const auto load = [](const ListedRun& run) {
            return loadTrainedModel(RunFolder(run.folder), "best", WeightKind::Raw);
        };
        const std::string text = compareModels(load(runs[0]), load(runs[1]), Split::Test, progress)
                                     .describe(runs[0].name().toStdString(), runs[1].name().toStdString());
        return [this, text] {
            setRole(Role::Body);
            setText(QString::fromStdString(text));
        };
    });
}

} // namespace strata

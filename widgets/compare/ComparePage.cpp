#include "compare/ComparePage.h"

#include "compare/ModelsTab.h"
#include "compare/QueueTab.h"
#include "compare/RunsTab.h"
#include "session/RunSession.h"

namespace strata {

ComparePage::ComparePage(Document* document, RunSession* session, QWidget* parent)
    : QTabWidget(parent), m_runs(new RunsTab(session))
{
    setObjectName("comparePage");
    setAccessibleName(tr("Compare"));

    auto* models = new ModelsTab(document, session->list());
    addTab(models, tr("Models"));
    connect(models, &ModelsTab::layerChosen, this, &ComparePage::layerChosen);

    auto* queue = new QueueTab(document, session);
    addTab(m_runs, tr("Runs"));
    addTab(queue, tr("Queue"));
    connect(m_runs, &RunsTab::sweepRequested, this, [this, queue] { setCurrentWidget(queue); });
    connect(queue, &QueueTab::curvesRequested, this, &ComparePage::showRuns);
}

void ComparePage::showRuns(const std::vector<std::filesystem::path>& runs)
{
    m_runs->drawOnly(runs);
    setCurrentWidget(m_runs);
}

} // namespace strata

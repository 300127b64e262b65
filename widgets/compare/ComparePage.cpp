#include "compare/ComparePage.h"

#include "models/ModelsTab.h"
#include "queue/QueueTab.h"
#include "runtable/RunsTab.h"
#include "session/RunSession.h"

#include <QFileDialog>

namespace strata {

ComparePage::ComparePage(Document* document, RunSession* session, QWidget* parent)
    : QTabWidget(parent), m_models(new ModelsTab(document, session->list())), m_runs(new RunsTab(session))
{
    setObjectName("comparePage");
    setAccessibleName(tr("Compare"));

    addTab(m_models, tr("Models"));
    connect(m_models, &ModelsTab::layerChosen, this, &ComparePage::layerChosen);

    auto* queue = new QueueTab(document, session);
    addTab(m_runs, tr("Runs"));
    addTab(queue, tr("Queue"));
    connect(m_runs, &RunsTab::sweepRequested, this, [this, queue] { setCurrentWidget(queue); });
    connect(m_runs, &RunsTab::logRequested, this, &ComparePage::chooseLog);
    connect(queue, &QueueTab::inspectionRequested, this, &ComparePage::inspectionRequested);
    connect(queue, &QueueTab::curvesRequested, this, &ComparePage::showRuns);
}

void ComparePage::showModels(const std::vector<Experiment>& models)
{
    for (const Experiment& model : models)
        m_models->addModel(model);
    setCurrentWidget(m_models);
}

void ComparePage::showRuns(const std::vector<std::filesystem::path>& runs)
{
    m_runs->drawOnly(runs);
    setCurrentWidget(m_runs);
}

void ComparePage::openLog(const std::filesystem::path& log)
{
    m_runs->openLog(log);
    setCurrentWidget(m_runs);
    emit logOpened();
}

void ComparePage::chooseLog()
{
    if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Open a TensorBoard Log")); !folder.isEmpty())
        openLog(folder.toStdString());
}

} // namespace strata

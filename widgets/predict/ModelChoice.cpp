#include "predict/ModelChoice.h"

#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "sweeps/Folds.h"

#include <QFileDialog>

namespace strata {

ModelChoice::ModelChoice(RunSession* session, QWidget* parent) : QComboBox(parent), m_session(session)
{
    setObjectName("predictor");
    setAccessibleName(tr("The model that predicts"));
    setToolTip(accessibleName());
    setPlaceholderText(tr("No model yet"));
    setFixedWidth(300);
    connect(this, &QComboBox::activated, this, [this](int index) {
        if (index == std::ssize(m_sources)) {
            setCurrentIndex(m_chosen);
            askForExport();
        } else if (std::exchange(m_chosen, index) != index) {
            m_prefersExport = !m_sources[index].exported.empty();
            emit sourceChanged();
        }
    });
    connect(session, &RunSession::shownChanged, this, [this] {
        m_prefersExport = false;
        followRun(false);
    });
    // A run that is still training is not followed from one checkpoint to the next.
    connect(session->list(), &RunListModel::dataChanged, this, [this] {
        followRun(!m_step || (m_session->shown() && m_session->shown()->record.state != RunState::Running));
    });
    offer();
}

void ModelChoice::useExport(const std::filesystem::path& file)
{
    m_export = file;
    m_prefersExport = true;
    offer();
}

std::optional<ModelSource> ModelChoice::source() const
{
    return m_chosen < 0 ? std::nullopt : std::optional(m_sources[m_chosen]);
}

void ModelChoice::showEvent(QShowEvent* event)
{
    QComboBox::showEvent(event);
    followRun(true);
}

void ModelChoice::followRun(bool movesOn)
{
    const std::shared_ptr<const RunData> shown = m_session->shown();
    const std::filesystem::path run = shown ? shown->folder : std::filesystem::path();
    for (int at = 0; at < std::ssize(m_sources); ++at) {
        if (m_sources[at].runs.size() == 1) // It may have been renamed.
            setItemText(at, m_session->list()->nameOf(m_run));
    }
    if (!isVisible() || (run == m_run && !movesOn))
        return;
    std::optional<std::int64_t> step;
    if (shown && (!shown->record.best.values.empty() || shown->record.state != RunState::Running))
        step = shown->record.best.step;
    const bool averages = shown && shown->experiment.data.folds && shown->experiment.data.maskValues.empty();
    m_listing.run(
        [run, averages](const auto&) { return averages ? foldsBeside(run) : std::vector<std::filesystem::path>(); },
        [this, run, step](const std::vector<std::filesystem::path>& folds) {
            if (std::tie(run, step, folds) == std::tie(m_run, m_step, m_folds))
                return;
            std::tie(m_run, m_step, m_folds) = std::tie(run, step, folds);
            offer();
        });
}

void ModelChoice::offer()
{
    clear();
    m_sources.clear();
    const auto add = [this](const QString& text, ModelSource source) {
        addItem(text);
        m_sources.push_back(std::move(source));
    };
    if (!m_folds.empty())
        add(tr("All %1 folds together").arg(m_folds.size()), {.runs = m_folds});
    if (m_step)
        add(m_session->list()->nameOf(m_run), {.runs = {m_run}});
    if (!m_export.empty())
        add(QString::fromStdString(m_export.filename()), {.exported = m_export});
    m_chosen = m_prefersExport || m_sources.empty() ? count() - 1 : 0;
    addItem(tr("An exported model…"));
    setCurrentIndex(m_chosen);
    emit sourceChanged();
}

void ModelChoice::askForExport()
{
    auto* dialog = new QFileDialog(this, tr("Predict with an Export"), {}, tr("Exports (*.onnx *.safetensors)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) { useExport(file.toStdString()); });
    dialog->open();
}

} // namespace strata

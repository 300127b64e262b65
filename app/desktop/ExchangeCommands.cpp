#include "desktop/ExchangeCommands.h"

#include "desktop/FileCommands.h"
#include "exchange/onnx/Import.h"
#include "runs/Export.h"
#include "session/BackgroundTask.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"

#include <QAction>
#include <QFileInfo>

namespace strata {
namespace {

namespace fs = std::filesystem;

struct Imported {
    Experiment experiment;
    QStringList notes;
    bool isExport = false;
};

/// The weights need a lasting place before the user has chosen one for the experiment, so they go into `store`.
Imported importInto(const fs::path& store, const fs::path& model)
{
    const std::string name = model.stem();
    const fs::path file = newRunPath(store, name) / (name + ".json");
    fs::create_directories(file.parent_path());
    std::vector<std::string> notes;
    try {
        notes = importOnnx(model, file);
    } catch (const std::exception&) {
        fs::remove_all(file.parent_path());
        throw;
    }
    Imported imported{.experiment = withAbsolutePaths(loadExperiment(file))};
    imported.isExport = isOwnOnnx(model);
    imported.experiment.folder = fs::current_path();
    for (std::size_t at = 1; at < notes.size(); ++at) // The first only names the files.
        imported.notes << QString::fromStdString(notes[at]);
    return imported;
}

} // namespace

ExchangeCommands::ExchangeCommands(FileCommands* files, RunSession* session, QObject* parent)
    : QObject(parent),
      m_files(files),
      m_session(session),
      m_importing(new BackgroundTask(this)),
      m_exporting(new BackgroundTask(this))
{
    addExport(tr("Model as &ONNX…"), tr("ONNX models (*.onnx)"), "onnx");
    addExport(tr("Weights as &safetensors…"), tr("Weights (*.safetensors)"), "safetensors");
    addExport(tr("Model as a &PyTorch Script…"), tr("Python scripts (*.py)"), "py");
    connect(m_importing, &BackgroundTask::failed, this,
            [this](const QString& reason) { emit failed(tr("The model was not imported. %1").arg(reason)); });
    connect(m_exporting, &BackgroundTask::failed, this, [this](const QString& reason) {
        enableExports();
        emit failed(tr("The model was not exported. %1").arg(reason));
    });
    connect(session, &RunSession::shownChanged, this, &ExchangeCommands::enableExports);
    enableExports();
}

void ExchangeCommands::importModel(const QString& file, const std::function<void(const QString&, bool)>& then)
{
    emit noted(tr("Importing %1…").arg(QFileInfo(file).fileName()));
    m_importing->run([store = m_session->list()->folder().parent_path() / "imports",
                      model = file.toStdString()](const auto&) { return importInto(store, model); },
                     [this, then](const Imported& imported) {
                         if (m_files->startFrom(imported.experiment))
                             then(imported.notes.join(' '), imported.isExport);
                         else
                             emit noted(tr("The model was not opened."));
                     });
}

void ExchangeCommands::exportModel(const QString& file)
{
    emit noted(tr("Exporting %1…").arg(QFileInfo(file).fileName()));
    m_exporting->run([run = m_session->shown()->folder,
                      to = file.toStdString()](const auto&) { return exportRun(RunFolder(run), to); },
                     [this](const std::string& written) {
                         enableExports();
                         emit noted(QString::fromStdString(written));
                     });
    enableExports();
}

void ExchangeCommands::addExport(const QString& text, const QString& filter, const QString& ending)
{
    auto* action = new QAction(text, this);
    connect(action, &QAction::triggered, this, [this, filter, ending] {
        QString name = m_session->list()->nameOf(m_session->shown()->folder).replace('/', '-');
        if (ending == "py") // So that Python can import it.
            name.replace('-', '_').replace(' ', '_');
        const QString file = m_files->askWhereToSave(tr("Export the Best Checkpoint"), filter, name + '.' + ending);
        if (!file.isEmpty() && m_session->shown())
            exportModel(file);
    });
    m_exports << action;
}

void ExchangeCommands::enableExports()
{
    for (QAction* action : m_exports)
        action->setEnabled(m_session->shown() && !m_exporting->isRunning());
}

} // namespace strata

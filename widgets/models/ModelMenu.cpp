#include "models/ModelMenu.h"

#include "common/Controls.h"
#include "core/Error.h"
#include "models/ComparedModels.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "suggest/Pretrained.h"

#include <QFileDialog>

namespace strata {
namespace {

constexpr int mostRuns = 25;

} // namespace

ModelMenu::ModelMenu(ComparedModels* models, const RunListModel* runs, QWidget* parent)
    : QMenu(parent), m_models(models), m_runs(runs)
{
    QAction* document = addAction(tr("The Model Being &Edited"), models, &ComparedModels::addDocument);
    QMenu* templates = addMenu(tr("&Template"));
    QMenu* pretrained = addMenu(tr("&Pretrained"));
    QMenu* recent = addMenu(tr("&Run"));
    addAction(tr("&Files…"), this, [this] {
        for (const QString& file : QFileDialog::getOpenFileNames(parentWidget(), tr("Compare Experiments"), {},
                                                                 tr("Experiments (*.json);;All files (*)")))
            addPath(file);
    });
    connect(this, &QMenu::aboutToShow, this, [=, this] {
        document->setEnabled(!m_models->hasDocument());
        if (templates->isEmpty())
            fillTemplates(templates);
        if (pretrained->isEmpty()) {
            for (const PretrainedModel& model : pretrainedModels())
                offer(pretrained, model.experiment);
        }
        fillRuns(recent);
    });
}

void ModelMenu::addPath(const QString& path)
{
    try {
        const std::filesystem::path file = path.toStdString();
        m_models->add(QFileInfo(path).fileName(),
                      isRunFolder(file) ? RunFolder(file).experiment() : loadExperiment(file));
    } catch (const InputError& error) {
        emit failed(QString::fromUtf8(error.what()));
    }
}

void ModelMenu::fillTemplates(QMenu* menu)
{
    for (const QFileInfo& file : QDir(":/templates").entryInfoList({"*.json"}, QDir::Files, QDir::Name))
        offer(menu, loadTemplate(file.filePath()));
}

void ModelMenu::offer(QMenu* menu, const Experiment& experiment)
{
    const QString name = QString::fromStdString(experiment.name);
    menu->addAction(plainMenuText(name), this, [=, this] { m_models->add(name, experiment); });
}

void ModelMenu::fillRuns(QMenu* menu)
{
    menu->clear();
    for (int row = 0; row < std::min(m_runs->rowCount(), mostRuns); ++row) {
        const QString folder = QString::fromStdString(m_runs->run(row).folder.string());
        menu->addAction(plainMenuText(m_runs->index(row).data().toString()), this, [this, folder] { addPath(folder); });
    }
    menu->addSeparator();
    menu->addAction(tr("Another Run…"), this, [this] {
        const QString folder = QFileDialog::getExistingDirectory(parentWidget(), tr("Compare a Run"),
                                                                 QString::fromStdString(m_runs->folder().string()));
        if (!folder.isEmpty())
            addPath(folder);
    });
}

} // namespace strata

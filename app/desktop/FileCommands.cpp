#include "desktop/FileCommands.h"

#include "common/Controls.h"
#include "desktop/Preferences.h"
#include "runs/Overwriting.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>

namespace strata {

FileCommands::FileCommands(Document* document, QWidget* window)
    : QObject(window), m_document(document), m_window(window), m_recent(new QMenu(tr("Open &Recent"), window))
{
    m_recent->setObjectName("recentFiles");
    connect(m_recent, &QMenu::aboutToShow, this, &FileCommands::listRecentFiles);
}

bool FileCommands::startFrom(const Experiment& experiment)
{
    if (!mayDiscard())
        return false;
    m_document->reset(experiment);
    return true;
}

bool FileCommands::open(const QString& file)
{
    const QString path = QFileInfo(file).absoluteFilePath();
    if (!mayDiscard())
        return false;
    try {
        m_document->open(path);
    } catch (const std::exception& error) {
        if (!QFileInfo::exists(path))
            preferences::removeRecentFile(path);
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
    preferences::addRecentFile(path);
    return true;
}

bool FileCommands::openExperimentOf(const std::filesystem::path& run)
{
    try {
        // As a file, so that a new run gets today's defaults even where the stored one keeps its own.
        Experiment experiment = loadExperiment(RunFolder(run).path() / RunFolder::experimentFile);
        experiment.data.hasFormat1Conventions = experiment.training.hasFormat1Conventions = false;
        return startFrom(experiment);
    } catch (const std::exception& error) {
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
}

bool FileCommands::save()
{
    return m_document->filePath().isEmpty() ? saveAs() : write(m_document->filePath());
}

bool FileCommands::saveAs()
{
    const QString name = m_document->title().replace('/', '-');
    const QString file = askWhereToSave(tr("Save the Experiment"), tr("Experiments (*.json)"),
                                        m_document->filePath().isEmpty() ? name + ".json" : name);
    return !file.isEmpty() && write(file);
}

bool FileCommands::write(const QString& file)
{
    try {
        if (file == m_document->filePath()) // It may lie in the folder of its own data.
            requireNoFileOfARun(file.toStdString());
        else
            requireNoInputOf(file.toStdString(), m_document->experiment());
        if (file == m_document->filePath())
            m_document->save();
        else
            m_document->saveAs(file);
    } catch (const std::exception& error) {
        emit failed(tr("The experiment was not saved. %1").arg(QString::fromUtf8(error.what())));
        return false;
    }
    preferences::addRecentFile(file);
    return true;
}

bool FileCommands::mayDiscard()
{
    if (!m_document->isModified())
        return true;
    QMessageBox box(QMessageBox::NoIcon, tr("Unsaved Changes"),
                    tr("Save the changes to “%1”? Otherwise they are lost.").arg(m_document->title()),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, m_window);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

QString FileCommands::askForExperiment()
{
    return QFileDialog::getOpenFileName(m_window, tr("Open an Experiment"), currentFolder(),
                                        tr("Experiments (*.json);;All files (*)"));
}

QString FileCommands::askForRun()
{
    return QFileDialog::getExistingDirectory(m_window, tr("Open a Run"), currentFolder());
}

QString FileCommands::askForWeights()
{
    return QFileDialog::getOpenFileName(m_window, tr("Start from Weights"), currentFolder(),
                                        tr("Weights (*.safetensors);;All files (*)"));
}

QString FileCommands::askForOnnx()
{
    return QFileDialog::getOpenFileName(m_window, tr("Import an ONNX Model"), currentFolder(),
                                        tr("ONNX models (*.onnx)"));
}

QString FileCommands::askWhereToSave(const QString& title, const QString& filter, const QString& name)
{
    QFileDialog dialog(m_window, title, currentFolder(), filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(name).suffix());
    dialog.selectFile(name);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().constFirst() : QString();
}

QString FileCommands::currentFolder() const
{
    const QString file =
        m_document->filePath().isEmpty() ? preferences::recentFiles().value(0) : m_document->filePath();
    return file.isEmpty() ? QDir::currentPath() : QFileInfo(file).absolutePath();
}

void FileCommands::listRecentFiles()
{
    m_recent->clear();
    for (const QString& file : preferences::recentFiles()) {
        const QFileInfo info(file);
        const QString folder = m_recent->fontMetrics().elidedText(info.path(), Qt::ElideMiddle, 320);
        m_recent->addAction(plainMenuText(tr("%1 (%2)").arg(info.fileName(), folder)), this,
                            [this, file] { open(file); });
    }
    if (m_recent->isEmpty())
        m_recent->addAction(tr("No Recent Files"))->setEnabled(false);
}

} // namespace strata

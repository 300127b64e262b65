#include "session/Document.h"

#include "core/Error.h"
#include "core/Places.h"

#include <QDir>
#include <QFileInfo>
#include <QUndoStack>

namespace strata {

/// Holds the value that the document does not have now, so undo and redo are the same swap.
class Document::Edit : public QUndoCommand {
public:
    Edit(Document& document, const QString& description, Experiment value, QString field)
        : QUndoCommand(description), m_document(&document), m_other(std::move(value)), m_field(std::move(field))
    {
    }

    void undo() override { swap(); }
    void redo() override { swap(); }
    int id() const override { return m_field.isEmpty() ? -1 : 1; }

    bool mergeWith(const QUndoCommand* next) override
    {
        if (static_cast<const Edit*>(next)->m_field != m_field)
            return false;
        setObsolete(m_other == m_document->m_experiment);
        return true;
    }

private:
    void swap()
    {
        Experiment value = std::exchange(m_other, m_document->m_experiment);
        // The file may have been saved elsewhere since this value was current.
        if (value.folder != m_other.folder)
            value = relocated(std::move(value), m_other.folder);
        m_document->setValue(std::move(value));
    }

    Document* m_document;
    Experiment m_other;
    QString m_field;
};

Document::Document(QObject* parent) : QObject(parent), m_undoStack(new QUndoStack(this))
{
    connect(m_undoStack, &QUndoStack::cleanChanged, this, &Document::fileStateChanged);
    reset(emptyExperiment());
}

void Document::edit(const QString& description, Experiment experiment, const QString& field)
{
    // The paths that layers had in one set of starting weights say nothing of another.
    if (Settings& training = experiment.training.settings;
        training.value("init") != m_experiment.training.settings.value("init"))
        training.set("init_paths", {});
    if (experiment != m_experiment)
        m_undoStack->push(new Edit(*this, description, std::move(experiment), field));
}

QString Document::title() const
{
    if (!m_filePath.isEmpty())
        return QFileInfo(m_filePath).fileName();
    return m_experiment.name.empty() ? tr("Untitled") : QString::fromStdString(m_experiment.name);
}

bool Document::isModified() const
{
    return !m_undoStack->isClean();
}

void Document::reset(Experiment experiment)
{
    replace(std::move(experiment), {});
}

void Document::open(const QString& filePath)
{
    const QString absolute = QFileInfo(filePath).absoluteFilePath();
    replace(loadExperiment(absolute.toStdString()), absolute);
}

void Document::save()
{
    saveAs(m_filePath);
}

void Document::saveAs(const QString& filePath)
{
    const QString absolute = QFileInfo(filePath).absoluteFilePath();
    const std::filesystem::path file = absolute.toStdString();
    const bool moves = file.parent_path() != m_experiment.folder;
    Experiment saved = moves ? relocated(m_experiment, file.parent_path()) : m_experiment;
    saveExperiment(saved, file);

    m_filePath = absolute;
    if (moves)
        setValue(std::move(saved));
    m_undoStack->setClean();
    emit fileStateChanged();
}

void Document::replace(Experiment experiment, const QString& filePath)
{
    m_plan = analyse(experiment.model);
    m_experiment = std::move(experiment);
    m_filePath = filePath;
    m_undoStack->clear();
    emit replaced();
    emit changed();
    emit fileStateChanged();
}

void Document::setValue(Experiment experiment)
{
    const bool renamed = experiment.name != m_experiment.name;
    if (experiment.model != m_experiment.model)
        m_plan = analyse(experiment.model);
    m_experiment = std::move(experiment);
    emit changed();
    if (renamed)
        emit fileStateChanged();
}

Experiment emptyExperiment()
{
    Experiment experiment{.model = {.input = {28, 28, 1}}, .folder = std::filesystem::current_path()};
    experiment.training.settings.set("epochs", std::int64_t{10});
    return experiment;
}

Experiment loadTemplate(const QString& file)
{
    QFile source(file);
    if (!source.open(QIODevice::ReadOnly))
        throw InputError("{}: {}", file.toStdString(), source.errorString().toStdString());
    const std::filesystem::path name = QFileInfo(file).fileName().toStdString();
    return withKnownClasses(parseExperiment(source.readAll().toStdString(), std::filesystem::current_path() / name));
}

Experiment withKnownClasses(Experiment experiment)
{
    const std::vector<std::string>& paths = experiment.data.train.paths;
    const QFileInfo source(
        QString::fromStdString(paths.empty() ? "" : orBundledDataset(experiment.resolve(paths.front())).string()));
    const QDir folder(source.isDir() ? source.filePath() : source.path());
    if (experiment.data.classes.empty() && folder.dirName().compare("fashion-mnist", Qt::CaseInsensitive) == 0 &&
        !folder.entryList({"train-labels-idx1-ubyte*"}).isEmpty())
        experiment.data.classes = {"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
                                   "Sandal",      "Shirt",   "Sneaker",  "Bag",   "Ankle boot"};
    return experiment;
}

} // namespace strata

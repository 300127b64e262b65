#pragma once

#include "experiment/Experiment.h"
#include "graph/Plan.h"

#include <QObject>
#include <QString>

class QUndoStack;

namespace strata {

/// The open experiment: its value, the Plan that follows from it, its history and its file.
class Document : public QObject {
    Q_OBJECT

public:
    /// Starts untitled, with an input and no layers.
    explicit Document(QObject* parent = nullptr);

    const Experiment& experiment() const { return m_experiment; }
    /// Always that of experiment().model.
    const Plan& plan() const { return m_plan; }
    QUndoStack* undoStack() const { return m_undoStack; }

    /// Makes `experiment` the value, as a step that `description` names in the Undo menu. An equal value is no step.
    /// Edits in a row that give the same `field`, any text that tells one field from the others, undo as one.
    void edit(const QString& description, Experiment experiment, const QString& field = {});

    /// Empty until it is saved or opened.
    const QString& filePath() const { return m_filePath; }
    /// The file's name, or else the experiment's, or else "Untitled".
    QString title() const;
    bool isModified() const;

    /// Starts afresh, untitled and unmodified, from a template or a run's experiment.
    void reset(Experiment experiment);
    /// Throws InputError, and then nothing has changed.
    void open(const QString& filePath);
    /// Needs a filePath(). Throws std::system_error, and then nothing has changed.
    void save();
    /// Like save(). Relative paths are rewritten, so that they name the same files from the new folder.
    void saveAs(const QString& filePath);

signals:
    /// After every edit, undo, redo, reset() and open(), and after a saveAs() that rewrote paths.
    void changed();
    /// After reset() and open(), just before changed(): this is another experiment.
    void replaced();
    /// filePath(), title() or isModified() may have changed.
    void fileStateChanged();

private:
    class Edit;

    void replace(Experiment experiment, const QString& filePath);
    void setValue(Experiment experiment);

    Experiment m_experiment;
    Plan m_plan;
    QString m_filePath;
    QUndoStack* m_undoStack;
};

/// An input and no layers. Its relative paths start in the working folder.
Experiment emptyExperiment();

/// Reads a template, such as ":/templates/mlp.json". Its relative paths start in the working folder.
/// Throws InputError.
Experiment loadTemplate(const QString& file);

/// Names the classes of Fashion-MNIST, whose files have only their numbers.
Experiment withKnownClasses(Experiment experiment);

} // namespace strata

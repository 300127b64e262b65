#pragma once

#include <QObject>

#include <filesystem>

class QMenu;

namespace strata {

class Document;
struct Experiment;

/// Moves the document to and from files, and asks before unsaved work is lost.
/// What returns a bool says whether it was done.
class FileCommands : public QObject {
    Q_OBJECT

public:
    /// Dialogs appear over `window`, which also owns this.
    FileCommands(Document* document, QWidget* window);

    bool startFrom(const Experiment& experiment);
    bool open(const QString& file);
    bool openExperimentOf(const std::filesystem::path& run);
    bool save();
    bool saveAs();
    /// Offers to save if there is anything to lose.
    bool mayDiscard();

    /// Each asks with a dialog, and is empty if that is cancelled.
    QString askForExperiment();
    QString askForRun();
    QString askForWeights();
    QString askForOnnx();
    /// A name that is typed without an ending gets that of `name`.
    QString askWhereToSave(const QString& title, const QString& filter, const QString& name);

    QMenu* recentMenu() const { return m_recent; }

signals:
    void failed(const QString& message);

private:
    bool write(const QString& file);
    QString currentFolder() const;
    void listRecentFiles();

    Document* m_document;
    QWidget* m_window;
    QMenu* m_recent;
};

} // namespace strata

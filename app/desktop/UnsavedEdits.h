#pragma once

#include <QObject>

#include <memory>

class QLockFile;
class QTimer;

namespace strata {

class BackgroundTask;
class Document;

/// Keeps a copy of the document's unsaved edits in $XDG_STATE_HOME/strata/unsaved, for as long as there are any.
/// A copy that no window holds was left by a crash.
class UnsavedEdits : public QObject {
    Q_OBJECT

public:
    UnsavedEdits(Document* document, QObject* parent);
    /// Removes the copy: the user has been asked about the edits by now.
    ~UnsavedEdits() override;

    /// Whether a crash has left edits. From then on, no other window gets them.
    bool claimLostEdits();
    /// Opens their file, if they had one, and makes them again as one step that can be undone.
    /// False, after failed(), if they cannot be read.
    bool restore();

signals:
    void failed(const QString& message);

private:
    void keep();

    Document* m_document;
    QString m_file;
    std::unique_ptr<QLockFile> m_lock;
    QString m_lostFile;
    std::unique_ptr<QLockFile> m_lostLock;
    QTimer* m_pause;
    BackgroundTask* m_writing;
    bool m_hasFailed = false;
};

} // namespace strata

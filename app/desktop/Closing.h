#pragma once

#include <QObject>

namespace strata {

class FileCommands;
class RunSession;

/// Settles what closing the window would lose: unsaved edits, and a run under way, which is stopped or handed to a
/// strata-cli that outlives the window.
class Closing : public QObject {
    Q_OBJECT

public:
    /// Dialogs appear over `window`, which also owns this.
    Closing(FileCommands* files, RunSession* session, QWidget* window);

    /// Whether the window may close now. Where a run must be saved first, this closes it once that is done.
    bool mayClose();

signals:
    /// The run could not be handed on, so the window stays open.
    void failed(const QString& message);

private:
    enum class Stage { Open, Saving, Settled };

    bool askAboutRun();
    void finish();
    bool handOn();

    FileCommands* m_files;
    RunSession* m_session;
    QWidget* m_window;
    Stage m_stage = Stage::Open;
    bool m_keepsTraining = false;
};

} // namespace strata

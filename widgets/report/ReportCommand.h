#pragma once

#include <QObject>

#include <filesystem>

class QAction;
class QMainWindow;

namespace strata {

class ProgressTask;
class RunSession;

/// Writes a report of the run on show in the background, with its progress in the window's status bar.
class ReportCommand : public QObject {
    Q_OBJECT

public:
    ReportCommand(RunSession* session, QMainWindow* window);

    /// Asks for the file.
    QAction* action() const { return m_action; }
    void write(const std::filesystem::path& run, const QString& file);

signals:
    void written(const QString& file);
    void failed(const QString& message);

private:
    void ask();

    RunSession* m_session;
    QMainWindow* m_window;
    QAction* m_action;
    ProgressTask* m_task;
};

} // namespace strata

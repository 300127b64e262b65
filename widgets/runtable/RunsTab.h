#pragma once

#include <QWidget>

#include <filesystem>

namespace strata {

class BackgroundTask;
class Notice;
class RunSession;
class RunTable;
class RunTableModel;
struct LoggedRuns;

/// The table of runs, under the curves and the trade-off of those that are ticked.
class RunsTab : public QWidget {
    Q_OBJECT

public:
    explicit RunsTab(RunSession* session, QWidget* parent = nullptr);

    /// Draws these runs, and no others.
    void drawOnly(const std::vector<std::filesystem::path>& runs);
    /// Reads a TensorBoard log in the background, then lists and draws its runs.
    void openLog(const std::filesystem::path& log);

signals:
    void sweepRequested();
    void logRequested();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeContent();
    void showLogged(const LoggedRuns& logged);

    RunSession* m_session;
    RunTableModel* m_model;
    RunTable* m_table;
    Notice* m_notice;
    BackgroundTask* m_reading;
    /// Those that are being read.
    std::vector<std::filesystem::path> m_logs;
};

} // namespace strata

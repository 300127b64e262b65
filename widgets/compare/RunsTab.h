#pragma once

#include <QStackedWidget>

#include <filesystem>

namespace strata {

class RunSession;
class RunTable;
class RunTableModel;

/// The table of runs, under the curves and the trade-off of those that are ticked.
class RunsTab : public QStackedWidget {
    Q_OBJECT

public:
    explicit RunsTab(RunSession* session, QWidget* parent = nullptr);

    /// Draws these runs, and no others.
    void drawOnly(const std::vector<std::filesystem::path>& runs);

signals:
    void sweepRequested();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    RunTableModel* m_model;
    RunTable* m_table;
};

} // namespace strata

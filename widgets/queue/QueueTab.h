#pragma once

#include <QWidget>

#include <filesystem>

class QPushButton;
class QStackedWidget;
class QTreeView;

namespace strata {

class Document;
class Notice;
class PlainLabel;
class ResultsModel;
class RunQueue;
class RunSession;

/// The form that makes sweeps, the queue of them, and the results of the chosen one.
class QueueTab : public QWidget {
    Q_OBJECT

public:
    QueueTab(const Document* document, RunSession* session, QWidget* parent = nullptr);

signals:
    void inspectionRequested(const std::filesystem::path& run);
    /// The user wants to see the curves of these runs.
    void curvesRequested(const std::vector<std::filesystem::path>& runs);

private:
    QWidget* makeQueueCard();
    QWidget* makeResultsCard();
    QAction* addQueueAction(const char* name, const QString& text, const QKeySequence& keys,
                            const std::function<void()>& act);
    void choose(int sweep);
    void moveChosen(int by);
    void requestCurves();
    void refresh();

    RunSession* m_session;
    RunQueue* m_queue;
    /// Outlasts the resets of the view.
    int m_chosen = 0;

    Notice* m_notice;
    QStackedWidget* m_stack;
    QTreeView* m_sweeps;
    QTreeView* m_results;
    ResultsModel* m_resultsModel;
    PlainLabel* m_left;
    PlainLabel* m_failure;
    QPushButton* m_start;
    QPushButton* m_curves;
    QPushButton* m_pooled;
    QAction* m_skip = nullptr;
    QAction* m_retry = nullptr;
    QAction* m_up = nullptr;
    QAction* m_down = nullptr;
    QAction* m_remove = nullptr;
};

} // namespace strata

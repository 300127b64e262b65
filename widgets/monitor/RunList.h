#pragma once

#include <QWidget>

#include <filesystem>

class QLineEdit;
class QListView;

namespace strata {

class RunOutline;
class RunSession;
struct RunLabel;

/// The side panel of runs, under their projects and sweeps. Choosing one has the session show it.
class RunList : public QWidget {
    Q_OBJECT

public:
    explicit RunList(RunSession* session, QWidget* parent = nullptr);

    /// What can be done with the chosen run, for a menu. They are disabled while there is none.
    QList<QAction*> runActions() const;

signals:
    /// The user picked a run to look at.
    void chosen();
    void experimentRequested(const std::filesystem::path& run);
    void weightsRequested(const std::filesystem::path& run);
    void failed(const QString& message);

private:
    void addRunAction(const char* name, const QString& text, const std::function<void(std::filesystem::path)>& act);
    void choose(const QModelIndex& index);
    void activate(const QModelIndex& index);
    void revealShown();
    void followSession();
    void enableActions();
    void rename();
    void annotate();
    void relabel(const QString& title, const QString& prompt, std::string RunLabel::* part);
    void trash();

    RunSession* m_session;
    RunOutline* m_outline;
    QListView* m_view;
    QLineEdit* m_search;
    QList<QAction*> m_runActions;
    QWidget* m_hint;
    bool m_following = false;
};

} // namespace strata

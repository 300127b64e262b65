#pragma once

#include <QWidget>

#include <filesystem>

class QListView;

namespace strata {

class RunSession;

/// The side panel of runs. Choosing one has the session show it.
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

private:
    void addRunAction(const char* name, const QString& text, const std::function<void(std::filesystem::path)>& act);
    void choose(const QModelIndex& index);
    void followSession();
    void enableActions();

    RunSession* m_session;
    QListView* m_view;
    QWidget* m_hint;
    bool m_following = false;
};

} // namespace strata

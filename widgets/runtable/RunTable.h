#pragma once

#include <QFrame>

#include <filesystem>

class QComboBox;
class QLineEdit;
class QSortFilterProxyModel;
class QTreeView;

namespace strata {

class PlainLabel;
class RunSession;
class RunTableModel;

/// The table of runs in a card, with its filter and the actions on its rows.
class RunTable : public QFrame {
    Q_OBJECT

public:
    RunTable(RunTableModel* model, RunSession* session, QWidget* parent = nullptr);

    void clearFilter();

signals:
    void failed(const QString& message);

private:
    QAction* addRowAction(const char* name, const QString& text, const QKeySequence& keys, void (RunTable::*act)());
    std::vector<int> selectedRows() const;
    std::vector<std::filesystem::path> foldersOf(const std::vector<int>& rows) const;

    void rename();
    void annotate();
    void editColumn(int column);
    void toggleSelected();
    void drawSelected();
    void drawAll();
    void trash();
    void offerProjects();
    void refresh();

    RunTableModel* m_model;
    RunSession* m_session;
    QSortFilterProxyModel* m_sorted;
    QTreeView* m_view;
    QComboBox* m_project;
    QLineEdit* m_filter;
    PlainLabel* m_count;
    QList<QAction*> m_rowActions;
    QList<QAction*> m_labelActions;
    QAction* m_trashing;
};

} // namespace strata

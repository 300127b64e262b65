#pragma once

#include "data/ColumnRoles.h"

#include <QTableWidget>

namespace strata {

/// The first rows of a table, under a choice of role for each column.
class ColumnTable : public QTableWidget {
    Q_OBJECT

public:
    explicit ColumnTable(QWidget* parent = nullptr);

    void setColumns(std::vector<TableColumn> columns);
    const std::vector<TableColumn>& columns() const { return m_columns; }

signals:
    /// The user has changed one of columns().
    void roleChosen();

private:
    QWidget* makeRoleChoice(std::size_t index);
    void showRoles();

    std::vector<TableColumn> m_columns;
    /// These index m_columns, since a table of pixels has too many to show.
    std::vector<std::size_t> m_shown;
};

} // namespace strata

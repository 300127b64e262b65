#pragma once

#include <QFrame>

class QStandardItemModel;
class QTreeView;

namespace strata {

class PlainLabel;
struct CrossValidation;

/// Every metric of a cross-validation: pooled with its interval, and in each fold.
class FoldsTab : public QFrame {
    Q_OBJECT

public:
    explicit FoldsTab(QWidget* parent = nullptr);

    void setResults(const CrossValidation& results);

private:
    QStandardItemModel* m_rows;
    QTreeView* m_table;
    PlainLabel* m_method;
};

} // namespace strata

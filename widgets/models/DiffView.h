#pragma once

#include "diff/Diff.h"

#include <QStackedWidget>

class QCheckBox;
class QComboBox;
class QTableView;

namespace strata {

class BackgroundTask;
class ComparedModels;
class DiffModel;
class EmptyState;
class Notice;

/// Two of the compared models, layer by layer.
class DiffView : public QStackedWidget {
    Q_OBJECT

public:
    explicit DiffView(const ComparedModels* models, QWidget* parent = nullptr);

    /// Keeps the two that are chosen, but a new model is compared with the one before it, and a new listing with A.
    void refresh();

signals:
    /// A layer of the document's model.
    void layerChosen(const strata::LayerAddress& address);
    void modelWanted();
    void listingWanted();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* createPage();
    void setUpTable();
    void compare();
    void showDiff(Diff diff);
    void fitColumns();
    void choose(const QModelIndex& index);

    const ComparedModels* m_models;
    BackgroundTask* m_comparing;
    Diff m_diff;
    DiffModel* m_rows;
    QComboBox* m_a;
    QComboBox* m_b;
    QCheckBox* m_unchanged;
    Notice* m_summary;
    QTableView* m_table;
    EmptyState* m_empty;
};

} // namespace strata

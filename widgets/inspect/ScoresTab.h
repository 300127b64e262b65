#pragma once

#include "inspect/CheckpointScorer.h"

#include <QWidget>

class QStandardItemModel;
class QTreeView;

namespace strata {

class ChartCard;
class PlainLabel;

/// The scores of each class, output or character, beside the curves of the rows that are selected.
class ScoresTab : public QWidget {
    Q_OBJECT

public:
    explicit ScoresTab(QWidget* parent = nullptr);

    /// Null empties it.
    void setScored(std::shared_ptr<const ScoredSplit> scored);
    /// "By class"
    QString title() const;

signals:
    /// Of TaskView::table(), however the view is sorted.
    void rowActivated(int row);

private:
    void drawCurves();

    std::shared_ptr<const ScoredSplit> m_scored;
    QStandardItemModel* m_rows;
    QTreeView* m_table;
    PlainLabel* m_title;
    PlainLabel* m_summary;
    PlainLabel* m_chartTitle;
    ChartCard* m_chart;
};

} // namespace strata

#pragma once

#include "runtable/RunGroups.h"

#include <QFrame>

class QComboBox;

namespace strata {

class ScatterChart;

/// Each run's best validation against what it costs, with the Pareto front. Repeats give their mean.
class TradeoffCard : public QFrame {
    Q_OBJECT

public:
    explicit TradeoffCard(QWidget* parent = nullptr);

    void setGroups(std::vector<RunGroup> groups);

private:
    void redraw();

    std::vector<RunGroup> m_groups;
    QComboBox* m_cost;
    ScatterChart* m_chart;
};

} // namespace strata

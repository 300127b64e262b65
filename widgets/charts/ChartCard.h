#pragma once

#include <QFrame>

namespace strata {

class LineChart;

/// A chart in a frame, under a heading and the buttons for its view.
class ChartCard : public QFrame {
    Q_OBJECT

public:
    /// `heading` is a label, or a control that chooses what the chart shows. The card takes it.
    explicit ChartCard(QWidget* heading, QWidget* parent = nullptr);

    LineChart* chart() const { return m_chart; }

private:
    LineChart* m_chart;
};

} // namespace strata

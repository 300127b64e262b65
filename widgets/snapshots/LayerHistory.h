#pragma once

#include "snapshots/SnapshotView.h"

#include <string>

class QComboBox;
class QFrame;

namespace strata {

class HistogramChart;
class LineChart;

/// One layer over a whole run: the histograms of one of its tensors, and the curve of one of its figures.
class LayerHistory : public QWidget {
    Q_OBJECT

public:
    explicit LayerHistory(QWidget* parent = nullptr);

    /// Marks the step of the `chosen` snapshot. What the user picked to see stays, where this layer has it too.
    void showLayer(const Snapshots& snapshots, int chosen, const std::string& path);

private:
    void offerChoices();
    void drawHistograms();
    void drawFigure();

    Snapshots m_snapshots;
    int m_chosen = 0;
    std::string m_path;

    QFrame* m_histogramCard;
    QComboBox* m_tensorChoice;
    HistogramChart* m_histograms;
    QComboBox* m_figureChoice;
    LineChart* m_curve = nullptr;
};

} // namespace strata

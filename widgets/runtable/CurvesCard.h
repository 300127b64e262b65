#pragma once

#include "runtable/RunGroups.h"

#include <QWidget>

class QComboBox;
class QSlider;

namespace strata {

class BackgroundTask;
class ChartCard;

/// One metric of many runs, overlaid. It reads and prepares the curves in the background.
class CurvesCard : public QWidget {
    Q_OBJECT

public:
    explicit CurvesCard(QWidget* parent = nullptr);

    void setGroups(std::vector<RunGroup> groups);

signals:
    /// Some run's curve cannot be read. The others are drawn.
    void failed(const QString& message);

private:
    class Store;

    void offerMetrics();
    void offerEpochs(bool known);
    void redraw();

    std::vector<RunGroup> m_groups;
    QComboBox* m_metric;
    QComboBox* m_across;
    QSlider* m_smoothing;
    ChartCard* m_card;
    /// Touched only by the task's work.
    std::shared_ptr<Store> m_store;
    BackgroundTask* m_task;
    /// The metric that the user chose last.
    QString m_picked;
    bool m_axisPicked = false;
};

} // namespace strata

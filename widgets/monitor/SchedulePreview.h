#pragma once

#include "charts/Series.h"
#include "experiment/Training.h"

#include <QWidget>

namespace strata {

class Document;
class LineChart;
class PlainLabel;
class SampleCounter;

/// The rate of a schedule by step, at enough steps to draw it.
std::vector<ChartPoint> plannedRates(const Settings& schedule, const RunLength& length);

/// The document's learning rate over the whole run, and how long that run is on its data.
class SchedulePreview : public QWidget {
    Q_OBJECT

public:
    explicit SchedulePreview(Document* document, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void follow();
    void draw();
    QString describe(const RunLength& length) const;

    Document* m_document;
    SampleCounter* m_counter;
    LineChart* m_chart;
    PlainLabel* m_caption;
};

} // namespace strata

#pragma once

#include "charts/Chart.h"
#include "runner/RunData.h"

#include <QObject>

#include <memory>

class QComboBox;
class QTimer;

namespace strata {

class ChartCard;
class LineChart;
class PlainLabel;

/// Keeps the charts of a run up to date: the loss, one other measure, and the learning rate.
class RunCharts : public QObject {
    Q_OBJECT

public:
    enum class Across { Epoch, Step, Time };

    /// The cards become children of `parent`, which lays them out.
    explicit RunCharts(QWidget* parent);

    ChartCard* lossCard() const { return m_loss; }
    ChartCard* measureCard() const { return m_measure; }
    ChartCard* rateCard() const { return m_rate; }

    void setRun(std::shared_ptr<const RunData> run);
    void setAcross(Across across);
    void setSmoothing(double decay);
    /// Draws what the run has gained since the last call.
    void catchUp();
    /// The same, but it leaves the headings alone, as text costs more to draw than lines.
    void extendLines();

private:
    /// Where one metric's points go, and how many have gone.
    struct Feed {
        LineChart* chart;
        int line;
        Across across;
        std::size_t sent = 0;
    };

    void rebuild();
    void rebuildMeasure();
    void offerMeasures();
    void drawPlan();
    void addFeeds();
    void addFeed(const std::string& metric, LineChart* chart, const LineStyle& style);
    LineStyle styleOf(const std::string& source);
    void mark();
    /// A rule for each message that has a topic, or that has this one.
    std::vector<ChartMarker> pins(Across across, std::string_view topic = {}) const;
    std::string chosenMeasure() const;
    /// The plan has no times, so against time the rate is drawn by epoch.
    Across rateAcross() const { return m_across == Across::Time ? Across::Epoch : m_across; }
    static ChartAxis axisOf(Across across);

    std::shared_ptr<const RunData> m_run;
    Across m_across = Across::Epoch;
    QComboBox* m_choice;
    /// The measure that the user last picked, which other runs show too if they have it.
    QString m_picked;
    PlainLabel* m_rateHeading;
    ChartCard* m_loss;
    ChartCard* m_measure;
    ChartCard* m_rate;
    std::map<std::string, Feed> m_feeds;
    /// A source's place is its colour in every chart.
    std::vector<std::string> m_sources;
    QTimer* m_backlog;
};

} // namespace strata

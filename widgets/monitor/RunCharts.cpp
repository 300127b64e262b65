#include "monitor/RunCharts.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/SteadyBox.h"
#include "diagnostics/Diagnosis.h"
#include "monitor/MessageText.h"
#include "monitor/SchedulePreview.h"
#include "session/RunText.h"
#include "tasks/Metric.h"

#include <QComboBox>
#include <QTimer>

#include <algorithm>

namespace strata {
namespace {

/// Of each metric. A long stored run fills its charts over several turns of the event loop.
constexpr std::size_t pointsPerTurn = 50'000;
constexpr int grey = 7;

double position(const MetricPoint& point, RunCharts::Across across)
{
    switch (across) {
    case RunCharts::Across::Epoch: return point.epoch;
    case RunCharts::Across::Step: return static_cast<double>(point.step);
    case RunCharts::Across::Time: break;
    }
    return point.seconds / 60;
}

/// Whether a metric scores the model, unlike the loss, the rate and the speed.
bool isScore(const MetricName& name)
{
    return !name.source.empty() && name.source != "speed" && name.measure != "loss" && name.measure != "penalty";
}

ChartCard* makeCard(QWidget* heading, const char* name, const QString& title, QWidget* parent)
{
    auto* card = new ChartCard(heading, parent);
    card->chart()->setObjectName(name);
    card->chart()->setAccessibleName(title);
    return card;
}

} // namespace

RunCharts::RunCharts(QWidget* parent)
    : QObject(parent),
      m_choice(new QComboBox),
      m_rateHeading(new PlainLabel({}, PlainLabel::Role::Heading)),
      m_loss(makeCard(new PlainLabel(tr("Loss"), PlainLabel::Role::Heading), "lossChart", tr("Loss"), parent)),
      m_measure(makeCard(m_choice, "measureChart", tr("Chosen measure"), parent)),
      m_rate(makeCard(new SteadyBox(m_rateHeading), "rateChart", tr("Learning rate"), parent)),
      m_backlog(new QTimer(this))
{
    m_choice->setObjectName("measure");
    m_choice->setProperty("role", "heading");
    m_choice->setAccessibleName(tr("Measure to draw"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_choice, &QComboBox::activated, this, [this] {
        m_picked = m_choice->currentData().toString();
        rebuildMeasure();
        catchUp();
    });
    m_backlog->setSingleShot(true);
    connect(m_backlog, &QTimer::timeout, this, &RunCharts::catchUp);
}

void RunCharts::setRun(std::shared_ptr<const RunData> run)
{
    m_run = std::move(run);
    m_sources = {"train", "validation", "validation_average"};
    m_choice->clear();
    if (m_run) {
        const TaskType& task = m_run->experiment.training.task(analyse(m_run->experiment.model));
        const QString measure = QString::fromStdString(task.traits.mainMetric);
        m_choice->addItem(RunText::measure(measure.toStdString()), measure);
    }
    rebuild();
}

void RunCharts::setAcross(Across across)
{
    m_across = across;
    rebuild();
}

void RunCharts::setSmoothing(double decay)
{
    m_loss->chart()->setSmoothing(decay);
    m_measure->chart()->setSmoothing(decay);
}

void RunCharts::rebuild()
{
    m_feeds.clear();
    m_loss->chart()->clear();
    m_loss->chart()->setAxes(axisOf(m_across), {tr("Loss")});
    m_rateHeading->setText(tr("Learning rate"));
    m_rate->chart()->clear();
    m_rate->chart()->setAxes(axisOf(rateAcross()), {tr("Rate")});
    rebuildMeasure();
    catchUp();
}

void RunCharts::rebuildMeasure()
{
    LineChart* chart = m_measure->chart();
    std::erase_if(m_feeds, [&](const auto& entry) { return entry.second.chart == chart; });
    chart->clear();
    const auto format = metricNamed(chosenMeasure()).isShare ? ChartAxis::Format::Percent : ChartAxis::Format::Number;
    chart->setAxes(axisOf(m_across), {m_choice->currentText(), format});
}

void RunCharts::catchUp()
{
    if (!m_run)
        return;
    offerMeasures();
    extendLines();
    const MetricPoint* rate = m_run->isTraining() ? m_run->latest("learning_rate") : nullptr;
    m_rateHeading->setText(rate ? tr("Learning rate: %1").arg(formatMeasure(rate->value, 3)) : tr("Learning rate"));
}

void RunCharts::extendLines()
{
    if (!m_run)
        return;
    // The plan already holds the axes of the rate still.
    for (const ChartCard* card : {m_loss, m_measure})
        card->chart()->setGrowing(m_run->isTraining());
    drawPlan();
    addFeeds();
    for (auto& [metric, feed] : m_feeds) {
        const std::vector<MetricPoint>& points = m_run->curves.find(metric)->second;
        std::vector<ChartPoint> fresh;
        for (const std::size_t end = std::min(points.size(), feed.sent + pointsPerTurn); feed.sent < end; ++feed.sent)
            fresh.push_back({position(points[feed.sent], feed.across), points[feed.sent].value});
        feed.chart->extend(feed.line, fresh);
        if (feed.sent < points.size())
            m_backlog->start();
    }
    mark();
}

void RunCharts::offerMeasures()
{
    for (const auto& [metric, points] : m_run->curves) {
        const MetricName name(metric);
        const QString measure = QString::fromStdString(name.measure);
        if (!isScore(name) || m_choice->findData(measure) >= 0)
            continue;
        m_choice->addItem(RunText::measure(name.measure), measure);
        if (measure == m_picked) {
            m_choice->setCurrentIndex(m_choice->count() - 1);
            rebuildMeasure();
        }
    }
}

void RunCharts::drawPlan()
{
    LineChart* chart = m_rate->chart();
    const RunLength length = m_run->length();
    if (!chart->chart().lines.empty() || length.steps == 0)
        return;
    const double stepsPerUnit = rateAcross() == Across::Epoch ? static_cast<double>(length.stepsPerEpoch) : 1;
    const int line = chart->addLine({.label = tr("Planned"), .colour = grey, .kind = LineStyle::Kind::Dashed});
    for (const auto [step, rate] : plannedRates(m_run->experiment.training.learningRate, length))
        chart->append(line, {step / stepsPerUnit, rate});
}

void RunCharts::addFeeds()
{
    // Training and validation lead the legend, wherever their names sort.
    std::vector<std::string> metrics{"train/loss", "train/" + chosenMeasure(), "validation/loss",
                                     "validation/" + chosenMeasure()};
    for (const auto& [metric, points] : m_run->curves)
        metrics.push_back(metric);

    for (const std::string& metric : metrics) {
        if (m_feeds.contains(metric) || !m_run->curves.contains(metric))
            continue;
        const MetricName name(metric);
        if (metric == "learning_rate")
            addFeed(metric, m_rate->chart(), {.label = tr("Used")});
        else if (metric == "train/penalty")
            addFeed(metric, m_loss->chart(), {.label = tr("L2 penalty"), .colour = grey});
        else if (name.measure == "loss")
            addFeed(metric, m_loss->chart(), styleOf(name.source));
        else if (isScore(name) && name.measure == chosenMeasure())
            addFeed(metric, m_measure->chart(), styleOf(name.source));
    }
}

void RunCharts::addFeed(const std::string& metric, LineChart* chart, const LineStyle& style)
{
    m_feeds.emplace(metric, Feed{chart, chart->addLine(style), chart == m_rate->chart() ? rateAcross() : m_across});
}

LineStyle RunCharts::styleOf(const std::string& source)
{
    if (std::ranges::count(m_sources, source) == 0)
        m_sources.push_back(source);
    return {.label = RunText::source(source),
            .colour = static_cast<int>(std::ranges::find(m_sources, source) - m_sources.begin()),
            .kind = source == "train" ? LineStyle::Kind::Noisy : LineStyle::Kind::Dotted};
}

void RunCharts::mark()
{
    std::vector<ChartMarker> onRate = pins(rateAcross(), rateChangedTopic);
    if (const MetricPoint* now = m_run->latest("learning_rate"))
        onRate.push_back({.x = position(*now, rateAcross()), .y = now->value, .colour = 0});
    m_rate->chart()->setMarkers(std::move(onRate));

    std::vector<ChartMarker> markers = pins(m_across);
    const QString diverged = MessageText::pin(std::string(topicName(Topic::Divergence)));
    if (const MetricPoint* last = m_run->latest("train/loss");
        last != nullptr && m_run->record.state == RunState::Diverged &&
        std::ranges::count(markers, diverged, &ChartMarker::label) == 0) // With monitoring off, nothing has said so.
        markers.push_back({.x = position(*last, m_across), .label = diverged});
    m_loss->chart()->setMarkers(markers);
    // The charts stand side by side, so one set of labels does for both.
    for (ChartMarker& marker : markers)
        marker.label.clear();
    m_measure->chart()->setMarkers(std::move(markers));
}

std::vector<ChartMarker> RunCharts::pins(Across across, std::string_view topic) const
{
    std::vector<ChartMarker> markers;
    for (const RunMessage& message : m_run->messages) {
        if (message.topic.empty() || message.topic.starts_with(withdrawnPrefix) ||
            isWithdrawn(message, m_run->messages) || (!topic.empty() && message.topic != topic))
            continue;
        const bool forked =
            message.topic == resumedTopic && !m_run->record.parent.empty() && message.step == m_run->record.parentStep;
        if (const MetricPoint* point = m_run->atOrAfter("train/loss", message.step))
            markers.push_back({.x = position(*point, across),
                               .label = forked ? tr("Forked") : MessageText::pin(message.topic),
                               .colour = message.isFinding() ? std::nullopt : std::optional(grey)});
    }
    return markers;
}

std::string RunCharts::chosenMeasure() const
{
    return m_choice->currentData().toString().toStdString();
}

ChartAxis RunCharts::axisOf(Across across)
{
    switch (across) {
    case Across::Epoch: return {tr("Epoch")};
    case Across::Step: return {tr("Step"), ChartAxis::Format::Whole};
    case Across::Time: break;
    }
    return {tr("Minutes")};
}

} // namespace strata

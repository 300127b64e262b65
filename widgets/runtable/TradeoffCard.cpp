#include "runtable/TradeoffCard.h"

#include "charts/ScatterChart.h"
#include "common/TableCard.h"
#include "session/RunText.h"
#include "sweeps/Statistics.h"
#include "tasks/Metric.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include <cmath>
#include <set>

namespace strata {
namespace {

enum class Cost { Parameters, Macs, Time };

double costOf(const ComparedRun& run, Cost cost)
{
    if (cost == Cost::Time)
        return run.record.seconds;
    return static_cast<double>(cost == Cost::Macs ? run.settings->macs : run.record.parameters);
}

/// That of the newest run that has validated.
std::string decidingMetric(const std::vector<RunGroup>& groups)
{
    std::string deciding = "validation/accuracy";
    for (const RunGroup& group : groups) {
        for (const ComparedRun& run : group.runs) {
            if (const std::string metric = run.record.best.decidingMetric(); !metric.empty())
                deciding = metric;
        }
    }
    return deciding;
}

std::vector<ScatterPoint> pointsOf(const std::vector<RunGroup>& groups, const std::string& metric, Cost cost)
{
    std::vector<ScatterPoint> points;
    std::set<std::string> projects;
    for (const RunGroup& group : groups) {
        std::vector<double> costs;
        std::vector<double> scores;
        for (const ComparedRun& run : group.runs) {
            const double score = run.record.best.find(metric).value_or(NAN);
            if (std::isfinite(score) && (run.settings || cost == Cost::Time)) {
                costs.push_back(costOf(run, cost));
                scores.push_back(score);
            }
        }
        if (scores.empty())
            continue;
        const ChartPoint place{spreadOf(costs).mean, spreadOf(scores).mean};
        points.push_back({.label = group.label, .colour = group.colour, .place = place});
        if (!group.runs.front().log)
            projects.insert(group.runs.front().project);
    }
    // Scores on different data do not compete.
    if (projects.size() > 1)
        return points;
    std::vector<Tradeoff> options(points.size());
    std::ranges::transform(points, options.begin(), [&](const ScatterPoint& point) {
        return Tradeoff{.cost = point.place.x, .error = -metricNamed(metric).merit(point.place.y)};
    });
    const std::vector<bool> front = paretoFront(options);
    for (std::size_t at = 0; at < points.size(); ++at)
        points[at].leads = front[at];
    return points;
}

} // namespace

TradeoffCard::TradeoffCard(QWidget* parent) : QFrame(parent), m_cost(new QComboBox), m_chart(new ScatterChart)
{
    m_chart->setObjectName("tradeoff");
    m_chart->setAccessibleName(tr("Score against cost"));
    m_cost->setObjectName("cost");
    m_cost->setProperty("role", "heading");
    m_cost->setAccessibleName(tr("Cost to compare by"));
    m_cost->addItems({tr("Best for its parameters"), tr("Best for its MACs"), tr("Best for its training time")});

    QHBoxLayout* header = layOutCard(this, m_chart);
    header->setContentsMargins(spacing::normal, 0, 0, 0);
    header->addWidget(m_cost);
    header->addStretch();
    header->addWidget(exportButton(m_chart, m_chart));
    connect(m_cost, &QComboBox::currentIndexChanged, this, &TradeoffCard::redraw);
    redraw();
}

void TradeoffCard::setGroups(std::vector<RunGroup> groups)
{
    m_groups = std::move(groups);
    // A log tells no other cost.
    if (!m_groups.empty() &&
        std::ranges::all_of(m_groups, [](const RunGroup& group) { return group.runs[0].log != nullptr; }))
        m_cost->setCurrentIndex(static_cast<int>(Cost::Time));
    redraw();
}

void TradeoffCard::redraw()
{
    using enum ChartAxis::Format;
    const std::array<ChartAxis, 3> axes{
        {{tr("Parameters"), Whole}, {tr("MACs per sample"), Whole}, {tr("Training time (s)")}}};
    const std::string metric = decidingMetric(m_groups);
    m_chart->setPoints(axes.at(m_cost->currentIndex()),
                       {RunText::metric(metric), metricNamed(metric).isShare ? Percent : Number},
                       pointsOf(m_groups, metric, static_cast<Cost>(m_cost->currentIndex())));
}

} // namespace strata

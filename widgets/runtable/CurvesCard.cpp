#include "runtable/CurvesCard.h"

#include "charts/ChartCard.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "core/Error.h"
#include "runs/store/RunFolder.h"
#include "runtable/CurveLines.h"
#include "runtable/LoggedRuns.h"
#include "session/BackgroundTask.h"
#include "session/RunText.h"
#include "tasks/Metric.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSlider>
#include <QStandardItemModel>

#include <cmath>
#include <set>

namespace strata {
namespace {

/// The slider's steps to each factor of ten in the average's reach.
constexpr int stepsPerDecade = 10;

struct Drawing {
    std::vector<ChartLine> lines;
    QString problem;
};

QString metricTitle(const std::string& metric)
{
    if (metric == "learning_rate")
        return CurvesCard::tr("Learning rate");
    if (metric == "speed/samples_per_second")
        return CurvesCard::tr("Samples per second");
    if (metric == "speed/data_wait")
        return CurvesCard::tr("Share of time waiting for data");
    return metric.find('/') == std::string::npos ? QString::fromStdString(metric) : RunText::metric(metric);
}

const std::vector<MetricPoint>& loggedCurve(const TensorBoardLog& log, const std::string& metric)
{
    static const std::vector<MetricPoint> none;
    const auto found = log.curves.find(metric);
    return found == log.curves.end() ? none : found->second;
}

bool knowEpochs(const std::vector<RunGroup>& groups, const std::string& metric)
{
    return std::ranges::none_of(groups, [&](const RunGroup& group) {
        const TensorBoardLog* log = group.runs.front().log.get();
        return log && log->curves.contains(metric) && std::isnan(log->curves.at(metric).front().epoch);
    });
}

} // namespace

/// Keeps the one metric that is drawn, of the runs that are drawn, until a run has grown.
class CurvesCard::Store {
public:
    Drawing draw(const std::vector<RunGroup>& groups, const CurveOptions& options, const std::stop_token& stop)
    {
        Drawing drawing;
        std::set<Key> used;
        for (const RunGroup& group : groups) {
            std::vector<const Curve*> curves;
            for (const ComparedRun& run : group.runs) {
                if (stop.stop_requested())
                    return {};
                const Key key{run.folder, run.record.started, run.record.steps, options.metric};
                used.insert(key);
                const Curve& curve = run.log ? loggedCurve(*run.log, options.metric) : curveOf(key, drawing.problem);
                if (!curve.empty())
                    curves.push_back(&curve);
            }
            if (curves.empty())
                continue;
            ChartLine& line = drawing.lines.emplace_back(lineOf(curves, options));
            line.style.label = group.label;
            line.style.colour = group.colour;
        }
        std::erase_if(m_curves, [&](const auto& entry) { return !used.contains(entry.first); });
        return drawing;
    }

private:
    using Curve = std::vector<MetricPoint>;
    /// The folder, when the run began, its steps so far, and the metric.
    using Key = std::tuple<std::filesystem::path, std::int64_t, std::int64_t, std::string>;

    const Curve& curveOf(const Key& key, QString& problem)
    {
        const auto [entry, isNew] = m_curves.try_emplace(key);
        try {
            if (isNew)
                entry->second = std::move(readMetrics(std::get<0>(key) / RunFolder::metricsFile)[std::get<3>(key)]);
        } catch (const InputError& error) {
            problem = error.what();
        }
        return entry->second;
    }

    std::map<Key, Curve> m_curves;
};

CurvesCard::CurvesCard(QWidget* parent)
    : QWidget(parent),
      m_metric(new QComboBox),
      m_across(new QComboBox),
      m_smoothing(new QSlider(Qt::Horizontal)),
      m_store(std::make_shared<Store>()),
      m_task(new BackgroundTask(this))
{
    m_metric->setObjectName("curveMetric");
    m_metric->setAccessibleName(tr("Metric to draw"));
    m_across->setObjectName("curveAxis");
    m_across->setAccessibleName(tr("Horizontal axis"));
    m_across->addItems({tr("by epoch"), tr("by step"), tr("by time")});
    m_smoothing->setObjectName("curveSmoothing");
    m_smoothing->setAccessibleName(tr("Smoothing"));
    m_smoothing->setToolTip(tr("Smoothing. The raw curves stay faintly behind."));
    m_smoothing->setRange(0, 4 * stepsPerDecade);
    m_smoothing->setValue(13);
    m_smoothing->setFixedWidth(80);

    auto* heading = new QWidget;
    auto* row = new QHBoxLayout(heading);
    row->setContentsMargins({});
    row->setSpacing(spacing::tight);
    for (QComboBox* choice : {m_metric, m_across}) {
        choice->setProperty("role", "heading");
        choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        choice->setMinimumWidth(80);
        row->addWidget(choice);
    }
    row->addWidget(m_smoothing);
    m_card = new ChartCard(heading);
    m_card->chart()->setObjectName("curves");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_card);

    connect(m_metric, &QComboBox::activated, this, [this] { m_picked = m_metric->currentData().toString(); });
    connect(m_across, &QComboBox::activated, this, [this] { m_axisPicked = true; });
    for (QComboBox* choice : {m_metric, m_across})
        connect(choice, &QComboBox::currentIndexChanged, this, &CurvesCard::redraw);
    connect(m_smoothing, &QSlider::valueChanged, this, &CurvesCard::redraw);
    connect(m_task, &BackgroundTask::failed, this, &CurvesCard::failed);
}

void CurvesCard::setGroups(std::vector<RunGroup> groups)
{
    m_groups = std::move(groups);
    offerMetrics();
    redraw();
}

void CurvesCard::offerMetrics()
{
    // Validation comes first, then training, then the rest.
    std::set<std::pair<int, std::string>> metrics{{2, "train/loss"}};
    QString deciding = "train/loss";
    for (const RunGroup& group : m_groups) {
        for (const ComparedRun& run : group.runs) {
            for (const auto& [metric, value] : run.record.last.values)
                metrics.emplace(metric.starts_with("validation") ? 1 : metric.starts_with("train/") ? 2 : 3, metric);
            if (const std::string metric = run.record.best.decidingMetric(); !metric.empty())
                deciding = QString::fromStdString(metric);
        }
    }

    const QSignalBlocker quiet(m_metric);
    int row = 0;
    for (const auto& [order, metric] : metrics) {
        // Items are left alone where they can be, as the list may be open.
        if (m_metric->itemData(row) != QString::fromStdString(metric))
            m_metric->insertItem(row, metricTitle(metric), QString::fromStdString(metric));
        ++row;
    }
    while (m_metric->count() > row)
        m_metric->removeItem(row);
    const int picked = m_metric->findData(m_picked);
    m_metric->setCurrentIndex(picked >= 0 ? picked : std::max(m_metric->findData(deciding), 0));
}

void CurvesCard::offerEpochs(bool known)
{
    QStandardItem* byEpoch = qobject_cast<QStandardItemModel*>(m_across->model())->item(0);
    if (byEpoch->isEnabled() == known)
        return;
    byEpoch->setEnabled(known);
    m_across->setToolTip(known ? QString() : tr("A log that is drawn does not tell its epochs."));
    const QSignalBlocker quiet(m_across);
    if (known ? !m_axisPicked : m_across->currentIndex() == 0)
        m_across->setCurrentIndex(static_cast<int>(known ? CurveAxis::Epoch : CurveAxis::Step));
}

void CurvesCard::redraw()
{
    const std::string metric = m_metric->currentData().toString().toStdString();
    offerEpochs(knowEpochs(m_groups, metric));
    const CurveOptions options{.metric = metric,
                               .across = static_cast<CurveAxis>(m_across->currentIndex()),
                               .smoothing = 1 - std::pow(10, -m_smoothing->value() / double{stepsPerDecade})};
    m_smoothing->setVisible(options.metric.starts_with("train/"));
    const std::array<ChartAxis, 3> axes{{{tr("Epoch")}, {tr("Step"), ChartAxis::Format::Whole}, {tr("Time (s)")}}};
    const ChartAxis& across = axes.at(m_across->currentIndex());
    const bool share = metricNamed(options.metric).isShare;
    const ChartAxis upward{m_metric->currentText(), share ? ChartAxis::Format::Percent : ChartAxis::Format::Number};

    m_task->run(
        [store = m_store, groups = m_groups, options](const std::stop_token& stop) {
            return std::make_shared<Drawing>(store->draw(groups, options, stop));
        },
        [this, across, upward](const std::shared_ptr<Drawing>& drawing) {
            LineChart* chart = m_card->chart();
            if (chart->chart().xAxis.title != across.title || chart->chart().yAxis.title != upward.title)
                chart->resetView();
            chart->setAxes(across, upward);
            chart->setAccessibleName(upward.title);
            chart->setLines(std::move(drawing->lines));
            if (!drawing->problem.isEmpty())
                emit failed(tr("A run is left out of the curves. %1").arg(drawing->problem));
        });
}

} // namespace strata

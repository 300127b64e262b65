#include "monitor/SchedulePreview.h"

#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Text.h"
#include "experiment/Doubts.h"
#include "experiment/Schedule.h"
#include "session/Document.h"
#include "session/SampleCounter.h"

#include <QBoxLayout>
#include <QToolButton>

#include <algorithm>

namespace strata {
namespace {

constexpr std::int64_t drawnSteps = 1000;
/// Stands in until the data has been counted.
constexpr std::int64_t assumedStepsPerEpoch = 1000;

QString countedText(std::int64_t count, std::string_view noun)
{
    return QString::fromStdString(counted(count, noun));
}

} // namespace

std::vector<ChartPoint> plannedRates(const Settings& schedule, const RunLength& length)
{
    // The peak at the end of a short warm-up could fall between two evenly spaced steps.
    std::vector<std::int64_t> steps{1, schedule.integer("warmup"), length.steps};
    const std::int64_t stride = std::max<std::int64_t>(ceilDivide(length.steps, drawnSteps), 1);
    for (std::int64_t step = stride; step < length.steps; step += stride)
        steps.push_back(step);
    std::ranges::sort(steps);

    std::vector<ChartPoint> points;
    std::int64_t previous = 0;
    for (const std::int64_t step : steps) {
        if (step > std::exchange(previous, step) && step <= length.steps)
            points.push_back({static_cast<double>(step), plannedRate(schedule, length, step - 1)});
    }
    return points;
}

SchedulePreview::SchedulePreview(Document* document, QWidget* parent)
    : QWidget(parent),
      m_document(document),
      m_counter(new SampleCounter(this)),
      m_chart(new LineChart),
      m_caption(new PlainLabel({}, PlainLabel::Role::Muted))
{
    m_chart->setObjectName("schedule");
    m_chart->setAccessibleName(tr("Planned learning rate"));
    m_chart->setAxes({tr("Step"), ChartAxis::Format::Whole}, {tr("Rate")});
    m_chart->setFixedHeight(140);
    m_chart->setWheelZooms(false);
    m_caption->setObjectName("runLength");
    m_caption->setWordWrap(true);
    m_caption->setMinimumWidth(1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(spacing::tight);
    layout->addWidget(m_chart);
    auto* foot = new QHBoxLayout;
    foot->addWidget(m_caption, 1);
    foot->addWidget(exportButton(m_chart, m_chart), 0, Qt::AlignTop);
    layout->addLayout(foot);

    connect(document, &Document::changed, this, &SchedulePreview::follow);
    connect(m_counter, &SampleCounter::counted, this, &SchedulePreview::draw);
}

void SchedulePreview::showEvent(QShowEvent*)
{
    follow();
}

void SchedulePreview::follow()
{
    // Opening the data is work that edits on other pages should not cause.
    if (!isVisible())
        return;
    m_counter->count(m_document->experiment(), m_document->plan());
    draw();
}

void SchedulePreview::draw()
{
    const Training& training = m_document->experiment().training;
    const RunLength length =
        runLength(training, m_counter->samples().value_or(assumedStepsPerEpoch * training.batchSize()));
    m_chart->clear();
    if (length.steps > 0) {
        const int line = m_chart->addLine({.label = tr("Planned")});
        for (const ChartPoint point : plannedRates(training.learningRate, length))
            m_chart->append(line, point);
    }
    QStringList caption{describe(length)};
    if (m_counter->samples()) {
        for (const TrainingDoubt& doubt : trainingDoubts(training, m_document->plan(), length))
            caption << QString::fromStdString(doubt.message);
    }
    m_caption->setText(caption.join('\n'));
    const bool isFine = m_counter->problem().isEmpty() && caption.size() == 1;
    m_caption->setRole(isFine ? PlainLabel::Role::Muted : PlainLabel::Role::Warning);
}

QString SchedulePreview::describe(const RunLength& length) const
{
    const QString epoch = countedText(length.stepsPerEpoch, "step");
    if (const std::optional<std::int64_t> samples = m_counter->samples())
        return tr("%1: %2 an epoch, %3 in all.")
            .arg(countedText(*samples, "training sample"), epoch, countedText(length.steps, "step"));
    const QString reason = m_counter->problem().isEmpty() ? tr("Counting the samples…") : m_counter->problem();
    return tr("Drawn for %1 an epoch. %2").arg(epoch, reason);
}

} // namespace strata

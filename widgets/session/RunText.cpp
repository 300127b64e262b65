#include "session/RunText.h"

#include "common/Numbers.h"
#include "core/Text.h"
#include "runs/store/RunFolder.h"
#include "tasks/Metric.h"

#include <QStringList>

namespace strata {

MetricName::MetricName(std::string_view metric) : measure(metric)
{
    if (const std::size_t slash = metric.rfind('/'); slash != std::string_view::npos) {
        source = metric.substr(0, slash);
        measure = metric.substr(slash + 1);
    }
}

QString RunText::source(const std::string& source)
{
    if (source == "train")
        return tr("Training");
    if (source == "validation")
        return tr("Validation");
    if (source == "validation_average")
        return tr("Validation, averaged weights");
    return QString::fromStdString(source);
}

QString RunText::measure(const std::string& measure)
{
    return QString::fromStdString(metricNamed(measure).title);
}

QString RunText::metric(const std::string& metric)
{
    const MetricName name(metric);
    const QString measured = QString::fromStdString(metricNamed(metric).phrase());
    return name.source == "validation_average" ? tr("Validation %1, averaged weights").arg(measured)
                                               : tr("%1 %2").arg(source(name.source), measured);
}

QString RunText::value(const std::string& measure, double value)
{
    return metricNamed(measure).isShare ? formatPercent(value) : formatMeasure(value);
}

QString RunText::state(const RunRecord& record, const std::optional<RunProgress>& progress)
{
    if (progress && progress->paused)
        return progress->waitsForSpace ? tr("Disk full") : tr("Paused");
    if (progress) {
        switch (progress->phase) {
        case RunPhase::Preparing: return tr("Preparing");
        case RunPhase::Training: return tr("Training");
        case RunPhase::Validating: return tr("Validating");
        case RunPhase::Saving: return tr("Saving");
        }
    }
    switch (record.state) {
    case RunState::Running: return tr("Running elsewhere");
    case RunState::Finished: return missesBaseline(record) ? tr("Not above baseline") : tr("Finished");
    case RunState::Stopped: return tr("Stopped");
    case RunState::Diverged: return tr("Diverged");
    case RunState::Failed: break;
    }
    return isInterrupted(record) ? tr("Interrupted") : tr("Failed");
}

bool RunText::isInterrupted(const RunRecord& record)
{
    return record.failure == processDiedFailure;
}

bool RunText::missesBaseline(const RunRecord& record)
{
    return record.state == RunState::Finished && record.steps > 0 && !record.shortfall().empty();
}

QColor Colours::* RunText::stateColour(const RunRecord& record)
{
    switch (record.state) {
    case RunState::Running: return &Colours::accent;
    case RunState::Finished: return missesBaseline(record) ? &Colours::warning : &Colours::success;
    case RunState::Stopped: return &Colours::mutedText;
    case RunState::Diverged:
    case RunState::Failed: break;
    }
    return &Colours::error;
}

QString RunText::status(const QString& name, const RunData& run)
{
    QStringList parts{name};
    if (!run.progress) {
        parts << tr("%1 at step %2, after %3")
                     .arg(state(run.record, {}), count(run.record.steps), duration(run.record.seconds));
        return parts.join(" · ");
    }
    const RunProgress& progress = *run.progress;
    if (progress.paused || progress.phase != RunPhase::Training)
        parts << state(run.record, progress);
    if (progress.phase != RunPhase::Preparing)
        parts << tr("Epoch %1 of %2").arg(count(progress.epoch()), count(progress.epochs()))
              << tr("step %1").arg(count(progress.step));
    if (progress.samplesPerSecond && !progress.paused)
        parts << tr("%1 samples/s").arg(formatMeasure(*progress.samplesPerSecond, 3));
    if (progress.secondsLeft)
        parts << tr("%1 left").arg(duration(*progress.secondsLeft));
    return parts.join(" · ");
}

QString RunText::count(std::int64_t count)
{
    return QString::fromStdString(formatCount(count));
}

QString RunText::duration(double seconds)
{
    return QString::fromStdString(formatDuration(seconds));
}

} // namespace strata

#include "monitor/RunHeader.h"

#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/SteadyBox.h"
#include "core/Text.h"
#include "session/RunText.h"

#include <QBoxLayout>
#include <QProgressBar>

namespace strata {
namespace {

constexpr int barSteps = 1000;
constexpr auto unknown = "–";

/// The latest value of a live run, and the mean over a stored one.
std::optional<double> typical(const RunData& run, std::string_view metric)
{
    const auto found = run.curves.find(metric);
    if (found == run.curves.end())
        return std::nullopt;
    if (run.isTraining())
        return found->second.back().value;
    double sum = 0;
    for (const MetricPoint& point : found->second)
        sum += point.value;
    return sum / static_cast<double>(found->second.size());
}

QString scoreCaption(const std::string& measure)
{
    if (measure == "accuracy")
        return RunHeader::tr("Best accuracy");
    if (measure == "mae")
        return RunHeader::tr("Mean error");
    if (measure == "cer")
        return RunHeader::tr("Lowest error rate");
    return measure == "loss" ? RunHeader::tr("Lowest loss") : RunHeader::tr("Best validation");
}

} // namespace

RunHeader::RunHeader(QWidget* parent)
    : QFrame(parent),
      m_name(new PlainLabel({}, PlainLabel::Role::Title)),
      m_state(new PlainLabel),
      m_facts(new PlainLabel({}, PlainLabel::Role::Muted)),
      m_bar(new QProgressBar),
      m_figures(new QHBoxLayout),
      m_epoch(addFigure("epochFigure", tr("Epoch"), 3)),
      m_step(addFigure("stepFigure", tr("Step"), 5)),
      m_speed(addFigure("speedFigure", tr("Samples/s"), 3)),
      m_time(addFigure("timeFigure", {}, 4)),
      m_wait(addFigure("waitFigure", tr("Waiting for data"), 4)),
      m_score(addFigure("scoreFigure", {}, 5)),
      m_baseline(addFigure("baselineFigure", tr("Baseline"), 3))
{
    setProperty("role", "card");
    m_name->setObjectName("runName");
    m_name->setMinimumWidth(1);
    m_state->setObjectName("runState");
    m_state->setProperty("state", "running");
    m_facts->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_facts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_bar->setAccessibleName(tr("Progress of the run"));
    m_bar->setTextVisible(false);
    m_bar->setRange(0, barSteps);

    auto* title = new QHBoxLayout;
    title->setSpacing(spacing::normal);
    title->addWidget(m_name);
    title->addWidget(m_state);
    title->addWidget(m_facts, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::normal, spacing::wide, spacing::normal);
    layout->setSpacing(spacing::normal);
    layout->addLayout(title);
    layout->addWidget(m_bar);
    layout->addLayout(m_figures);
}

RunHeader::Figure RunHeader::addFigure(const char* name, const QString& caption, int stretch)
{
    const Figure figure{new PlainLabel(caption, PlainLabel::Role::Muted),
                        new PlainLabel({}, PlainLabel::Role::Heading)};
    figure.value->setObjectName(name);
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    for (QLabel* label : {figure.caption, figure.value}) {
        // Columns keep their places while the digits change.
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        column->addWidget(new SteadyBox(label));
    }
    m_figures->addLayout(column, stretch);
    return figure;
}

void RunHeader::setName(const QString& name)
{
    m_name->setText(name);
}

void RunHeader::showRun(const RunData& run)
{
    const RunRecord& record = run.record;
    m_state->setText(RunText::state(record, run.progress));
    const bool isHeldUp = RunText::isInterrupted(record) || RunText::missesBaseline(record) ||
                          (run.progress && run.progress->waitsForSpace);
    setStyleProperty(m_state, "state",
                     isHeldUp ? "held" : QString::fromStdString(std::string(stateName(record.state))));

    QStringList facts;
    if (!record.parent.empty())
        facts << tr("Fork of %1").arg(QString::fromStdString(std::filesystem::path(record.parent).filename()));
    if (record.syntheticData)
        facts << tr("Synthetic data");
    if (!record.device.empty())
        facts << QString::fromStdString(counted(record.trainable, "trainable parameter"))
              << QString::fromStdString(record.device).toUpper();
    m_facts->setText(facts.join(" · "));
    m_facts->setToolTip(plainToolTip(QString::fromStdString(record.deviceDescription)));

    showProgress(run);
    showScore(run);
}

void RunHeader::showProgress(const RunData& run)
{
    RunProgress progress = run.standing();
    const bool isOver = run.record.state != RunState::Running;
    if (isOver)
        progress.samplesPerSecond = typical(run, "speed/samples_per_second");
    const auto outOf = [&](std::int64_t done, std::int64_t all) -> QString {
        return progress.phase == RunPhase::Preparing ? unknown
                                                     : tr("%1 of %2").arg(RunText::count(done), RunText::count(all));
    };
    m_bar->setValue(static_cast<int>(progress.step * barSteps / std::max<std::int64_t>(progress.length.steps, 1)));
    m_epoch.value->setText(outOf(progress.epoch(), progress.epochs()));
    m_step.value->setText(outOf(progress.step, progress.length.steps));
    m_speed.value->setText(progress.samplesPerSecond ? formatMeasure(*progress.samplesPerSecond, 3) : unknown);

    const std::optional<double> seconds = isOver ? progress.seconds : progress.secondsLeft;
    m_time.caption->setText(isOver ? tr("Time taken") : tr("Time left"));
    m_time.value->setText(seconds ? RunText::duration(*seconds) : unknown);
    const std::optional<double> wait = typical(run, "speed/data_wait");
    m_wait.value->setText(wait ? formatPercent(*wait, 1) : unknown);
}

void RunHeader::showScore(const RunData& run)
{
    const Scores& best = run.record.best;
    // The loss of a regression is in the network's units, which tell nobody anything.
    const bool hasUnits = best.find("validation/mae") && best.decidingMetric() == "validation/loss";
    const std::string metric = hasUnits ? "validation/mae" : best.decidingMetric();
    const MetricName name(metric);
    const std::optional<double> score = best.find(metric);
    m_score.caption->setText(scoreCaption(name.measure));
    m_score.value->setText(score ? RunText::value(name.measure, *score) : unknown);
    m_score.value->setToolTip(score ? tr("On the validation split, at step %1").arg(RunText::count(best.step)) : "");

    const Baseline& baseline = run.record.baseline;
    const bool isKnown = baseline.metrics.contains(name.measure);
    m_baseline.value->setText(isKnown ? RunText::value(name.measure, baseline.metrics.at(name.measure)) : unknown);
    m_baseline.value->setToolTip(
        isKnown ? plainToolTip(tr("The score of %1").arg(QString::fromStdString(baseline.rule))) : "");
}

} // namespace strata

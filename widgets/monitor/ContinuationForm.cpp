#include "monitor/ContinuationForm.h"

#include "common/ValueEdit.h"
#include "runs/store/RunFolder.h"
#include "session/Document.h"
#include "session/RunSession.h"
#include "session/RunText.h"
#include "settings/SettingKinds.h"

#include <QComboBox>

#include <ranges>

namespace strata {
namespace {

/// "Step 1,200 · 91.25% · best"
QString describeCheckpoint(const RunData& run, std::int64_t step)
{
    QStringList parts{ContinuationForm::tr("Step %1").arg(RunText::count(step))};
    const std::string metric = run.record.best.decidingMetric();
    if (const MetricPoint* score = run.atOrAfter(metric, step); score != nullptr && score->step == step)
        parts << RunText::value(MetricName(metric).measure, score->value);
    if (!metric.empty() && step == run.record.best.step)
        parts << ContinuationForm::tr("best");
    return parts.join(" · ");
}

} // namespace

ContinuationForm::ContinuationForm(Origin::Way way, const Document* document, RunSession* session, QWidget* parent)
    : InlineForm(way == Origin::Way::Fork ? "forkForm" : "extendForm",
                 way == Origin::Way::Fork ? tr("Fork") : tr("Extend"), parent),
      m_way(way),
      m_document(document),
      m_session(session)
{
    using namespace setting;
    static const Setting factor = required(number("rateFactor", tr("Rate factor").toStdString(), 1.0, positive,
                                                  tr("Multiplies the learning rate from there on").toStdString()));
    static const Setting limit = required(integer("limit", {}, std::int64_t{1}, {.low = 1, .high = 1e8},
                                                  tr("Counted from the very start of the run").toStdString()));
    if (way == Origin::Way::Fork) {
        m_checkpoint = new QComboBox;
        m_checkpoint->setObjectName("checkpoint");
        m_checkpoint->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        addField(tr("From checkpoint"), m_checkpoint);
        m_settings = new QComboBox;
        m_settings->setObjectName("forkSettings");
        m_settings->addItem(tr("The run's own"), "own");
        m_settings->addItem(tr("The open experiment's"), "open");
        addField(tr("Settings"), m_settings);
        m_factor = addValue(factor);
        connect(m_checkpoint, &QComboBox::activated, this, &ContinuationForm::suggestLimit);
        connect(m_settings, &QComboBox::activated, this, &ContinuationForm::suggestLimit);
        connect(document, &Document::changed, this, [this] {
            if (!isHidden() && takesOpenExperiment())
                suggestLimit();
        });
    }
    m_limit = addValue(limit);
}

void ContinuationForm::ask()
{
    if (m_way == Origin::Way::Fork) {
        listCheckpoints();
        m_factor->setValue(1.0);
    }
    suggestLimit();
    open();
}

void ContinuationForm::listCheckpoints()
{
    const RunData& run = *m_session->shown();
    const std::vector<std::int64_t> steps = savedSteps(run);
    m_checkpoint->clear();
    for (const std::int64_t step : std::views::reverse(steps))
        m_checkpoint->addItem(describeCheckpoint(run, step), QString::number(step));
}

void ContinuationForm::suggestLimit()
{
    const Training& training = base().training;
    const std::int64_t samples = m_session->shown()->record.trainingSamples;
    const RunLength length = runLength(training, samples);
    m_limitKey = decidingLimit(training, samples);
    const bool inSteps = m_limitKey == "steps";
    // With nothing left to do, as much again.
    const std::int64_t steps = length.steps > firstStep() ? length.steps : firstStep() + length.steps;
    m_limit->setValue(std::max<std::int64_t>(inSteps ? steps : ceilDivide(steps, length.stepsPerEpoch), 1));
    relabel(m_limit, inSteps ? tr("Steps in all") : tr("Epochs in all"));
    review();
}

bool ContinuationForm::takesOpenExperiment() const
{
    return m_settings != nullptr && m_settings->currentData() == "open";
}

const Experiment& ContinuationForm::base() const
{
    return takesOpenExperiment() ? m_document->experiment() : m_session->shown()->experiment;
}

/// With another batch size, a fork keeps its epoch and not its step.
std::int64_t ContinuationForm::firstStep() const
{
    const RunRecord& record = m_session->shown()->record;
    const std::int64_t step = m_checkpoint != nullptr ? m_checkpoint->currentData().toLongLong() : record.steps;
    return step * runLength(base().training, record.trainingSamples).stepsPerEpoch / record.stepsPerEpoch;
}

/// What ended the run early would end it again at once.
bool ContinuationForm::liftsEarlyEnd() const
{
    const RunRecord& record = m_session->shown()->record;
    return !takesOpenExperiment() && record.state == RunState::Finished && record.steps < record.plannedSteps;
}

Continuation ContinuationForm::continuation() const
{
    Continuation continuation{.origin = {.way = m_way, .run = m_session->shown()->folder},
                              .experiment = withLimit(base(), m_limitKey, std::get<std::int64_t>(m_limit->value()))};
    if (liftsEarlyEnd())
        continuation.experiment->training.settings.set("patience", {}).set("target_loss", {});
    if (m_way == Origin::Way::Fork) {
        continuation.origin.checkpoint = m_checkpoint->currentData().toString().toStdString();
        continuation.origin.rateFactor = std::get<double>(m_factor->value());
    }
    return continuation;
}

InlineForm::Outlook ContinuationForm::outlook() const
{
    if (m_checkpoint != nullptr && m_checkpoint->count() == 0)
        return {tr("This run has saved no checkpoint."), false};
    const Training training = continuation().experiment->training;
    const std::int64_t last = runLength(training, m_session->shown()->record.trainingSamples).steps;
    if (last <= firstStep())
        return {tr("That leaves no step to train. Give a higher limit."), false};

    QStringList sentences{(m_way == Origin::Way::Fork
                               ? tr("A new run trains steps %1 to %2, and this one stays as it is.")
                               : tr("The run goes on with steps %1 to %2."))
                              .arg(RunText::count(firstStep() + 1), RunText::count(last))};
    const std::string& schedule = training.learningRate.type();
    if ((schedule == "cosine" || schedule == "one_cycle") && last != m_session->shown()->record.plannedSteps)
        sentences << tr("The rate follows its schedule over the new length.");
    if (liftsEarlyEnd())
        sentences << tr("Patience and the target loss no longer end it.");
    return {sentences.join(' ')};
}

void ContinuationForm::carryOut()
{
    m_session->goOn(continuation());
}

} // namespace strata

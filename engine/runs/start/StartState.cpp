#include "runs/start/StartState.h"

#include "core/Error.h"
#include "core/Text.h"
#include "diagnostics/Recalibration.h"
#include "runs/start/Preparation.h"
#include "runs/store/RateChanges.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

using Level = RunMessage::Level;

constexpr const char* forkInstead = "Fork the run to change that.";

bool fits(const Tensors& stored, const std::string& name, const Tensor& needed)
{
    const auto found = stored.find(name);
    return found != stored.end() && found->second.shape == needed.shape;
}

/// What a resumed run and a fork have in common: a stored run, read as far as one of its checkpoints.
class StoredStart {
public:
    StoredStart(const Origin& origin, Preparation& preparation)
        : m_origin(origin),
          m_preparation(preparation),
          m_run(origin.run),
          m_before(m_run.experiment()),
          m_recovery(recover()),
          m_recalibration(preparation.experiment(), preparation.dataset(), preparation.trainer(),
                          [this](const std::string& warning) { say(Level::Warning, warning); })
    {
        m_recovery.state = m_recalibration.trainerState(std::move(m_recovery.state));
        m_start.record = preparation.start().record;
        m_start.splits = preparation.start().splits;
        if (m_recovery.checkpoint)
            m_start.position = m_recovery.checkpoint->position;
        m_start.isSaved = m_recovery.checkpoint.has_value();
        for (const Recovery::Damage& damage : m_recovery.damaged)
            say(Level::Warning, damage.cause + " The run falls back to an earlier checkpoint.");
    }

    StartState resume() &&
    {
        requireSameCourse();
        const RunRecord& old = m_run.record();
        RunRecord& record = m_start.record;
        record.started = old.started;
        record.version = old.version;
        record.parent = old.parent;
        record.parentStep = old.parentStep;
        record.rateChanges = old.rateChanges;
        reportChangedData();
        record.dataFingerprint = old.dataFingerprint;
        reportChangedArithmetic();

        if (m_recovery.checkpoint) {
            requireSameTensors(m_preparation.trainer().saveState());
            m_preparation.trainer().restoreState(m_recovery.state, step());
            if (!m_origin.recalibrate)
                m_start.scores = m_recovery.checkpoint->scores;
        }
        if (record.stepsPerEpoch != old.stepsPerEpoch)
            m_start.position.epochsClosed = step() / record.stepsPerEpoch;
        record.best = bestBefore(m_run, step());
        if (m_start.scores.beats(record.best))
            record.best = m_start.scores;
        keepFormerBests();
        m_start.history = historyUpTo(m_run, step(), !m_start.scores.values.empty());
        reportMissingCurves();
        m_start.damaged = m_recovery.damaged;
        return conclude(m_recovery.checkpoint ? fmt::format("Resumed from step {}.", formatCount(step()))
                                              : "Resumed from the start: the run had not saved a checkpoint yet.");
    }

    StartState fork() &&
    {
        const RunRecord& old = m_run.record();
        RunRecord& record = m_start.record;
        record.parent = m_run.path().string();
        record.parentStep = step();
        if (m_preparation.experiment().data == m_before.data)
            reportChangedData();
        m_start.position.validationsWaited = 0;
        m_start.position.closedLoss.reset();

        if (record.stepsPerEpoch == old.stepsPerEpoch) {
            m_start.history = historyUpTo(m_run, step(), false);
            record.rateChanges = old.rateChanges;
            std::erase_if(record.rateChanges, [&](const RateChange& change) { return change.step > step(); });
        } else {
            keepTheEpoch();
        }
        if (m_recovery.checkpoint) {
            m_preparation.trainer().restoreState(inheritedState(), step());
            m_recalibration.measure(Recalibration::Effort::Brief);
            m_start.stateToSave = m_recalibration.checkpointState().copy();
        }
        return conclude(fmt::format("Forked from {} at step {}.", m_run.path().filename().string(),
                                    formatCount(record.parentStep)));
    }

private:
    std::int64_t step() const { return m_start.position.step; }
    const Training& training() const { return m_preparation.experiment().training; }
    void say(Level level, const std::string& text) { m_notes.push_back({.level = level, .text = text}); }

    Recovery recover() const
    {
        if (m_origin.way == Origin::Way::Resume)
            return recoverNewest(m_run);
        if (m_origin.checkpoint != "last")
            return recoverExactly(m_run, m_origin.checkpoint);
        const bool diverged = m_run.record().state == RunState::Diverged;
        return recoverNewest(m_run, diverged ? lastGoodStep(m_run).value_or(-1) : INT64_MAX);
    }

    /// The place in the data follows from these.
    void requireSameCourse() const
    {
        for (const char* key : {"batch_size", "seed"}) {
            const std::int64_t was = m_before.training.settings.integer(key);
            if (training().settings.integer(key) != was)
                throw InputError("training.{}: a resumed run keeps it at {}. {}", key, was, forkInstead);
        }
    }

    void requireSameTensors(const Tensors& needed) const
    {
        const std::string file = m_recovery.checkpoint->file.string();
        for (const auto& [name, tensor] : needed) {
            if (!fits(m_recovery.state, name, tensor))
                throw InputError("{} has no {} of {}, which these settings need. {}", file, name,
                                 formatShape(tensor.shape), forkInstead);
        }
        for (const auto& [name, tensor] : m_recovery.state) {
            if (!needed.contains(name))
                throw InputError("{} has {}, which these settings would lose. {}", file, name, forkInstead);
        }
    }

    void reportChangedData()
    {
        const RunRecord& old = m_run.record();
        const RunRecord& now = m_start.record;
        if (now.dataFingerprint == old.dataFingerprint)
            return;
        const std::string change =
            now.trainingSamples == old.trainingSamples
                ? "samples were replaced, reordered or relabelled, or another split has grown or shrunk"
                : fmt::format("it had {} and has {}", counted(old.trainingSamples, "training sample"),
                              formatCount(now.trainingSamples));
        say(Level::Warning, fmt::format("The data has changed since the run began: {}. What it has trained on stays "
                                        "in its training split.",
                                        change));
    }

    void keepFormerBests()
    {
        RunRecord& record = m_start.record;
        record.formerBests = m_run.record().formerBests;
        const bool sameData = m_preparation.start().record.dataFingerprint == m_run.record().dataFingerprint &&
                              m_preparation.experiment().data == m_before.data;
        if (!sameData && !record.best.values.empty() && std::ranges::count(record.formerBests, record.best.step) == 0)
            record.formerBests.push_back(record.best.step);
    }

    void reportMissingCurves()
    {
        const std::int64_t logged = m_start.history.latest().step;
        const bool beganNewCurves = logged == 0 && !m_start.record.parent.empty();
        if (logged < step() && !beganNewCurves)
            say(Level::Warning, fmt::format("{} ends at step {}, before the checkpoint, so the curves will have a gap.",
                                            RunFolder::metricsFile, formatCount(logged)));
    }

    void reportChangedArithmetic()
    {
        const RunRecord& old = m_run.record();
        const RunRecord& now = m_start.record;
        const bool sameKernels = old.kernels.empty() || old.kernels == now.kernels;
        if (!sameKernels || old.device != now.device || old.threads != now.threads || old.replicas != now.replicas)
            say(Level::Note, fmt::format("The run computed on {} and now computes on {}, so it will differ from an "
                                         "unbroken run by rounding.",
                                         sameKernels ? old.deviceDescription : old.kernels,
                                         sameKernels ? now.deviceDescription : now.kernels));
    }

    /// With another number of steps in an epoch, the old steps and their curves would mean something else.
    void keepTheEpoch()
    {
        const RunRecord& old = m_run.record();
        RunRecord& record = m_start.record;
        RunPosition& position = m_start.position;
        const double factor = rateFactorAfter(old.rateChanges, step());
        const double epoch = static_cast<double>(step()) / static_cast<double>(old.stepsPerEpoch);
        position.step = std::llround(epoch * static_cast<double>(record.stepsPerEpoch));
        position.epochsClosed = position.step / record.stepsPerEpoch;
        if (factor != 1)
            changeRate(record.rateChanges, {.step = step(), .factor = factor});
        if (m_recovery.checkpoint)
            say(Level::Note, fmt::format("An epoch had {} and now has {}. The fork keeps its place, epoch {:.4g}, "
                                         "which is now step {}, and starts new curves.",
                                         counted(old.stepsPerEpoch, "step"), formatCount(record.stepsPerEpoch), epoch,
                                         formatCount(step())));
    }

    /// The stored tensors that still fit, and fresh ones for the rest.
    Tensors inheritedState()
    {
        Tensors& stored = m_recovery.state;
        if (training().optimizer.type() != m_before.training.optimizer.type())
            std::erase_if(stored, [](const auto& entry) { return entry.first.starts_with("optimizer/"); });

        Tensors state = m_preparation.trainer().saveState();
        std::vector<std::string> fresh;
        for (auto& [name, tensor] : state) {
            if (fits(stored, name, tensor))
                tensor = stored.at(name);
            else if (name.find('/') == std::string::npos)
                fresh.push_back(name);
        }
        for (const PlannedTensor& weight : m_preparation.trainer().weights().tensors()) {
            const std::string average = Trainer::averagePrefix + weight.name;
            if (state.contains(average) && !fits(stored, average, state.at(average)))
                state.at(average) = state.at(weight.name);
        }
        if (!fresh.empty())
            say(Level::Warning, fmt::format("The model has changed, so the fork has {}: {}.",
                                            counted(std::ssize(fresh), "fresh tensor"), listOfNames(fresh)));
        return state;
    }

    void applyRate()
    {
        std::vector<RateChange>& changes = m_start.record.rateChanges;
        // A new schedule is meant as it is written, not times an old correction.
        const bool sameSchedule = training().learningRate == m_before.training.learningRate;
        const double factor = m_origin.rateFactor * (sameSchedule ? rateFactorAfter(changes, step()) : 1);
        if (m_origin.rateFactor != 1 || (!sameSchedule && !changes.empty()))
            changeRate(changes, {.step = step(), .factor = factor});
        Trainer& trainer = m_preparation.trainer();
        trainer.setRateFactor(factor);
        if (m_origin.rateFactor != 1 || !sameSchedule)
            m_notes.push_back(rateMessage(trainer.scheduledRate() * factor));
    }

    StartState conclude(const std::string& text)
    {
        if (!m_recovery.checkpoint)
            m_preparation.applyStartingWeights();
        applyRate();
        RunRecord& record = m_start.record;
        record.steps = step();
        record.seconds = m_start.position.seconds;
        record.last = m_start.history.latest();

        const std::vector<RunMessage>& said = m_start.history.messages;
        std::vector<RunMessage>& messages = m_start.messages;
        messages.push_back({.text = text, .topic = resumedTopic});
        std::ranges::copy_if(m_preparation.start().messages, std::back_inserter(messages),
                             [&](const RunMessage& message) {
                                 return std::ranges::find(said, message.text, &RunMessage::text) == said.end();
                             });
        std::ranges::copy(m_notes, std::back_inserter(messages));
        return std::move(m_start);
    }

    const Origin& m_origin;
    Preparation& m_preparation;
    RunFolder m_run;
    Experiment m_before;
    Recovery m_recovery;
    Recalibration m_recalibration;
    std::vector<RunMessage> m_notes;
    StartState m_start;
};

} // namespace

StartState restoreStart(const Origin& origin, Preparation& preparation)
{
    StoredStart stored(origin, preparation);
    return origin.way == Origin::Way::Resume ? std::move(stored).resume() : std::move(stored).fork();
}

} // namespace strata

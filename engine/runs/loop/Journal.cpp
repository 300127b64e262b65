#include "runs/loop/Journal.h"

#include "runs/store/Failure.h"
#include "runs/store/RateChanges.h"

namespace strata {

Journal::Journal(RunWriter& writer, Pacer& pacer, RunObserver& observer, const RunPosition& position, RunRecord record,
                 bool waitsForSpace)
    : m_writer(writer),
      m_pacer(pacer),
      m_observer(observer),
      m_position(position),
      m_record(std::move(record)),
      m_waitsForSpace(waitsForSpace)
{
    m_observer.recorded(m_record);
}

void Journal::log(const std::string& metric, double value)
{
    const double epoch = static_cast<double>(m_position.step) / static_cast<double>(m_record.stepsPerEpoch);
    const Scalar scalar{metric,
                        {.step = m_position.step, .epoch = epoch, .seconds = m_position.seconds, .value = value}};
    m_writer.add(scalar);
    m_observer.measured(scalar);
    m_record.last.step = m_position.step;
    m_record.last.values[metric] = value;
}

void Journal::snap(const Snapshot& snapshot)
{
    m_writer.add(snapshot);
    m_observer.snapped(snapshot);
}

void Journal::say(RunMessage message)
{
    message.step = m_position.step;
    m_writer.add(message);
    m_observer.said(message);
}

void Journal::flush()
{
    persist([this] { m_writer.flush(); });
}

void Journal::recordRateFactor(double factor)
{
    changeRate(m_record.rateChanges, {.step = m_position.step, .factor = factor});
    persist([this] { m_writer.write(m_record); });
    m_observer.recorded(m_record);
}

void Journal::save(const Scores& scores, const LentTensors& state)
{
    RunRecord record = m_record;
    record.steps = m_position.step;
    record.seconds = m_position.seconds;
    if (scores.beats(record.best))
        record.best = scores;
    persist([&] { m_writer.save(m_position, scores, state, record); });
    m_record = std::move(record);
    m_observer.recorded(m_record);
}

void Journal::close(RunState state, const std::string& failure)
{
    m_record.state = state;
    m_record.failure = failure;
    m_record.steps = m_position.step;
    m_record.seconds = m_position.seconds;
    // Each gets its turn: on a full disk the small record may fit where the logs do not.
    for (const auto& write : {std::function([this] { m_writer.flush(); }), //
                              std::function([this] { m_writer.write(m_record); })}) {
        try {
            persist(write);
        } catch (const std::exception& error) {
            // With its lock gone, the folder reads as Failed even if that could not be written into it.
            if (!m_record.failure.empty())
                continue;
            m_record.state = RunState::Failed;
            m_record.failure = describeFailure(error);
            m_observer.said({.level = RunMessage::Level::Error, .step = m_position.step, .text = m_record.failure});
        }
    }
    m_observer.recorded(m_record);
}

void Journal::persist(const std::function<void()>& write)
{
    std::string cause;
    const auto attempt = [&] {
        try {
            write();
            return true;
        } catch (const std::system_error& error) {
            if (!m_waitsForSpace || !isLackOfSpace(error) || m_pacer.stopped())
                throw;
            cause = describeFailure(error);
            return false;
        }
    };
    if (attempt())
        return;
    warn(cause + " The run rests, and goes on by itself once there is room.");
    m_pacer.waitForSpace(attempt);
}

} // namespace strata

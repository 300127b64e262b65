#pragma once

#include "runs/loop/Pacer.h"
#include "runs/loop/RunWriter.h"

#include <functional>

namespace strata {

/// Keeps a run's record, and tells the run folder and the observer alike.
/// Where the request says so, a write that finds the disk full rests until there is room, or until the run is stopped.
class Journal {
public:
    /// Whatever it is told happens at `position`, as that stands then.
    Journal(RunWriter& writer, Pacer& pacer, RunObserver& observer, const RunPosition& position, RunRecord record,
            bool waitsForSpace);

    const RunRecord& record() const { return m_record; }

    /// These reach the folder with the next flush().
    void log(const std::string& metric, double value);
    void snap(const Snapshot& snapshot);
    void say(RunMessage message);
    void note(const std::string& text) { say({.text = text}); }
    void warn(const std::string& text) { say({.level = RunMessage::Level::Warning, .text = text}); }
    void flush();

    /// It reaches the folder with the next checkpoint.
    void recordBaseline(const Baseline& baseline) { m_record.baseline = baseline; }
    void recordRateFactor(double factor);
    void save(const Scores& scores, const LentTensors& state);
    /// Never throws. If the end cannot be written, the record becomes Failed.
    void close(RunState state, const std::string& failure);

private:
    void persist(const std::function<void()>& write);

    RunWriter& m_writer;
    Pacer& m_pacer;
    RunObserver& m_observer;
    const RunPosition& m_position;
    RunRecord m_record;
    bool m_waitsForSpace;
};

} // namespace strata

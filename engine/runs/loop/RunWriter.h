#pragma once

#include "runs/start/StartState.h"
#include "runs/store/LogFile.h"
#include "runs/store/RunLock.h"

namespace strata {

struct Snapshot;

/// Becomes the one writer of a stored run. Throws InputError if it is no run, has a writer, or cannot be written.
RunLock takeOverRun(const std::filesystem::path& folder);

/// The one writer of a run folder. After the constructor, a failure is a std::system_error that names the file, and
/// the call can then be made again.
class RunWriter {
public:
    /// Makes the folder, or with the `lock` of a stored run, cuts that back to the start state.
    /// Throws InputError if the path is taken or cannot be written, for any cause but a full disk.
    RunWriter(const std::filesystem::path& folder, const Experiment& experiment, const StartState& start,
              std::optional<RunLock> lock = std::nullopt);

    const std::filesystem::path& folder() const { return m_folder; }

    /// Readers see these after the next flush().
    void add(const Scalar& scalar);
    void add(const RunMessage& message);
    void add(const Snapshot& snapshot);
    void flush();

    void write(const RunRecord& record);
    /// Saves a checkpoint and the record, then removes those that are not kept. In that order, a crash at any moment
    /// leaves the metrics as far as the checkpoint, and the record naming a file that exists.
    void save(const RunPosition& position, const Scores& scores, const LentTensors& state, const RunRecord& record);

    static constexpr std::size_t recentCheckpoints = 3;

private:
    std::filesystem::path checkpoints() const { return m_folder / RunFolder::checkpointsFolder; }
    void tidyUp(const StartState& start);
    void copyToEvents(std::string_view metrics);

    bool m_resumes;
    bool m_keepsAll;
    std::filesystem::path m_folder;
    RunLock m_lock;
    LogFile m_metrics;
    LogFile m_messages;
    LogFile m_snapshots;
    LogFile m_events;
};

} // namespace strata

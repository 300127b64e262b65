#pragma once

#include "model/Experiment.h"
#include "runs/Checkpoint.h"
#include "runs/MetricsFile.h"
#include "runs/RunLock.h"
#include "runs/RunMessage.h"

#include <cstdio>
#include <memory>

namespace strata {

/// Throws InputError unless a new run can go to this path: a run is never written over anything.
void requireFreeFolder(const std::filesystem::path& folder);

/// The one writer of a run folder. After the constructor, a failure is a std::system_error that names the file.
class RunWriter {
public:
    /// Makes the folder and its files. Throws InputError if the path is taken or cannot be written.
    RunWriter(const std::filesystem::path& folder, const Experiment& experiment, const RunRecord& record);

    /// Readers see it after the next flush().
    void add(const Scalar& scalar) { appendMetricsRow(m_rows, scalar); }
    void flush();
    void add(const RunMessage& message);

    void write(const RunRecord& record);
    /// Saves a checkpoint and the record, then removes all checkpoints but the best and the last few. In that order,
    /// a crash at any moment leaves the metrics as far as the checkpoint, and the record naming a file that exists.
    void save(const RunPosition& position, const Scores& scores, const Tensors& state, const RunRecord& record);

    static constexpr std::size_t recentCheckpoints = 3;

private:
    /// A file that only grows.
    class Log {
    public:
        explicit Log(std::filesystem::path file);
        void append(std::string_view text);
        void sync();

    private:
        void require(bool succeeded) const;

        std::filesystem::path m_file;
        std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_stream;
    };

    std::filesystem::path m_folder;
    RunLock m_lock;
    Log m_metrics;
    Log m_messages;
    std::string m_rows;
};

} // namespace strata

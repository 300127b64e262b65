#pragma once

#include "runs/loop/Run.h"

#include <chrono>
#include <memory>

namespace strata {

/// A stretch of what a run has logged.
struct RunLog {
    Curves curves;
    std::vector<RunMessage> messages;
    std::vector<std::shared_ptr<const Snapshot>> snapshots;

    bool empty() const { return curves.empty() && messages.empty() && snapshots.empty(); }
};

struct RunNews {
    RunRecord record;
    /// Set when `history` is the whole of it and replaces all that came before: at first, and after a resume.
    std::optional<Experiment> experiment;
    RunLog history;
};

/// Reads a run as another process writes it. It only ever opens and reads files, which works on a shared disk too.
/// It is a small value, so a copy can be polled on another thread.
class RunFollower {
public:
    explicit RunFollower(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// Absolute after the first poll().
    const std::filesystem::path& folder() const { return m_folder; }

    /// What is new since the last call. Throws InputError, and then a later call loses nothing.
    RunNews poll();

private:
    /// How far a file that grows by lines has been read.
    struct Place {
        std::int64_t bytes = 0;
        std::int64_t lines = 0;
        /// The last of those bytes. If they are gone or differ, the file was cut back.
        std::string tail;

        /// The whole lines that follow, or none if the file was cut back.
        std::optional<std::string> advance(const std::filesystem::path& file);
    };

    struct Places {
        Place metrics;
        Place messages;
        Place snapshots;
    };

    std::optional<RunLog> read(Places& places) const;
    void noticeLifeWithoutLock(RunNews& news);

    std::filesystem::path m_folder;
    Places m_places;
    /// As it was stored at the last poll().
    std::optional<RunRecord> m_record;
    std::optional<std::chrono::steady_clock::time_point> m_grewWithoutLock;
};

} // namespace strata

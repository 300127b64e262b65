#pragma once

#include "runs/loop/Run.h"

#include <chrono>

namespace strata::cli {

/// Tells of a run on standard error: with a progress bar on a terminal, and in plain lines in a log.
class TrainingReport : public RunObserver {
public:
    explicit TrainingReport(std::filesystem::path folder) : m_folder(std::move(folder)) {}
    ~TrainingReport() override { eraseBar(); }

    /// Says how it ended. Takes what train() returned.
    void conclude(const std::optional<RunRecord>& record);

private:
    using Clock = std::chrono::steady_clock;

    void recorded(const RunRecord& record) override;
    void measured(const Scalar& scalar) override;
    void said(const RunMessage& message) override;
    void progressed(const RunProgress& progress) override;

    void say(RunMessage::Level level, const std::string& text);
    void reportScores();
    void eraseBar();

    std::filesystem::path m_folder;
    bool m_announced = false;
    std::int64_t m_step = 0;
    /// An epoch's line waits for its validation, if one follows.
    bool m_epochEnded = false;
    RunProgress m_progress;
    std::vector<Scalar> m_scores;

    RunPhase m_phase = RunPhase::Preparing;
    Clock::time_point m_shown = Clock::now();
    bool m_barVisible = false;
};

} // namespace strata::cli

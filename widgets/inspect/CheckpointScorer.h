#pragma once

#include "evaluation/CrossValidation.h"
#include "runs/store/TrainedModel.h"
#include "session/ProgressTask.h"

namespace strata {

/// An ErrorAnalysis with the data whose samples it speaks of.
struct ScoredSplit {
    Dataset dataset;
    ErrorAnalysis analysis;
    /// If the analysis is pooled over folds.
    std::shared_ptr<const CrossValidation> folds;

    /// What has scored a row: the fold that held it out, or else the run's `own` model and data.
    std::shared_ptr<const TrainedModel> modelOf(std::uint32_t row, const std::shared_ptr<const TrainedModel>& own) const
    {
        return folds ? folds->foldOf(row).model : own;
    }
    const Dataset& datasetOf(std::uint32_t row) const { return folds ? folds->foldOf(row).dataset : dataset; }
};

/// Loads one checkpoint of a run, opens the run's data and scores a split of it, each in the background and each
/// only when what it rests on has changed.
class CheckpointScorer : public QObject {
    Q_OBJECT

public:
    /// The checkpoints that a run has.
    struct CheckpointList {
        std::vector<std::int64_t> steps;
        std::optional<std::int64_t> best;
        bool hasAverage = false;
        /// The runs of the cross-validation that it is a fold of, once all have finished.
        std::vector<std::filesystem::path> folds;
    };

    explicit CheckpointScorer(QObject* parent = nullptr);

    /// Starts with its best checkpoint and its test split, or with all its folds. An empty path is no run.
    void open(const std::filesystem::path& run);
    /// Lists the checkpoints again. With `movesOn`, it goes to a better one unless the user has chosen another.
    void refresh(bool movesOn);
    void chooseStep(std::int64_t step);
    void chooseFolds();
    void chooseWeights(WeightKind kind);
    void chooseSplit(Split split);
    /// Goes on after a failure, or after the task was cancelled.
    void retry();
    /// After the data's files have changed.
    void reopenData();

    const std::filesystem::path& run() const { return m_run; }
    /// None until it has been listed.
    const std::optional<CheckpointList>& checkpoints() const { return m_checkpoints; }
    std::optional<std::int64_t> step() const { return m_step; }
    bool isPooled() const { return m_isPooled; }
    WeightKind weights() const { return m_weights; }
    Split split() const { return m_split; }

    /// Each is null until it is ready.
    const std::shared_ptr<const TrainedModel>& model() const { return m_model; }
    const std::optional<Dataset>& dataset() const { return m_dataset; }
    const std::shared_ptr<const ScoredSplit>& scored() const { return m_scored; }
    /// Why the first of those that is null could not be had. Empty if nothing failed.
    const QString& problem() const { return m_problem; }
    ProgressTask* task() { return &m_task; }

signals:
    void changed();

private:
    void take(CheckpointList checkpoints, bool movesOn);
    /// Starts on the first thing that is missing.
    void advance();
    ProgressTask::Work nextWork();

    std::filesystem::path m_run;
    std::optional<CheckpointList> m_checkpoints;
    std::optional<std::int64_t> m_step;
    bool m_isStepChosen = false;
    bool m_isPooled = false;
    WeightKind m_weights = WeightKind::Raw;
    Split m_split = Split::Test;

    std::shared_ptr<const TrainedModel> m_model;
    std::optional<Dataset> m_dataset;
    std::shared_ptr<const ScoredSplit> m_scored;
    QString m_problem;

    BackgroundTask m_listing;
    ProgressTask m_task;
};

} // namespace strata

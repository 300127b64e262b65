#include "inspect/CheckpointScorer.h"

#include "runs/start/Lineage.h"
#include "sweeps/Folds.h"

#include <algorithm>

namespace strata {
namespace {

CheckpointScorer::CheckpointList listCheckpoints(const std::filesystem::path& folder)
{
    const RunFolder run(folder);
    CheckpointScorer::CheckpointList checkpoints{.hasAverage =
                                                     run.experiment().training.settings.has("weight_average")};
    for (const auto& [step, file] : checkpointFiles(run.path() / RunFolder::checkpointsFolder)) {
        checkpoints.steps.push_back(step);
        if (!run.record().best.values.empty() && run.record().best.step == step)
            checkpoints.best = step;
    }
    checkpoints.folds = foldsBeside(folder);
    return checkpoints;
}

/// The one that was asked for if it has samples, or else the one that is furthest from training.
Split splitToShow(const Dataset& dataset, Split asked)
{
    for (const Split split : {asked, Split::Test, Split::Validation}) {
        if (!dataset.split(split).empty())
            return split;
    }
    return Split::Train;
}

} // namespace

CheckpointScorer::CheckpointScorer(QObject* parent) : QObject(parent)
{
    const auto fail = [this](const QString& message) {
        m_problem = message;
        emit changed();
    };
    connect(&m_listing, &BackgroundTask::failed, this, fail);
    connect(&m_task, &ProgressTask::failed, this, fail);
}

void CheckpointScorer::open(const std::filesystem::path& run)
{
    m_listing.cancel();
    m_run = run;
    m_checkpoints.reset();
    m_step.reset();
    m_isStepChosen = false;
    m_isPooled = false;
    m_weights = WeightKind::Raw;
    m_split = Split::Test;
    m_model.reset();
    m_dataset.reset();
    m_scored.reset();
    retry();
}

void CheckpointScorer::refresh(bool movesOn)
{
    if (!m_run.empty())
        m_listing.run([run = m_run](const auto&) { return listCheckpoints(run); },
                      [this, movesOn](CheckpointList checkpoints) { take(std::move(checkpoints), movesOn); });
}

void CheckpointScorer::take(CheckpointList checkpoints, bool movesOn)
{
    m_checkpoints = std::move(checkpoints);
    const std::optional<std::int64_t> before = m_step;
    if (!m_checkpoints->steps.empty() && (!m_step || (movesOn && !m_isStepChosen)))
        m_step = m_checkpoints->best.value_or(m_checkpoints->steps.back());
    const bool pools = !m_checkpoints->folds.empty() && !m_isStepChosen;
    if (std::exchange(m_isPooled, pools) == pools && m_step == before) {
        if (!m_step)
            m_problem.clear();
        emit changed();
        return;
    }
    m_model.reset();
    m_scored.reset();
    advance();
}

void CheckpointScorer::chooseStep(std::int64_t step)
{
    m_isStepChosen = true;
    if (m_step == step && !m_isPooled)
        return;
    m_step = step;
    m_isPooled = false;
    m_model.reset();
    m_scored.reset();
    advance();
}

void CheckpointScorer::chooseFolds()
{
    m_isStepChosen = false;
    refresh(true);
}

void CheckpointScorer::chooseWeights(WeightKind kind)
{
    if (std::exchange(m_weights, kind) == kind)
        return;
    m_model.reset();
    m_scored.reset();
    advance();
}

void CheckpointScorer::chooseSplit(Split split)
{
    if (std::exchange(m_split, split) == split)
        return;
    m_scored.reset();
    advance();
}

void CheckpointScorer::retry()
{
    refresh(false);
    advance();
}

void CheckpointScorer::reopenData()
{
    m_dataset.reset();
    m_scored.reset();
    advance();
}

void CheckpointScorer::advance()
{
    m_problem.clear();
    if (m_step && !m_scored)
        m_task.start(nextWork());
    else
        m_task.cancel();
    emit changed();
}

ProgressTask::Work CheckpointScorer::nextWork()
{
    if (!m_model) {
        return [this, run = m_run, step = *m_step, kind = m_weights](const Progress& progress) {
            report(progress, "Loading the checkpoint", 0);
            auto model = std::make_shared<TrainedModel>(loadTrainedModel(RunFolder(run), std::to_string(step), kind));
            return [this, model] {
                m_model = model;
                advance();
            };
        };
    }
    if (!m_dataset) {
        return [this, model = m_model](const Progress& progress) {
            return [this, dataset = openScoringData(*model, {}, progress)] {
                m_dataset = dataset;
                m_split = splitToShow(dataset, m_split);
                advance();
            };
        };
    }
    if (m_isPooled) {
        return [this, runs = m_checkpoints->folds](const Progress& progress) {
            const auto folds = std::make_shared<const CrossValidation>(crossValidate(runs, progress));
            return [this, folds] {
                m_scored = std::make_shared<ScoredSplit>(ScoredSplit{folds->dataset, folds->pooled, folds});
                advance();
            };
        };
    }
    return [this, model = m_model, dataset = *m_dataset, split = m_split](const Progress& progress) {
        auto scored =
            std::make_shared<ScoredSplit>(ScoredSplit{dataset, analyseErrors(*model, dataset, split, progress)});
        return [this, scored] {
            m_scored = scored;
            advance();
        };
    };
}

} // namespace strata

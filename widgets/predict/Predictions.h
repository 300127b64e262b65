#pragma once

#include "evaluation/Ensemble.h"
#include "evaluation/Example.h"
#include "samples/Tile.h"

namespace strata {

/// Where the model that predicts comes from: one export, one run, or the runs of several folds.
struct ModelSource {
    std::filesystem::path exported;
    std::vector<std::filesystem::path> runs;

    /// Slow. Throws InputError.
    Ensemble load() const;
    bool operator==(const ModelSource&) const = default;
};

/// What a model has made of the user's files.
struct Predictions {
    /// Slow. Writes masks into the folder `masks`, unless that is empty. Throws InputError.
    Predictions(std::shared_ptr<const Ensemble> predictors, std::vector<std::filesystem::path> given,
                const std::filesystem::path& masks, const Progress& progress);

    const TrainedModel& model() const { return ensemble->members.front(); }
    bool hasPictures() const { return model().plan.input.size() > 2; }
    bool hasMasks() const { return !model().experiment.data.maskValues.empty(); }
    /// Whether each sample is given one of them.
    bool hasClasses() const { return question.task->takes(LabelKind::Classes); }
    /// Its prediction in words.
    QString textOf(int answer) const;
    /// Without its picture.
    Tile tileOf(int answer) const;
    /// Slow: with its picture, as the network gets it.
    Tile readTile(int answer) const;
    /// Of these answers, in their order.
    std::string csvOf(const std::vector<int>& chosen) const;

    std::shared_ptr<const Ensemble> ensemble;
    std::vector<std::filesystem::path> paths;
    Question question;
    std::vector<Answer> answers;
    /// One for each answer, if they are pictures or volumes.
    std::vector<ListedInput> inputs;
    /// One for each input that was left out.
    QStringList problems;
    QStringList warnings;
};

} // namespace strata

#pragma once

#include "core/Batch.h"
#include "tasks/Catalogue.h"
#include "tasks/ScoredSample.h"

#include <string>

namespace strata {

struct TrainedModel;

/// What a model is asked about a sample.
struct Question {
    /// The task by whose rules the answers are analysed. See TaskType::analysedAs().
    const TaskType* task = taskCatalogue().front();
    /// The name of each class, output or character. A text's first stands for unknownCharacter.
    std::vector<std::string> names;
};

Question questionOf(const TrainedModel& model);

ScoredSample scoredSampleOf(const Question& question, const Batch& batch, int sample, const Prediction& prediction);

} // namespace strata

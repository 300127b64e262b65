#include "evaluation/Question.h"

#include "evaluation/Inference.h"

namespace strata {

Question questionOf(const TrainedModel& model)
{
    const Vocabulary vocabulary = vocabularyOf(model.experiment.data);
    const TaskType& task = model.experiment.training.task(model.plan).analysedAs(model.plan.output, vocabulary);
    return {.task = &task, .names = task.names(model.plan.output, vocabulary)};
}

ScoredSample scoredSampleOf(const Question& question, const Batch& batch, int sample, const Prediction& prediction)
{
    ScoredSample scored{
        .predicted = prediction.labels,
        .outputs = prediction.outputs,
        .hasTruth = !(batch.classes.empty() && batch.targets.empty() && batch.texts.empty() && batch.masks.empty()),
        .confidence = prediction.confidence};
    question.task->complete(scored, batch, sample);
    return scored;
}

} // namespace strata

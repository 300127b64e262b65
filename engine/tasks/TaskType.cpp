#include "tasks/TaskType.h"

#include "tasks/Loss.h"
#include "tasks/Prediction.h"
#include "tasks/ScoredSample.h"

#include <algorithm>

namespace strata {

bool TaskType::reads(std::string_view setting) const
{
    return std::ranges::find(traits.settings, setting) != traits.settings.end();
}

const TaskType& TaskType::forOutput(const Shape& /*output*/) const
{
    return *this;
}

std::vector<TrainingProblem> TaskType::check(const Shape& /*output*/, const Settings& /*settings*/) const
{
    return {};
}

PackedLabels TaskType::packLabels(const Batch& batch, const Shape& output) const
{
    requireLabelsFit(std::ssize(batch.targets) == batch.samples * elementCount(output));
    PackedLabels packed{.values = batch.targets};
    for (std::size_t at = 0; at < packed.values.size(); ++at)
        packed.values[at] = batch.coding.scaled(batch.targets[at], at);
    return packed;
}

const TaskType& TaskType::analysedAs(const Shape& /*output*/, const Vocabulary& /*vocabulary*/) const
{
    return *this;
}

std::vector<std::string> TaskType::names(const Shape& output, const Vocabulary& vocabulary) const
{
    return vocabulary.outputNames(static_cast<int>(elementCount(output)));
}

std::vector<Reading> TaskType::readings(const ScoredSample& /*scored*/) const
{
    return {};
}

} // namespace strata

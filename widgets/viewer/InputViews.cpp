#include "viewer/InputViews.h"

#include "evaluation/MaskPrediction.h"
#include "runs/store/TrainedModel.h"

namespace strata {

std::optional<Correction> additionOf(const InputOrigin& origin)
{
    if (origin.isItem || origin.file.empty())
        return std::nullopt;
    return Correction{.sample = std::filesystem::absolute(origin.file).lexically_normal(), .isAdded = true};
}

ViewedSample viewedInput(const TrainedModel& model, const ListedInput& input, const Progress& progress)
{
    data::Sample stored = input.read(0);
    ViewedSample sample{.resolved = model.experiment.data, .correction = additionOf(input.origin)};
    if (!sample.resolved.maskValues.empty())
        sample.prediction = predictMask(model, {sample.resolved, model.plan.input, stored}, progress);
    sample.original = Original::of(std::move(stored), model.plan.input, input.origin.name, input.origin.file);
    return sample;
}

} // namespace strata

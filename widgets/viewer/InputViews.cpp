#include "viewer/InputViews.h"

#include "evaluation/MaskPrediction.h"
#include "runs/store/TrainedModel.h"

namespace strata {

std::optional<Correction> additionOf(const InputOrigin& origin, const Experiment& experiment)
{
    if (origin.isItem || origin.file.empty())
        return std::nullopt;
    const std::string file = std::filesystem::absolute(origin.file).lexically_normal();
    for (const Source* source : {&experiment.data.train, &experiment.data.validation, &experiment.data.test}) {
        for (const std::string& path : source->paths) {
            if (file.starts_with((experiment.resolve(path) / "").lexically_normal().string()))
                return std::nullopt;
        }
    }
    return Correction{.sample = file, .isAdded = true};
}

ViewedSample viewedInput(const TrainedModel& model, const ListedInput& input, const Progress& progress)
{
    data::Sample stored = input.read(0);
    ViewedSample sample{.resolved = model.experiment.data, .correction = additionOf(input.origin, model.experiment)};
    if (!sample.resolved.maskValues.empty())
        sample.prediction = predictMask(model, {sample.resolved, model.plan.input, stored}, progress);
    sample.original = Original::of(std::move(stored), model.plan.input, input.origin.name, input.origin.file);
    return sample;
}

} // namespace strata

#include "runs/store/TrainedModel.h"

#include "core/Error.h"

namespace strata {

TrainedModel loadTrainedModel(const RunFolder& run, const std::string& checkpoint, WeightKind kind,
                              const std::vector<std::string>& overrides)
{
    TrainedModel model{.experiment = run.experiment(overrides), .run = run.path()};
    model.plan = analyse(model.experiment.model);
    model.plan.requireSound();
    model.hasOwnData = overrides.empty() || model.experiment.data == run.experiment().data;

    const Checkpoint chosen = run.checkpoint(checkpoint);
    model.step = chosen.position.step;
    model.weights = weightsFor(model.plan, loadWeights(chosen, kind), chosen.file);
    return model;
}

Tensors weightsFor(const Plan& plan, Tensors stored, const std::filesystem::path& file)
{
    Tensors weights;
    for (const PlannedTensor& needed : plan.tensors) {
        const auto found = stored.find(needed.name);
        if (found == stored.end())
            throw InputError("{} has no tensor {}, which the model needs.", file.string(), needed.name);
        if (found->second.shape != needed.shape)
            throw InputError("{}: {} is {}, but the model needs {}.", file.string(), needed.name,
                             formatShape(found->second.shape), formatShape(needed.shape));
        weights.insert(stored.extract(found));
    }
    return weights;
}

} // namespace strata

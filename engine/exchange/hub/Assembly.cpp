#include "exchange/hub/Assembly.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Numbers.h"

namespace strata::hub {
namespace {

/// PyTorch keeps axes of size 1 where Strata has none, as in a class token or a 1×1 convolution.
Shape squeezed(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

Plan soundPlan(const Model& model, const StoredWeights& stored)
{
    try {
        parseLayers(formatLayers(model.layers)); // Only the reader checks that each setting is in its range.
        Plan plan = analyse(model);
        plan.requireSound();
        return plan;
    } catch (const InputError& error) {
        stored.fail(
            fmt::format("It gives no sound model for an input of {}. {}", formatShape(model.input), error.what()));
    }
}

} // namespace

ImportedModel assembled(const Blueprint& blueprint, StoredWeights& stored, const Shape& input,
                        std::optional<int> classes, const Progress& progress)
{
    const ModelPart whole = block({}, blueprint(StoredModule(stored), input));
    stored.requireAllTaken();
    ImportedModel imported;
    imported.experiment.model = {.input = input, .layers = whole.layer.lists.front()};
    const Plan plan = soundPlan(imported.experiment.model, stored);

    const int outputs = plan.find("scores") ? plan.output.back() : 0;
    if (classes && *classes != outputs)
        stored.fail(fmt::format("Its config.json is for {}, but its weights are for {}.",
                                counted(*classes, "class", "classes"), outputs));

    for (const PlannedTensor& planned : plan.tensors) {
        report(progress, "Reading the weights", std::ssize(imported.weights), std::ssize(plan.tensors));
        const TensorOrigin& origin = whole.tensors.at(planned.name);
        Tensor tensor = origin.read();
        if (squeezed(tensor.shape) != squeezed(planned.shape))
            stored.fail(fmt::format(R"(The tensor "{}" gives {}, where the layers around it need {}. {})", origin.name,
                                    formatShape(tensor.shape), formatShape(planned.shape), wayThroughOnnx));
        if (!data::allFinite(tensor.values))
            stored.fail(fmt::format(R"(The tensor "{}" holds values that are NaN or infinite.)", origin.name));
        imported.weights.emplace(planned.name, Tensor{planned.shape, std::move(tensor.values)});
    }
    return imported;
}

} // namespace strata::hub

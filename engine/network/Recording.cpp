#include "network/Recording.h"

#include "network/Fusions.h"

namespace strata {
namespace {

Variable recordForward(Tape& tape, const Plan& plan, std::span<const Variable> tensors, const Recipe& recipe,
                       const Variable& input)
{
    const CallOf callOf = [&](int node, std::vector<Variable> inputs) {
        tape.setLabel(node);
        return LayerCall{.tape = tape,
                         .layer = plan.nodes[node],
                         .inputs = std::move(inputs),
                         .tensors = tensors,
                         .batchStatistics = recipe.batchStatistics,
                         .drops = recipe.dropoutSeed.has_value()};
    };
    std::map<int, Variable> values{{modelInput, input}};
    for (const FusedNodes& group : fuse(plan, recipe)) {
        std::vector<Variable> inputs;
        inputs.reserve(group.inputs.size());
        for (const int value : group.inputs)
            inputs.push_back(values.at(value));
        for (const std::string_view fusion : group.fusions)
            tape.mayFuse(fusion);

        const PlannedLayer& layer = plan.nodes[group.output];
        const Variable y = recipe.logits && layer.isOutputActivation ? inputs.front() : group.record(callOf, inputs);
        values[group.output] = recipe.hook ? recipe.hook(tape, layer, y) : y;
        tape.setLabel(Program::unlabelled);
    }
    return values.at(plan.outputNode());
}

Recording recordOnce(const Plan& plan, std::span<const Variable> tensors, const Recipe& recipe, Share share,
                     const Backend* backend, bool thrifty, int mostInstructions)
{
    Tape tape({.share = share,
               .gradients = recipe.gradients,
               .replicas = recipe.replicas,
               .fusions = recipe.fuses(),
               .thrifty = thrifty,
               .spares = backend && backend->needsSpares()});
    tape.setLimit(mostInstructions);
    Shape shape = plan.input;
    shape.insert(shape.begin(), tape.samples());

    Recording result{.input = tape.array(elementCount(shape))};
    tape.handOver({result.input});
    const Variable output = recordForward(tape, plan, tensors, recipe, {result.input, shape});
    result.output = output.value;
    if (recipe.gradients || output.needsGradient())
        result.outputGradient = tape.array(output.size());
    result.forwardEnd = tape.handOver({result.output, result.outputGradient});
    if (result.outputGradient)
        tape.addBackwardPass(output, result.outputGradient);
    result.backwardEnd = tape.size();
    tape.addCommit();
    tape.finish(backend);
    result.fusions = tape.fusionsMade();
    result.program = static_cast<Program&&>(tape);
    return result;
}

} // namespace

Recording record(const Plan& plan, std::span<const Variable> tensors, const Recipe& recipe, Share share,
                 const Backend* backend, int mostInstructions)
{
    Recording lavish = recordOnce(plan, tensors, recipe, share, backend, false, mostInstructions);
    if (!recipe.gradients || !recipe.fuses() || lavish.program.arenaSize() <= recipe.thriftyAbove)
        return lavish;
    Recording thrifty = recordOnce(plan, tensors, recipe, share, backend, true, mostInstructions);
    return thrifty.program.arenaSize() < lavish.program.arenaSize() / 3 * 2 ? std::move(thrifty) : std::move(lavish);
}

} // namespace strata

#include "training/Probe.h"

#include "autograd/Tape.h"
#include "core/Error.h"
#include "network/Network.h"
#include "training/Evaluator.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace strata {
namespace {

/// Room for a layer's output.
Tensor tensorFor(const Plan& plan, const std::string& path, int samples)
{
    const PlannedLayer* found = plan.find(path);
    if (!found)
        throw InputError("The model has no layer \"{}\".", path);
    Shape shape = found->output;
    shape.insert(shape.begin(), samples);
    return {.shape = shape, .values = std::vector<float>(elementCount(shape))};
}

void addDownload(Tape& tape, Slot from, Tensor& to)
{
    tape.add(&Backend::download, from, std::span(to.values));
}

} // namespace

Probe::Probe(Parameters& weights, const Model& model, const Training& training, std::function<void()> betweenLayers)
    : m_weights(&weights), m_model(model), m_training(training), m_betweenLayers(std::move(betweenLayers))
{
}

void Probe::pass(const Batch& batch, Plan plan, Mode mode, Recipe::Hook hook) const
{
    Recipe recipe = recipeFor(mode, m_training);
    recipe.hook = std::move(hook);
    Network(*m_weights, std::move(plan), std::move(recipe))
        .forward(batch.inputs, mode.dropsAsAfter.value_or(0), m_betweenLayers);
}

std::vector<LayerSummary> Probe::summarise(const Batch& batch, Mode mode) const
{
    Plan plan = planFor(batch.shape, m_model, *m_weights);
    std::vector<LayerSummary> summaries;
    std::int64_t size = 0;
    for (const PlannedLayer& layer : plan.nodes) {
        const std::vector<float> room(layer.output.back());
        summaries.push_back({.path = layer.path, .type = layer.settings.type(), .means = room, .variances = room});
        size += 2 * std::ssize(room);
    }

    // One table for all layers, so that the device is waited for only once.
    Backend& backend = m_weights->backend();
    const std::unique_ptr<Buffer> table = backend.allocate(size);
    std::int64_t used = 0;
    pass(batch, std::move(plan), mode, [&](Tape& tape, const PlannedLayer& layer, const Variable& y) {
        const Slot moments = table->view().slice(used, 2 * layer.output.back());
        tape.add(&Backend::channelMoments, y.value, moments.part(0, 2), moments.part(1, 2));
        used += moments.size();
        return y;
    });
    std::vector<float> figures(size);
    backend.download(table->view(), figures);

    auto next = figures.begin();
    for (LayerSummary& summary : summaries) {
        for (std::vector<float>* row : {&summary.means, &summary.variances})
            next = std::ranges::copy_n(next, std::ssize(*row), row->begin()).in;
        summary.finite = std::ranges::all_of(summary.means, [](float mean) { return std::isfinite(mean); });
    }
    return summaries;
}

Tensors Probe::outputs(const Batch& batch, const std::vector<std::string>& paths, Mode mode) const
{
    Plan plan = planFor(batch.shape, m_model, *m_weights);
    Tensors outputs;
    for (const std::string& path : paths)
        outputs[path] = tensorFor(plan, path, batch.samples);
    pass(batch, std::move(plan), mode, [&](Tape& tape, const PlannedLayer& layer, const Variable& y) {
        if (const auto wanted = outputs.find(layer.path); wanted != outputs.end())
            addDownload(tape, y.value, wanted->second);
        return y;
    });
    return outputs;
}

Attribution Probe::attribute(const Batch& batch, const std::string& path, std::span<const float> weights) const
{
    Plan plan = planFor(batch.shape, m_model, *m_weights);
    if (std::ssize(weights) != batch.samples * elementCount(plan.output))
        throw std::logic_error("an attribution needs one weight for each score");
    const Tensor room = tensorFor(plan, path, batch.samples);
    Attribution result{.output = room, .gradient = room};
    const auto hook = [&](Tape& tape, const PlannedLayer& layer, const Variable& y) {
        if (layer.path != path)
            return y;
        addDownload(tape, y.value, result.output);
        return tape.watch(y, [&](Slot dy) { addDownload(tape, dy, result.gradient); });
    };

    Network network(*m_weights, std::move(plan), {.logits = m_training.takesLogits(), .hook = hook});
    network.forward(batch.inputs, 0, m_betweenLayers);
    m_weights->backend().upload(weights, network.scoreGradient());
    network.backward(m_betweenLayers);
    return result;
}

Metrics Probe::score(const Batches& next, Mode mode) const
{
    return Evaluator(*m_weights, m_model, m_training, mode).score(next, m_betweenLayers);
}

} // namespace strata

#include "network/Network.h"

#include "core/Error.h"
#include "core/Text.h"

#include <algorithm>

namespace strata {
namespace {

/// The sizes are in floats.
void requireRoom(const Backend& backend, int samples, std::int64_t total, std::int64_t largest)
{
    constexpr std::int64_t width = sizeof(float);
    if (total * width > backend.freeBytes())
        throw InputError("A batch of {} needs {} of memory, and {} is free. Lower training.batch_size.",
                         counted(samples, "sample"), formatBytes(total * width), formatBytes(backend.freeBytes()));
    if (largest > backend.largestBuffer())
        throw InputError("A batch of {} needs {} for one array, and the device allows {}. Lower training.batch_size.",
                         counted(samples, "sample"), formatBytes(largest * width),
                         formatBytes(backend.largestBuffer() * width));
}

} // namespace

Network::Network(const Parameters& parameters, Plan plan, Recipe recipe)
    : m_parameters(&parameters),
      m_plan(std::move(plan)),
      m_recipe(std::move(recipe)),
      m_replay{.backend = &parameters.backend(), .seed = m_recipe.dropoutSeed.value_or(0)}
{
    m_plan.requireSound();
}

Network::Network(const Parameters& parameters, Plan plan, View gradients, std::uint64_t seed)
    : Network(parameters, std::move(plan), Recipe::training(gradients, seed))
{
}

const Recording& Network::recorded(Share share)
{
    if (const auto found = m_byShare.find(share); found != m_byShare.end())
        return found->second;

    std::vector<Variable> tensors(m_plan.tensors.size());
    for (int index = 0; index < std::ssize(tensors); ++index) {
        const PlannedTensor& tensor = m_parameters->tensors()[index];
        tensors[index] = {m_parameters->part(m_parameters->all(), index), tensor.shape};
        if (m_recipe.gradients && tensor.kind == TensorKind::Trainable)
            tensors[index].accumulator = m_parameters->part(*m_recipe.gradients, index);
    }
    return m_byShare.emplace(share, record(m_plan, tensors, m_recipe, share, m_replay.backend)).first->second;
}

std::int64_t Network::memoryFor(int samples)
{
    return recorded(Share::whole(samples)).program.arenaSize() * std::int64_t{sizeof(float)};
}

void Network::join(Collective& replicas)
{
    m_recipe.replicas = &replicas;
    m_current = nullptr;
    m_byShare.clear();
}

void Network::makeRoomFor(Share share)
{
    const std::vector<std::int64_t>& sizes = recorded(share).program.arenaBuffers();
    Workspace& workspace = m_parameters->workspace();
    std::vector<std::unique_ptr<Buffer>>& buffers = workspace.buffers;
    buffers.resize(std::max(buffers.size(), sizes.size()));
    std::int64_t lacking = 0;
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (!buffers[index] || buffers[index]->view().size < sizes[index]) {
            buffers[index].reset();
            lacking += sizes[index];
        }
    }
    if (lacking > 0)
        requireRoom(*m_replay.backend, share.samples, lacking, std::ranges::max(sizes));
    m_replay.arena.resize(sizes.size());
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (!buffers[index])
            buffers[index] = m_replay.backend->allocate(sizes[index]);
        m_replay.arena[index] = buffers[index]->view();
    }
    workspace.user = this;
}

void Network::run(int begin, int end, const Interruption& between)
{
    m_current->program.run(begin, end, m_replay, [this, &between] {
        if (between)
            between();
        if (m_parameters->workspace().user != this)
            throw std::logic_error("another network has taken the workspace in the middle of a step");
    });
}

View Network::forward(std::span<const float> inputs, std::int64_t step, const Interruption& between)
{
    const int samples = static_cast<int>(std::ssize(inputs) / elementCount(m_plan.input));
    return forward(inputs, Share::whole(samples), step, between);
}

View Network::forward(std::span<const float> inputs, Share share, std::int64_t step, const Interruption& between)
{
    makeRoomFor(share);
    m_current = &recorded(share);
    const Program& program = m_current->program;
    m_seconds.assign(m_timed ? program.size() : 0, 0);
    m_replay.seconds = m_seconds;
    m_replay.step = step;
    if (share.samples > 0)
        m_replay.backend->upload(inputs, program.resolve(m_current->input, m_replay));
    run(0, m_current->forwardEnd, between);
    return program.resolve(m_current->output, m_replay);
}

View Network::scoreGradient() const
{
    return m_current->program.resolve(m_current->outputGradient, m_replay);
}

void Network::backward(const Interruption& between)
{
    run(m_current->forwardEnd, m_current->backwardEnd, between);
}

void Network::commit(std::optional<float> momentum)
{
    m_replay.momentum = momentum;
    run(m_current->backwardEnd, m_current->program.size(), {});
}

std::vector<LayerTime> Network::layerTimes() const
{
    std::vector<LayerTime> times;
    std::map<int, std::size_t> places;
    for (int index = 0; index < std::ssize(m_seconds); ++index) {
        const int node = m_current->program.labelOf(index);
        if (node == Program::unlabelled)
            continue;
        const auto [place, isNew] = places.emplace(node, times.size());
        if (isNew)
            times.push_back({.path = m_plan.nodes[node].path});
        LayerTime& time = times[place->second];
        (index < m_current->forwardEnd ? time.forwardSeconds : time.backwardSeconds) += m_seconds[index];
    }
    return times;
}

Plan planFor(const Shape& input, const Model& model, const Parameters& parameters)
{
    Plan plan = analyse({.input = input, .layers = model.layers});
    if (!std::ranges::equal(plan.tensors, parameters.tensors(), {}, &PlannedTensor::shape, &PlannedTensor::shape))
        throw InputError("This model's tensors fit an input of {}, but not one of {}.", formatShape(model.input),
                         formatShape(input));
    return plan;
}

} // namespace strata

#include "network/Network.h"

#include "core/Error.h"
#include "core/Text.h"
#include "network/Layers.h"

namespace strata {

Network::Network(const Parameters& parameters, Plan plan)
    : m_parameters(&parameters), m_plan(std::move(plan)), m_replay{.backend = &parameters.backend()}
{
    m_plan.requireSound();
}

Network::Network(const Parameters& parameters, Plan plan, View gradients, std::uint64_t seed)
    : Network(parameters, std::move(plan))
{
    m_gradients = gradients;
    m_replay.seed = seed;
}

const Network::Compiled& Network::compiled(int samples)
{
    if (const auto found = m_bySamples.find(samples); found != m_bySamples.end())
        return found->second;

    Compiled result;
    Tape tape(*m_parameters, m_gradients, samples);
    result.input = tape.batchOf(m_plan.input);
    tape.handOver({result.input});
    const Variable scores = layers::stack(tape, m_plan.layers, {.value = result.input});
    result.scores = scores.value;
    result.scoreGradient = tape.isTraining() ? tape.batchOf(m_plan.output) : Slot();
    result.forwardEnd = tape.handOver({result.scores, result.scoreGradient});
    if (tape.isTraining())
        tape.addBackwardPass(scores, result.scoreGradient);
    result.backwardEnd = tape.size();
    tape.addCommit();
    tape.finish();
    result.program = static_cast<Program&&>(tape);
    return m_bySamples.emplace(samples, std::move(result)).first->second;
}

std::int64_t Network::memoryFor(int samples)
{
    return compiled(samples).program.arenaSize() * std::int64_t{sizeof(float)};
}

View Network::forward(std::span<const float> inputs, std::int64_t step, const Interruption& between)
{
    Backend& backend = *m_replay.backend;
    const int samples = static_cast<int>(std::ssize(inputs) / elementCount(m_plan.input));
    m_current = &compiled(samples);
    const Program& program = m_current->program;
    if (m_replay.arena.size < program.arenaSize()) {
        m_replay.arena = {};
        m_arena.reset();
        if (memoryFor(samples) > backend.freeBytes())
            throw InputError("A batch of {} needs {} of memory, and {} is free. Lower training.batch_size.",
                             counted(samples, "sample"), formatBytes(memoryFor(samples)),
                             formatBytes(backend.freeBytes()));
        m_arena = backend.allocate(program.arenaSize());
        m_replay.arena = m_arena->view();
    }
    m_replay.step = step;
    backend.upload(inputs, program.resolve(m_current->input, m_replay));
    program.run(0, m_current->forwardEnd, m_replay, between);
    return program.resolve(m_current->scores, m_replay);
}

View Network::scoreGradient() const
{
    return m_current->program.resolve(m_current->scoreGradient, m_replay);
}

void Network::backward(const Interruption& between)
{
    m_current->program.run(m_current->forwardEnd, m_current->backwardEnd, m_replay, between);
}

void Network::commit()
{
    m_current->program.run(m_current->backwardEnd, m_current->program.size(), m_replay, {});
}

} // namespace strata

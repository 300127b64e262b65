#include "autograd/Program.h"

#include "core/Random.h"

#include <chrono>
#include <stdexcept>

namespace strata {

Slot Program::array(std::int64_t size)
{
    Slot slot(View{.size = size});
    slot.m_array = static_cast<int>(m_arrays.size());
    m_arrays.push_back({.size = size});
    return slot;
}

Slot Program::zeros(std::int64_t size)
{
    const Slot slot = array(size);
    add(&Backend::fill, 0.0F, slot);
    return slot;
}

Slot Program::inPlaceOf(Slot original)
{
    const Slot slot = array(original.size());
    if (original.m_array >= 0 && m_arrays[original.m_array].size == original.size())
        m_arrays.back().replaces = original.m_array;
    return slot;
}

void Program::use(Slot slot)
{
    if (slot.m_array < 0)
        return;
    Lifetime& array = m_arrays[slot.m_array];
    array.last = size();
    if (array.first < 0)
        array.first = size();
}

void Program::labelInstruction()
{
    if (size() == m_limit)
        throw std::length_error("a program has reached its limit of instructions");
    m_labels.push_back(m_label);
}

std::map<int, std::int64_t> Program::keptAcross(int point) const
{
    std::map<int, std::int64_t> kept;
    for (const Lifetime& array : m_arrays) {
        if (array.first < point - 1 && array.last >= point)
            kept[m_labels[array.last]] += array.size;
    }
    return kept;
}

int Program::handOver(std::initializer_list<Slot> slots)
{
    for (const Slot& slot : slots)
        use(slot);
    addEvenIfIdle([](Backend&) {});
    return size();
}

View Program::resolve(Slot slot, const Replay& replay) const
{
    if (slot.m_array < 0)
        return slot.m_view;
    return replay.arena.slice(m_memory.offsets[slot.m_array] + slot.m_view.offset, slot.size());
}

Noise Program::resolve(NoiseKey key, const Replay& replay)
{
    return {.key = Random(replay.seed, Purpose::Dropout, replay.step, key.stream).bits(), .first = key.first};
}

void Program::run(int begin, int end, const Replay& replay, const std::function<void()>& between) const
{
    for (int index = begin; index < end; ++index) {
        if (between)
            between();
        const auto perform = [&] { m_instructions[index](*this, replay); };
        if (replay.seconds.empty())
            perform();
        else
            replay.seconds[index] = secondsOf(*replay.backend, perform);
    }
}

double secondsOf(Backend& backend, const std::function<void()>& work)
{
    backend.finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    backend.finish();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace strata

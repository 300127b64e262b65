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
    m_isBf16.push_back(false);
    m_holdsActivations.push_back(false);
    return slot;
}

Slot Program::activations(std::int64_t size)
{
    const Slot slot = array(size);
    m_isBf16.back() = m_holdsActivations.back() = true;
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
    const bool isLikeIt = original.m_array >= 0 && m_holdsActivations[original.m_array];
    const Slot slot = isLikeIt ? activations(original.size()) : array(original.size());
    if (original.m_array >= 0 && m_arrays[original.m_array].size == original.size())
        m_arrays.back().replaces = original.m_array;
    return slot;
}

void Program::use(Slot slot, bool takesBf16)
{
    if (slot.m_array < 0)
        return;
    Lifetime& array = m_arrays[slot.m_array];
    if (!takesBf16 || slot.size() != array.size)
        m_isBf16[slot.m_array] = false;
    array.last = size();
    if (array.first < 0)
        array.first = size();
}

void Program::finish(const Backend* backend)
{
    const bool storesBf16 = backend && backend->storesBf16();
    for (std::size_t index = 0; index < m_arrays.size(); ++index) {
        Lifetime& array = m_arrays[index];
        m_isBf16[index] = m_isBf16[index] && storesBf16;
        if (m_isBf16[index])
            array.size = ceilDivide<std::int64_t>(array.size, 2);
        if (array.replaces >= 0 && m_isBf16[array.replaces] != m_isBf16[index])
            array.replaces = -1;
    }
    m_memory = planMemory(m_arrays, backend ? backend->largestBuffer() : INT64_MAX);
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
        use(slot, false);
    addEvenIfIdle([](Backend&) {});
    return size();
}

View Program::resolve(Slot slot, const Replay& replay) const
{
    if (slot.m_array < 0)
        return slot.m_view;
    const auto [buffer, offset] = m_memory.places[slot.m_array];
    View view = replay.arena[buffer].slice(offset + slot.m_view.offset, slot.size());
    view.isBf16 = m_isBf16[slot.m_array];
    return view;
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

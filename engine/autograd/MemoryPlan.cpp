#include "autograd/MemoryPlan.h"

#include "compute/Buffer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

namespace strata {
namespace {

/// One buffer of an arena. It hands out the smallest gap that fits, and grows when none does.
class ArenaBuffer {
public:
    std::int64_t size() const { return m_size; }

    /// Gives nothing if the buffer would grow past `limit`.
    std::optional<std::int64_t> take(std::int64_t size, std::int64_t limit)
    {
        auto best = m_gaps.end();
        for (auto gap = m_gaps.begin(); gap != m_gaps.end(); ++gap) {
            if (gap->second >= size && (best == m_gaps.end() || gap->second < best->second))
                best = gap;
        }
        if (best == m_gaps.end())
            return grow(size, limit);
        const auto [offset, room] = *best;
        m_gaps.erase(best);
        if (room > size)
            m_gaps[offset + size] = room - size;
        return offset;
    }

    void give(std::int64_t offset, std::int64_t size)
    {
        if (const auto after = m_gaps.find(offset + size); after != m_gaps.end()) {
            size += after->second;
            m_gaps.erase(after);
        }
        if (const auto before = gapEndingAt(offset); before != m_gaps.end())
            before->second += size;
        else
            m_gaps[offset] = size;
    }

private:
    using Gaps = std::map<std::int64_t, std::int64_t>;

    Gaps::iterator gapEndingAt(std::int64_t end)
    {
        auto gap = m_gaps.lower_bound(end);
        if (gap == m_gaps.begin())
            return m_gaps.end();
        --gap;
        return gap->first + gap->second == end ? gap : m_gaps.end();
    }

    std::optional<std::int64_t> grow(std::int64_t size, std::int64_t limit)
    {
        const auto last = gapEndingAt(m_size);
        const std::int64_t offset = last == m_gaps.end() ? m_size : last->first;
        if (m_size > 0 && size > limit - offset)
            return std::nullopt;
        if (last != m_gaps.end())
            m_gaps.erase(last);
        m_size = offset + size;
        return offset;
    }

    /// Sizes by offset.
    Gaps m_gaps;
    std::int64_t m_size = 0;
};

MemoryPlan::Place takePlace(std::vector<ArenaBuffer>& arena, std::int64_t size, std::int64_t largestBuffer)
{
    for (int buffer = 0;; ++buffer) {
        if (buffer == std::ssize(arena))
            arena.emplace_back();
        if (const std::optional<std::int64_t> offset = arena[buffer].take(size, largestBuffer))
            return {buffer, *offset};
    }
}

} // namespace

MemoryPlan planMemory(const std::vector<Lifetime>& arrays, std::int64_t largestBuffer)
{
    // At each instruction, what begins there is placed before what ends there is given up.
    enum Event { Begins, Ends };
    std::vector<std::tuple<int, Event, int>> events;
    for (int index = 0; index < std::ssize(arrays); ++index) {
        if (arrays[index].first >= 0) {
            events.emplace_back(arrays[index].first, Begins, index);
            events.emplace_back(arrays[index].last, Ends, index);
        }
    }
    std::ranges::sort(events);

    std::vector<ArenaBuffer> arena(1);
    std::vector<MemoryPlan::Place> places(arrays.size());
    std::vector<bool> holdsPlace(arrays.size());
    for (const auto& [time, event, index] : events) {
        const Lifetime& array = arrays[index];
        if (event == Ends) {
            if (holdsPlace[index])
                arena[places[index].buffer].give(places[index].offset, aligned(array.size));
            continue;
        }
        holdsPlace[index] = true;
        if (array.replaces >= 0 && holdsPlace[array.replaces] && arrays[array.replaces].last == time) {
            holdsPlace[array.replaces] = false;
            places[index] = places[array.replaces];
        } else {
            places[index] = takePlace(arena, aligned(array.size), largestBuffer);
        }
    }
    std::vector<std::int64_t> sizes(arena.size());
    std::ranges::transform(arena, sizes.begin(), &ArenaBuffer::size);
    return {.places = std::move(places), .bufferSizes = std::move(sizes)};
}

} // namespace strata

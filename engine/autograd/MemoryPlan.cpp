#include "autograd/MemoryPlan.h"

#include "compute/Buffer.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace strata {
namespace {

/// An arena that hands out the smallest gap that fits, and grows when none does.
class Arena {
public:
    std::int64_t size() const { return m_size; }

    std::int64_t take(std::int64_t size)
    {
        auto best = m_gaps.end();
        for (auto gap = m_gaps.begin(); gap != m_gaps.end(); ++gap) {
            if (gap->second >= size && (best == m_gaps.end() || gap->second < best->second))
                best = gap;
        }
        if (best == m_gaps.end())
            return grow(size);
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

    std::int64_t grow(std::int64_t size)
    {
        std::int64_t offset = m_size;
        if (const auto last = gapEndingAt(m_size); last != m_gaps.end()) {
            offset = last->first;
            m_gaps.erase(last);
        }
        m_size = offset + size;
        return offset;
    }

    /// Sizes by offset.
    Gaps m_gaps;
    std::int64_t m_size = 0;
};

} // namespace

MemoryPlan planMemory(const std::vector<Lifetime>& arrays)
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

    Arena arena;
    std::vector<std::int64_t> offsets(arrays.size());
    std::vector<bool> holdsPlace(arrays.size());
    for (const auto& [time, event, index] : events) {
        const Lifetime& array = arrays[index];
        if (event == Ends) {
            if (holdsPlace[index])
                arena.give(offsets[index], aligned(array.size));
            continue;
        }
        holdsPlace[index] = true;
        if (array.replaces >= 0 && holdsPlace[array.replaces] && arrays[array.replaces].last == time) {
            holdsPlace[array.replaces] = false;
            offsets[index] = offsets[array.replaces];
        } else {
            offsets[index] = arena.take(aligned(array.size));
        }
    }
    return {.offsets = std::move(offsets), .size = arena.size()};
}

} // namespace strata

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace strata {

/// What random numbers are drawn for. The values decide stored runs' results: add to them, never renumber.
enum class Purpose : std::uint64_t {
    Weights = 1,
    Order = 2,
    Augmentation = 3,
    Dropout = 4,
    Split = 5,
    Synthesis = 6,
    Sweep = 7,
    Patch = 8
};

/// A stream that is a pure function of its four arguments, on every platform. So there is no generator state to
/// save, and the number of threads cannot change a result.
class Random {
public:
    Random(std::uint64_t seed, Purpose purpose, std::uint64_t step = 0, std::uint64_t index = 0);

    std::uint64_t bits();
    /// In [0, 1).
    double uniform();
    double uniform(double low, double high);
    /// In [0, count).
    std::uint64_t below(std::uint64_t count);
    /// From `low` to `high`, both included.
    int between(int low, int high);
    bool chance(double probability);
    double normal();

    template <typename Item>
    void shuffle(std::span<Item> items)
    {
        for (std::size_t remaining = items.size(); remaining > 1; --remaining)
            std::swap(items[remaining - 1], items[below(remaining)]);
    }

private:
    std::uint64_t m_counter;
};

/// Unlike std::hash, the same everywhere and always.
std::uint64_t stableHash(std::string_view bytes);

} // namespace strata

#pragma once

#include "cpu/HostBuffer.h"
#include "cpu/Parallel.h"

#include <functional>
#include <map>
#include <memory>

namespace strata::cpu {

/// Weights in the layout that a kernel reads. Those that are held constant are packed once, and all others each time.
class PackedWeights {
public:
    /// One tensor may be packed in several ways, which their kernels tell apart by these numbers.
    enum class Kernel { Product, Direct, Depthwise, Winograd };
    struct Key {
        const float* weights = nullptr;
        Kernel kernel = Kernel::Product;
        std::array<Index, 4> form{};

        auto operator<=>(const Key&) const = default;
    };

    /// See Backend::holdConstant().
    void hold(View weights);
    /// Whether get() has these already, or would keep them.
    bool keeps(const Key& key, Index size) const;

    /// `pack` fills that many floats. Unless they are kept, they last until the next call with the same `slot`, of
    /// which there are three.
    template <typename Pack>
    const float* get(const Key& key, Index size, Pack pack, int slot = 0)
    {
        return find(key, size, std::ref(pack), slot);
    }

private:
    const float* find(const Key& key, Index size, const std::function<void(float*)>& pack, int slot);

    std::span<const float> m_held;
    std::map<Key, std::unique_ptr<HostBuffer>> m_kept;
    Index m_keptSize = 0;
    std::array<std::unique_ptr<HostBuffer>, 3> m_passing;
};

} // namespace strata::cpu

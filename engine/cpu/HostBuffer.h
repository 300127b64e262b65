#pragma once

#include "compute/Buffer.h"

#include <new>

namespace strata::cpu {

class HostBuffer final : public Buffer {
public:
    explicit HostBuffer(std::int64_t size)
        : Buffer(size), m_values(static_cast<float*>(::operator new(size * sizeof(float), alignment)))
    {
    }
    ~HostBuffer() override { ::operator delete(m_values, alignment); }

    float* values() const { return m_values; }

private:
    static constexpr std::align_val_t alignment{64};

    float* m_values;
};

/// Null for an empty view.
inline float* at(View view)
{
    return view ? static_cast<HostBuffer*>(view.buffer)->values() + view.offset : nullptr;
}

} // namespace strata::cpu

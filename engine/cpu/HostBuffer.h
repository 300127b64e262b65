#pragma once

#include "compute/Buffer.h"

#include <new>

namespace strata::cpu {

class HostBuffer final : public Buffer {
public:
    explicit HostBuffer(std::int64_t size);
    ~HostBuffer() override;

    float* values() const { return m_values; }

private:
    std::align_val_t m_alignment;
    float* m_values;
};

/// Null for an empty view.
inline float* at(View view)
{
    return view ? static_cast<HostBuffer*>(view.buffer)->values() + view.offset : nullptr;
}

} // namespace strata::cpu

#pragma once

#include "compute/Buffer.h"

#include <new>
#include <stdexcept>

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
inline float* addressOf(View view)
{
    return view ? static_cast<HostBuffer*>(view.buffer)->values() + view.offset : nullptr;
}

/// For an operation that takes only fp32.
inline float* at(View view)
{
    if (view.isBf16)
        throw std::logic_error("an operation that takes only fp32 was given an array in bf16");
    return addressOf(view);
}

} // namespace strata::cpu

#pragma once

#include <cstdint>

namespace strata {

class Buffer;

/// A run of floats in a Buffer. Where an operation calls a view optional, pass an empty one.
struct View {
    Buffer* buffer = nullptr;
    std::int64_t offset = 0;
    std::int64_t size = 0;
    /// The values take half the room, and cannot be sliced. See Backend::storesBf16().
    bool isBf16 = false;

    View slice(std::int64_t first, std::int64_t count) const { return {buffer, offset + first, count}; }
    explicit operator bool() const { return size > 0; }
};

/// Floats in a device's memory. Only the backend that made it can reach them.
class Buffer {
public:
    explicit Buffer(std::int64_t size) : m_size(size) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    virtual ~Buffer() = default;

    View view() { return {this, 0, m_size}; }

private:
    std::int64_t m_size;
};

/// Rounds a size up to a cache line, so that whatever follows it in a buffer starts on one.
constexpr std::int64_t aligned(std::int64_t floats)
{
    return (floats + 15) / 16 * 16;
}

} // namespace strata

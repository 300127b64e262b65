#pragma once

#include "compute/Operations.h"
#include "cpu/Values.h"
#include "cpu/Windows.h"

namespace strata::cpu {

/// The gradient of a max pool's input, one line at a time, for passes that need not store it.
class Unpooling {
public:
    Unpooling(const Pooling& shape, Values winners, Values dy)
        : m_windows(shape.window, shape.channels),
          m_wide(shape.window.back()),
          m_channels(shape.channels),
          m_winners(winners),
          m_dy(dy)
    {
    }

    Index lineSize() const { return m_windows.inputLineSize(); }
    /// It lasts until the calling thread's next.
    float* line(Index index) const;

private:
    Windows m_windows;
    WindowAxis m_wide;
    Index m_channels;
    Values m_winners;
    Values m_dy;
};

} // namespace strata::cpu

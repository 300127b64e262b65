#include "cpu/HostBuffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace strata::cpu {
namespace {

constexpr std::size_t cacheLine = 64;
constexpr std::size_t hugePage = 2 << 20;

} // namespace

HostBuffer::HostBuffer(std::int64_t size)
    : Buffer(size),
      m_alignment(std::align_val_t{size * sizeof(float) >= hugePage ? hugePage : cacheLine}),
      m_values(static_cast<float*>(::operator new(size * sizeof(float), m_alignment)))
{
#ifdef MADV_HUGEPAGE
    // A step sweeps the whole arena, which in small pages is far more than the processor can keep translated.
    if (const std::size_t wholePages = size * sizeof(float) / hugePage; wholePages > 0)
        madvise(m_values, wholePages * hugePage, MADV_HUGEPAGE);
#endif
}

HostBuffer::~HostBuffer()
{
    ::operator delete(m_values, m_alignment);
}

} // namespace strata::cpu

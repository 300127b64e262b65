#include "cpu/threads/Headcount.h"

#include <algorithm>
#include <cmath>

namespace strata::cpu {
namespace {

/// In cores. A thread that takes turns with one busy program lacks half a core.
constexpr double tolerableShortage = 0.25;

} // namespace

void Headcount::review(const Load& load)
{
    // Queuing behind the process's own threads does not count: the cores then do work that the team needs.
    const double shortage = std::min(load.queued / load.elapsed, m_size - load.used / load.elapsed);
    if (shortage > tolerableShortage && m_active > 1) {
        m_active = std::max(m_active - static_cast<int>(std::ceil(shortage - tolerableShortage)), 1);
        m_restLeft = m_nextRest;
        m_nextRest = std::min(2 * m_nextRest, longestRest);
    } else if (m_active == m_size) {
        m_nextRest = std::max(m_nextRest / 2, 1);
    } else if (--m_restLeft == 0) {
        m_active = m_size;
    }
}

} // namespace strata::cpu

#include "training/Plateau.h"

#include "core/Error.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr const char* stateName = "schedule/plateau";
/// A smaller fall than this share is noise, as in PyTorch.
constexpr double leastImprovement = 1e-4;

} // namespace

void Plateau::observe(double loss)
{
    if (loss < m_lowest * (1 - leastImprovement)) {
        m_lowest = static_cast<float>(loss);
        m_epochsWaited = 0;
    } else if (++m_epochsWaited > m_schedule.integer("patience")) {
        ++m_cuts;
        m_epochsWaited = 0;
    }
}

double Plateau::factor() const
{
    const double initial = m_schedule.number("initial");
    const double minimum = m_schedule.number("minimum");
    return initial <= minimum ? 1 : std::max(std::pow(m_schedule.number("factor"), m_cuts), minimum / initial);
}

Tensors Plateau::saveState() const
{
    return {{stateName, {{3}, {m_lowest, static_cast<float>(m_epochsWaited), static_cast<float>(m_cuts)}}}};
}

void Plateau::restoreState(const Tensors& state)
{
    const auto found = state.find(stateName);
    if (found == state.end() || found->second.values.size() != 3)
        throw InputError("The checkpoint has no {}, which the schedule needs.", stateName);
    m_lowest = found->second.values[0];
    m_epochsWaited = static_cast<int>(found->second.values[1]);
    m_cuts = static_cast<int>(found->second.values[2]);
}

} // namespace strata

#pragma once

#include "compute/Backend.h"
#include "parallel/Team.h"

namespace strata {

/// Sums over any mix of devices, by way of the host's memory.
class HostCollective final : public Collective {
public:
    HostCollective(Backend& backend, Team& team) : m_backend(&backend), m_team(&team) {}

    void sum(View values) override;
    void beginSum(View values) override;
    void finishSums() override;

private:
    struct Transfer {
        View onDevice;
        std::vector<float> onHost;
    };

    std::span<float> fetch(View values, Transfer& transfer);

    Backend* m_backend;
    Team* m_team;
    Transfer m_immediate;
    /// The first `m_begun` are under way. The others keep their memory for the next step.
    std::vector<Transfer> m_transfers;
    std::size_t m_begun = 0;
};

} // namespace strata

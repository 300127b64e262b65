#include "parallel/HostCollective.h"

#include <utility>

namespace strata {

std::span<float> HostCollective::fetch(View values, Transfer& transfer)
{
    transfer.onDevice = values;
    transfer.onHost.resize(values.size);
    m_backend->download(values, transfer.onHost);
    return transfer.onHost;
}

void HostCollective::sum(View values)
{
    m_team->sum(fetch(values, m_immediate));
    m_backend->upload(m_immediate.onHost, values);
}

void HostCollective::beginSum(View values)
{
    if (m_begun == m_transfers.size())
        m_transfers.emplace_back();
    m_team->beginSum(fetch(values, m_transfers[m_begun++]));
}

void HostCollective::finishSums()
{
    m_team->finishSums();
    for (const Transfer& transfer : std::span(m_transfers).first(std::exchange(m_begun, 0)))
        m_backend->upload(transfer.onHost, transfer.onDevice);
}

} // namespace strata

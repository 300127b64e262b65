#include "parallel/Replica.h"

#include "parallel/HostCollective.h"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

namespace strata {
namespace {

/// "cuda:1 on node7"
std::string seatOf(const std::string& device)
{
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("{} on {}", device, host.data());
}

/// Devices may sum among themselves if all are of one kind, and no two replicas sit on the same.
bool mayLinkDirectly(const std::vector<std::string>& seats)
{
    const auto kindOf = [](const std::string& seat) { return seat.substr(0, seat.find_first_of(": ")); };
    return std::ranges::count(seats, kindOf(seats.front()), kindOf) == std::ssize(seats) &&
           std::set(seats.begin(), seats.end()).size() == seats.size();
}

std::unique_ptr<Collective> link(Team& team, const std::string& device, Backend& backend)
{
    if (mayLinkDirectly(team.gather(seatOf(device)))) {
        const std::string ticket = team.gather(team.rank() == 0 ? backend.newTicket() : "").front();
        if (!ticket.empty())
            return backend.join(ticket, team.rank(), team.size());
    }
    return std::make_unique<HostCollective>(backend, team);
}

} // namespace

std::string blame(const Team& team, const std::string& device, std::string_view cause)
{
    return fmt::format("Replica {} of {} ({}): {}", team.rank() + 1, team.size(), seatOf(device), cause);
}

std::string callTheRoll(Team& team, const std::string& ownProblem)
{
    const std::vector<std::string> problems = team.gather(ownProblem);
    const auto first = std::ranges::find_if_not(problems, &std::string::empty);
    return first == problems.end() ? "" : *first;
}

Replica::Replica(Team& team, const std::string& device, Trainer& trainer)
    : m_team(&team), m_device(device), m_trainer(&trainer)
{
    try {
        m_collective = link(team, device, trainer.weights().backend());
        trainer.join(*m_collective);
    } catch (const std::exception& error) {
        team.abandon(blame(team, device, error.what()));
        throw;
    }
}

void Replica::copyState(std::int64_t stepsDone)
{
    Tensors state = m_trainer->saveState(); // The same names and sizes on every member.
    for (auto& [name, tensor] : state)
        m_team->broadcast(std::as_writable_bytes(std::span(tensor.values)));
    if (m_team->rank() > 0)
        m_trainer->restoreState(state, stepsDone);
}

Share Replica::agreeOnShares(int samples, const std::vector<std::string>& warnings)
{
    const std::vector<std::string> reports = m_team->gather(fmt::format("{}\n{}", samples, fmt::join(warnings, "\n")));
    Share share{.samples = samples};
    for (int rank = 0; rank < m_team->size(); ++rank) {
        if (rank == m_team->rank())
            share.first = share.total;
        share.total += std::stoi(reports[rank]);
        if (m_team->rank() > 0)
            continue;
        std::istringstream lines(reports[rank].substr(reports[rank].find('\n') + 1));
        for (std::string warning; std::getline(lines, warning);) {
            if (m_heard.insert(warning).second)
                m_warnings.push_back(warning);
        }
    }
    return share;
}

StepResult Replica::step(const StepOrder& order, const Batch& batch, const std::vector<std::string>& warnings)
{
    try {
        if (order.kind == StepOrder::Kind::CopyStateAndStep)
            copyState(order.stepsDone);
        return m_trainer->step(batch, agreeOnShares(batch.samples, warnings), order.learningRate,
                               [this] { m_team->advanceSums(); });
    } catch (const std::exception& error) {
        m_team->abandon(blame(*m_team, m_device, error.what())); // While the values of its sums are still there.
        throw;
    }
}

std::vector<std::string> Replica::takeWarnings()
{
    return std::exchange(m_warnings, {});
}

} // namespace strata

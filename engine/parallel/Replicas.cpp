#include "parallel/Replicas.h"

#include "core/Error.h"
#include "parallel/Follower.h"
#include "parallel/MpiJob.h"
#include "parallel/ThreadTeam.h"

namespace strata {

Replicas::Replicas(const ReplicaLayout& layout, const Experiment& experiment, const Dataset& dataset, Trainer& leader)
    : m_dataset(dataset), m_training(experiment.training), m_leader(&leader), m_team(MpiJob::processes())
{
    if (layout.replicas == 1)
        return;
    if (m_team)
        m_team->gather(briefingFor(layout, experiment, dataset));
    else
        startThreads(layout, experiment);
    if (const std::string problem = callTheRoll(*m_team, {}); !problem.empty())
        throw InputError("{}", problem);
    m_replica.emplace(*m_team, layout.devices.front(), leader);
}

Replicas::~Replicas()
{
    if (m_threadTeam)
        m_threadTeam->abandon("The run has ended."); // Which cannot throw, as an order to a failing thread could.
    else if (m_team && !m_team->isAbandoned())
        StepOrder{.kind = StepOrder::Kind::Quit}.broadcast(*m_team);
}

void Replicas::startThreads(const ReplicaLayout& layout, const Experiment& experiment)
{
    std::vector<std::unique_ptr<Team>> members = makeThreadTeam(layout.replicas);
    m_threadTeam = std::move(members.front());
    m_team = m_threadTeam.get();
    for (int rank = 1; rank < layout.replicas; ++rank) {
        m_threads.emplace_back([team = std::move(members[rank]), layout, experiment, dataset = m_dataset] {
            followAsThread(*team, layout.devices[team->rank()], layout, experiment, dataset);
        });
    }
}

Loader Replicas::loader() const
{
    return {m_dataset, m_training, m_leader->stepsDone(), 0, {.count = m_team ? m_team->size() : 1}};
}

StepResult Replicas::step(const Batch& batch, const std::function<void()>& poll)
{
    if (!m_replica)
        return m_leader->step(batch, poll);
    if (poll)
        poll();
    const std::int64_t done = m_leader->stepsDone();
    StepOrder order{.kind = done == m_nextStep ? StepOrder::Kind::Step : StepOrder::Kind::CopyStateAndStep,
                    .stepsDone = done,
                    .learningRate = m_leader->learningRate()};
    order.broadcast(*m_team);
    m_nextStep = done + 1;
    return m_replica->step(order, batch, {});
}

std::vector<std::string> Replicas::takeWarnings()
{
    return m_replica ? m_replica->takeWarnings() : std::vector<std::string>();
}

} // namespace strata

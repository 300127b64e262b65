#include "parallel/MpiJob.h"

#include "core/Module.h"
#include "parallel/Follower.h"

#include <csignal>
#include <cstdlib>
#include <memory>

namespace strata {
namespace {

ProcessTeam* joined = nullptr;

bool isOneOfSeveral()
{
    const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
    return size && std::string_view(size) != "1";
}

/// Being one of the job's processes, for as long as it lives.
class Membership {
public:
    Membership() : m_team(moduleFunction<ProcessTeamFactory>("mpi", "joinStrataProcesses")()) { joined = m_team.get(); }

    ~Membership()
    {
        if (m_team->rank() == 0 && !m_team->isAbandoned())
            m_team->gather({}); // No briefing: the others may go.
        joined = nullptr;
    }

private:
    std::unique_ptr<ProcessTeam> m_team;
};

} // namespace

int MpiJob::run(const std::function<int()>& work)
{
    if (!isOneOfSeveral())
        return work();
    const Membership membership;
    if (joined->rank() == 0)
        return work();

    // A request to end reaches every process, and the first needs the others to finish the step before it saves.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    for (std::string text; !(text = joined->gather({}).front()).empty();)
        followAsProcess(*joined, text);
    return EXIT_SUCCESS;
}

ProcessTeam* MpiJob::processes()
{
    return joined;
}

} // namespace strata

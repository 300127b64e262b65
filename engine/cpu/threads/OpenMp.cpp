// All that oneDNN asks of GCC's OpenMP runtime. The loader finds these before libgomp's, so oneDNN's kernels run on the
// same team as ours. OpenMp.map gives them libgomp's versions, so that a oneDNN built for another runtime keeps that.

#include "cpu/threads/Team.h"

using strata::cpu::Team;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// Resting helpers are woken too, since some of oneDNN's kernels spin until every share has reached a certain point.
void GOMP_parallel(void (*work)(void*), void* data, unsigned threads, unsigned /*placement*/)
{
    Team& team = Team::own();
    const int shares = threads == 0 || Team::seat().team ? team.size() : static_cast<int>(threads);
    team.run(shares, [=](int) { work(data); });
}

void GOMP_barrier()
{
    if (Team* team = Team::seat().team)
        team->barrier();
}

int omp_get_max_threads()
{
    return Team::own().size();
}

int omp_get_num_threads()
{
    return Team::seat().shares;
}

int omp_get_thread_num()
{
    return Team::seat().share;
}

int omp_in_parallel()
{
    return Team::seat().team ? 1 : 0;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)

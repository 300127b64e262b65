#pragma once

#include "parallel/Team.h"

#include <functional>

namespace strata {

/// The processes that mpirun starts, as one program: the first does the work, and its runs train on all of them.
class MpiJob {
public:
    /// Calls `work` and returns its exit status, unless this process is another than the first of several. Then it
    /// serves as a replica until the first has ended. MPI is loaded only if there are several.
    static int run(const std::function<int()>& work);

    /// Null unless this process is one of several, within run().
    static ProcessTeam* processes();
};

} // namespace strata

#pragma once

#include "parallel/Team.h"

#include <memory>

namespace strata {

/// One member for each of `size` threads, by rank. To destroy one is to abandon the team.
std::vector<std::unique_ptr<Team>> makeThreadTeam(int size);

} // namespace strata

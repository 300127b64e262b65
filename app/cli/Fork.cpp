#include "cli/Command.h"

namespace strata::cli {

Command forkCommand()
{
    return {.name = "fork"};
}

} // namespace strata::cli

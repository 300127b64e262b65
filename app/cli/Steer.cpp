#include "cli/Command.h"

namespace strata::cli {

Command steerCommand()
{
    return {.name = "steer"};
}

} // namespace strata::cli

#include "cli/Command.h"

namespace strata::cli {

Command resumeCommand()
{
    return {.name = "resume"};
}

} // namespace strata::cli

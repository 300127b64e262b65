#include "cli/Command.h"

namespace strata::cli {

Command rateTestCommand()
{
    return {.name = "rate-test"};
}

} // namespace strata::cli

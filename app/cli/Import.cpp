#include "cli/Command.h"

namespace strata::cli {

Command importCommand()
{
    return {.name = "import"};
}

} // namespace strata::cli

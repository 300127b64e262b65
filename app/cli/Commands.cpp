#include "cli/Command.h"

namespace strata::cli {

std::vector<Command> allCommands()
{
    return {
        suggestCommand(), summaryCommand(), diffCommand(),   checkCommand(),    samplesCommand(), trainCommand(),
        resumeCommand(),  forkCommand(),    steerCommand(),  rateTestCommand(), sweepCommand(),   evaluateCommand(),
        predictCommand(), exportCommand(),  importCommand(), devicesCommand(),
    };
}

} // namespace strata::cli

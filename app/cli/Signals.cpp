#include "cli/Signals.h"

#include "cli/Command.h"

#include <csignal>

namespace strata::cli {
namespace {

RunControl signalledControl;
std::atomic<int> stoppingSignal = 0;

extern "C" void stopOnSignal(int signal)
{
    stoppingSignal = signal;
    signalledControl.stop();
}

} // namespace

/// A repeated signal changes nothing: `timeout`, for one, sends its signal twice, and saving is quick.
const RunControl& saveOnSignals()
{
    std::signal(SIGINT, stopOnSignal);
    std::signal(SIGTERM, stopOnSignal);
    if (std::signal(SIGHUP, stopOnSignal) == SIG_IGN) // Under nohup, the run is meant to outlive its terminal.
        std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN); // Ctrl-C also ends a `tee` that reads the log.
    std::signal(SIGXFSZ, SIG_IGN); // So that a limit on file sizes is reported, as a full disk is.
    return signalledControl;
}

int signalledExit()
{
    return Signalled + stoppingSignal;
}

} // namespace strata::cli

#pragma once

#include "runs/loop/RunControl.h"

namespace strata::cli {

/// From now on, a signal that would end the program stops this control, so that a run can save first.
const RunControl& saveOnSignals();

/// The exit status once it has been stopped.
int signalledExit();

} // namespace strata::cli

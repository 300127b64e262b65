#pragma once

#include "cli/Command.h"
#include "runs/TrainedModel.h"

namespace strata::cli {

/// The model that RUN, --checkpoint, --weights and --set name together.
inline TrainedModel openTrainedModel(const Arguments& arguments)
{
    const WeightKind kind = arguments.text("--weights") == "average" ? WeightKind::Average : WeightKind::Raw;
    return loadTrainedModel(RunFolder(arguments.text("RUN")), arguments.text("--checkpoint"), kind,
                            arguments.texts("--set"));
}

} // namespace strata::cli

#pragma once

#include "cli/Command.h"
#include "runs/store/TrainedModel.h"

namespace strata::cli {

inline WeightKind weightKindOf(const Arguments& arguments)
{
    return arguments.text("--weights") == "average" ? WeightKind::Average : WeightKind::Raw;
}

/// The model that RUN, --weights and --set name together, at one checkpoint.
inline TrainedModel openTrainedModel(const Arguments& arguments, const std::string& checkpoint)
{
    return loadTrainedModel(RunFolder(arguments.text("RUN")), checkpoint, weightKindOf(arguments),
                            arguments.texts("--set"));
}

inline TrainedModel openTrainedModel(const Arguments& arguments)
{
    return openTrainedModel(arguments, arguments.text("--checkpoint"));
}

} // namespace strata::cli

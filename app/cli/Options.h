#pragma once

#include "cli/Command.h"

/// Options that several commands share, so that they mean the same in each.
namespace strata::cli {

inline const Option fileArgument{.name = "FILE", .help = "An experiment file"};
inline const Option runArgument{.name = "RUN", .help = "A run folder"};

inline const Option setOption{.name = "--set",
                              .help = "Change a setting, as in training.epochs=3. May be given many times",
                              .takes = Option::Takes::Texts,
                              .valueName = "KEY=VALUE"};
inline const Option jsonOption{.name = "--json", .help = "Print JSON", .takes = Option::Takes::Nothing};

inline const Option deviceOption{
    .name = "--device", .help = "One that `devices` lists", .valueName = "D", .initial = "cpu"};
inline const Option threadsOption{.name = "--threads",
                                  .help = "Threads that compute; by default one for each core",
                                  .takes = Option::Takes::Count,
                                  .valueName = "N"};

inline const Option checkpointOption{
    .name = "--checkpoint", .help = "best, last or a step", .valueName = "C", .initial = "best"};
inline const Option weightsOption{
    .name = "--weights", .help = "The weights as trained, or their moving average", .choices = {"raw", "average"}};

} // namespace strata::cli

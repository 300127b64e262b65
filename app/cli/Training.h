#pragma once

#include "cli/Options.h"
#include "runs/loop/Run.h"

/// What train, resume and fork share.
namespace strata::cli {

inline const Option outOption{
    .name = "--out", .help = "A new folder; by default, one that the window lists", .valueName = "RUN"};

inline const Option devicesOption{
    .name = "--device", .help = "One that `devices` lists, or several with commas", .valueName = "D", .initial = "cpu"};

inline const Option laterDeviceOption{.name = "--device",
                                      .help =
                                          "One that `devices` lists, or several with commas; by default the run's own",
                                      .valueName = "D"};
inline const Option laterThreadsOption{.name = "--threads",
                                       .help = "Threads that compute; by default as many as the run had",
                                       .takes = Option::Takes::Count,
                                       .valueName = "N"};
inline const Option rateFactorOption{
    .name = "--rate-factor", .help = "Multiply the learning rate from here on, as by 0.1", .valueName = "X"};

/// The value of an option that takes a number above 0. Throws InputError.
double positiveNumber(const Arguments& arguments, const std::string& name);

/// --out, or a new folder among the window's runs.
std::filesystem::path newFolder(const Arguments& arguments, std::string_view title);

/// Applies --device, --threads and --rate-factor to a request that goes on from a stored run.
RunRequest adjusted(RunRequest request, const Arguments& arguments);

/// Trains, reports on standard error, and returns the exit status.
int trainAndReport(const RunRequest& request);

} // namespace strata::cli

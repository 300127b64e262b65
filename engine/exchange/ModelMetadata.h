#pragma once

#include "exchange/Safetensors.h"
#include "experiment/Experiment.h"

namespace strata {

constexpr const char* experimentKey = "strata.experiment";
/// The options that the training source was read with, as a `data` section without any path.
constexpr const char* readingKey = "strata.reading";

/// Without its data's sources and its starting weights. Models get passed on: where the data lay is nobody else's
/// business, and a model from elsewhere has no say in which files are read here.
Experiment withoutFiles(Experiment experiment);

/// How a sample becomes the input, as a JSON object with the experiment file's "fit" and "scale", and its
/// "white", "orientation" and "direction" where it has them.
std::string formatPreprocessing(const Data& data);

/// All that is needed, beside the weights, to serve a model or to take it back in.
Metadata metadataOf(const Experiment& experiment, std::int64_t step);

/// The experiment that such metadata tells of, ready to predict. It names no file. Throws InputError.
Experiment experimentOf(const Metadata& metadata);

} // namespace strata

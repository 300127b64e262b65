#pragma once

#include "settings/Json.h"
#include "experiment/Training.h"

namespace strata {

Training readTraining(const JsonNode& node);
Json writeTraining(const Training& training, Defaults defaults);

} // namespace strata

#pragma once

#include "experiment/Training.h"
#include "settings/Json.h"

namespace strata {

Training readTraining(const JsonNode& node);
Json writeTraining(const Training& training, Defaults defaults);

} // namespace strata

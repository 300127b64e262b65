#pragma once

#include "model/Json.h"
#include "model/Training.h"

namespace strata {

Training readTraining(const JsonNode& node);
Json writeTraining(const Training& training, Defaults defaults);

} // namespace strata

#pragma once

#include "evaluation/CrossValidation.h"
#include "settings/Json.h"

/// A cross-validation's pooled results, for people and for programs.
namespace strata::cli {

void printHeldOut(const CrossValidation& results);
Json heldOutJson(const CrossValidation& results);

} // namespace strata::cli

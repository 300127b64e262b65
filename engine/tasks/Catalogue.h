#pragma once

#include "tasks/TaskType.h"

namespace strata {

/// The first is the default.
const std::vector<const TaskType*>& taskCatalogue();

/// The name must be one of the choices of `training.loss`.
const TaskType& taskWithLoss(std::string_view loss);

} // namespace strata

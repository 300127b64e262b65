#pragma once

#include "experiment/Training.h"
#include "tasks/Catalogue.h"

#include <array>
#include <optional>
#include <string_view>

namespace strata {

/// What a model asks of its data: a type of task, with the shapes of one sample.
struct Task {
    Shape input;
    Shape output;
    const TaskType* type = taskCatalogue().front();

    bool operator==(const Task&) const = default;
};

enum class Split { Train, Validation, Test };

inline constexpr std::array allSplits{Split::Train, Split::Validation, Split::Test};

/// "train", "validation" or "test"
std::string_view splitName(Split split);
/// Also knows the names that data sets use: "val", "Testing", "t10k".
std::optional<Split> splitNamed(std::string_view name);

} // namespace strata

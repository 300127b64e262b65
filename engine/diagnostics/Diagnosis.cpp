#include "diagnostics/Diagnosis.h"

#include <algorithm>
#include <array>

namespace strata {
namespace {

struct Wording {
    std::string_view name;
    std::string_view title;
};

/// In the enum's order.
constexpr std::array wordings{
    Wording{"batch_norm_gap", "Batch-norm gap"},
    Wording{"divergence", "Diverged"},
    Wording{"slow_input", "Slow input"},
    Wording{"overfitting", "Overfitting"},
    Wording{"stuck_at_chance", "Stuck at chance"},
    Wording{"single_class", "Single class"},
    Wording{"vanishing_gradients", "Vanishing gradients"},
    Wording{"dead_units", "Dead units"},
};

} // namespace

std::string_view topicName(Topic topic)
{
    return wordings.at(static_cast<std::size_t>(topic)).name;
}

std::optional<Topic> topicNamed(std::string_view name)
{
    const auto found = std::ranges::find(wordings, name, &Wording::name);
    return found == wordings.end() ? std::nullopt : std::optional(static_cast<Topic>(found - wordings.begin()));
}

std::string_view topicTitle(Topic topic)
{
    return wordings.at(static_cast<std::size_t>(topic)).title;
}

} // namespace strata

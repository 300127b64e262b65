#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace strata {

enum class Topic {
    BatchNormGap,
    Divergence,
    SlowInput,
    Overfitting,
    StuckAtChance,
    SingleClass,
    VanishingGradients,
    DeadUnits,
};

/// As a run's messages store it: "batch_norm_gap", "divergence", "slow_input", "overfitting", "stuck_at_chance",
/// "single_class", "vanishing_gradients" and "dead_units".
std::string_view topicName(Topic topic);
std::optional<Topic> topicNamed(std::string_view name);
/// For a label on a chart: "Batch-norm gap".
std::string_view topicTitle(Topic topic);

/// A finding about a run, in whole sentences: what is wrong, what was measured, and what to try.
struct Diagnosis {
    Topic topic = Topic::Divergence;
    std::string text;
    std::string evidence;
    std::string advice;
    /// The run has made up for it already.
    bool isHarmless = false;
    /// It says, in its text alone, that the earlier finding of its topic no longer holds.
    bool withdraws = false;
};

} // namespace strata

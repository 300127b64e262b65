#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

namespace strata {

/// Something that a run tells its user, in whole sentences.
struct RunMessage {
    enum class Level { Note, Warning, Error };

    Level level = Level::Note;
    /// Steps done when it was said.
    std::int64_t step = 0;
    std::string text;
    /// Set on a message that charts pin to its step: one of those below, or a finding's topicName().
    std::string topic;
    /// Of a finding: what was measured, and what to try.
    std::string evidence;
    std::string advice;

    bool isFinding() const { return !advice.empty(); }

    bool operator==(const RunMessage&) const = default;
};

/// With a finding's topic after it, this is the topic of the message that withdraws the finding.
constexpr std::string_view withdrawnPrefix = "withdrawn_";

/// Whether a later one of the messages says that this one no longer holds.
inline bool isWithdrawn(const RunMessage& finding, std::span<const RunMessage> messages)
{
    return std::ranges::any_of(messages, [&](const RunMessage& later) {
        return later.step > finding.step && later.topic == std::string(withdrawnPrefix) + finding.topic;
    });
}

constexpr const char* rateChangedTopic = "rate_changed";
constexpr const char* resumedTopic = "resumed";
constexpr const char* recalibratedTopic = "recalibrated";

constexpr const char* syntheticDataNote = "The data is synthetic: these results say nothing about real samples.";

} // namespace strata

#pragma once

#include <cstdint>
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

constexpr const char* rateChangedTopic = "rate_changed";
constexpr const char* resumedTopic = "resumed";
constexpr const char* recalibratedTopic = "recalibrated";

constexpr const char* syntheticDataNote = "The data is synthetic: these results say nothing about real samples.";

} // namespace strata

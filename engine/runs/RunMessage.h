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

    bool operator==(const RunMessage&) const = default;
};

constexpr const char* syntheticDataNote = "The data is synthetic: these results say nothing about real samples.";

} // namespace strata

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

/// One line of messages.jsonl, with its line break.
std::string formatMessage(const RunMessage& message);
/// Throws InputError, naming `source`.
RunMessage parseMessage(std::string_view line, const std::string& source);

} // namespace strata

#pragma once

#include "runs/store/RunMessage.h"

#include <optional>
#include <string>
#include <string_view>

namespace strata::cli {

/// The text with each control character as U+FFFD, so that no name in a file can steer the terminal.
std::string printable(std::string_view text);

/// The columns that a UTF-8 text fills.
int displayWidth(std::string_view text);

/// Writes on standard error. Never throws: a closed terminal must not cost a run its checkpoint.
void writeError(std::string_view text);

/// One line on standard error: "warning: ...". A note has no such word before it.
void tell(RunMessage::Level level, std::string_view text);

/// The width of the terminal on standard error. None if that is a log, or cannot redraw a line.
std::optional<int> terminalColumns();

} // namespace strata::cli

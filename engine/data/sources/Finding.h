#pragma once

#include <string>

namespace strata {

enum class Severity { Error, Warning, Note };

struct Finding {
    Severity severity = Severity::Note;
    /// Plain text that names its files or rows, one a line after the first line.
    std::string message;
};

} // namespace strata

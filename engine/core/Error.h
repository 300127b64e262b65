#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace strata {

/// A fault in what the user gave us. The message says where, what, and what to do.
/// Any other exception is a failure while running.
class InputError : public std::runtime_error {
public:
    template <typename... Arguments>
    explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...))
    {
    }
};

} // namespace strata

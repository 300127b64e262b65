#pragma once

#include <exception>
#include <new>
#include <string>
#include <system_error>

namespace strata {

/// An exception's message, in words for the user where the standard library has none.
inline std::string describeFailure(const std::exception& error)
{
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
        return "Memory ran out. Close other programs, or make the batch or the model smaller.";
    const bool isSentence = dynamic_cast<const std::system_error*>(&error) == nullptr;
    return std::string(error.what()) + (isSentence ? "" : ".");
}

} // namespace strata

#pragma once

#include "core/Error.h"

#include <filesystem>
#include <system_error>

namespace strata {

/// The system could not read a file. That may pass, and says nothing of what the file holds, so it is never a reason
/// to pass the file over, to set it aside or to remove it.
class ReadError : public InputError {
public:
    using InputError::InputError;

    ReadError(const std::filesystem::path& file, std::error_code cause)
        : InputError("{} cannot be read: {}.", file.string(), cause.message())
    {
    }
};

} // namespace strata

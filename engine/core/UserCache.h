#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What is worth keeping between starts but can be made again, in $XDG_CACHE_HOME/strata/CATEGORY.
/// A cache that is missing, damaged or cannot be written is no error.
namespace strata {

std::optional<std::string> recallCached(std::string_view category, std::string_view key);
void keepCached(std::string_view category, std::string_view key, std::string_view bytes);

} // namespace strata

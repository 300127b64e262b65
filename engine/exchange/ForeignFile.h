#pragma once

#include <string>
#include <string_view>

/// What people mistake for a file of weights or a model, told by its first bytes.
namespace strata {

bool startsLikeOnnx(std::string_view start);

/// A sentence, after a space, or else nothing. `torchFunction` is the one that writes the format wanted.
std::string guessFormat(std::string_view start, std::string_view torchFunction);

} // namespace strata

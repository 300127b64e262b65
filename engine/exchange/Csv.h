#pragma once

#include <string>
#include <string_view>

namespace strata {

/// A text as one field of a CSV file, quoted where it needs to be. If a spreadsheet would take it for a formula, an
/// apostrophe goes before it. A plain number such as -1 needs none.
std::string csvField(std::string_view text);

} // namespace strata

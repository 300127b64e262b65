#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Between the order in which a line is read and the order in which it is drawn, by Unicode's bidirectional algorithm.
namespace strata::data {

enum class Direction { LeftToRight, RightToLeft };

bool hasRightToLeftLetters(std::u32string_view text);

/// That of its first letter, for a text in reading order.
Direction openingDirection(std::u32string_view text);

/// One character of a reordered line.
struct Placement {
    /// Its place in the line as it was given.
    std::size_t from = 0;
    /// It is another where a bracket is mirrored.
    char32_t character = 0;
};

/// From the left. A line runs the way that both its first and its last letter do, which shows in either order, and
/// otherwise in the `usual` direction. Combining marks stay behind their letters.
std::vector<Placement> drawnOrder(std::u32string_view read, Direction usual);
std::vector<Placement> readingOrder(std::u32string_view drawn, Direction usual);

} // namespace strata::data

#include "data/transforms/Coding.h"

#include "data/formats/Bidi.h"
#include "data/formats/Unicode.h"

#include <algorithm>

namespace strata::data {
namespace {

/// The same for class numbers as `order` does for characters.
LabelCoding::Reordering onClassNumbers(decltype(&drawnOrder) order, std::u32string alphabet, Direction usual)
{
    return [order, alphabet = std::move(alphabet), usual](const std::vector<int>& text) {
        std::u32string line;
        for (const int number : text)
            line += number >= 1 && number <= std::ssize(alphabet) ? alphabet[number - 1] : U'\uFFFD';
        std::vector<int> numbers(text.size());
        std::ranges::transform(order(line, usual), numbers.begin(), [&](const Placement& placed) {
            // A bracket whose counterpart is not in the alphabet stays as it is.
            const std::size_t mirrored =
                placed.character == line[placed.from] ? std::u32string::npos : alphabet.find(placed.character);
            return mirrored == std::u32string::npos ? text[placed.from] : static_cast<int>(mirrored) + 1;
        });
        return numbers;
    };
}

} // namespace

LabelCoding labelCodingOf(const Data& resolved)
{
    LabelCoding coding;
    if (resolved.targetScale.type() == "mean_std") {
        coding.means = resolved.targetScale.numbers("mean");
        coding.deviations = resolved.targetScale.numbers("std");
    }
    if (resolved.settings.has("direction") && resolved.settings.text("direction") != "stored") {
        const Direction usual =
            resolved.settings.text("direction") == "right_to_left" ? Direction::RightToLeft : Direction::LeftToRight;
        coding.inDrawnOrder = onClassNumbers(drawnOrder, codePoints(resolved.alphabet), usual);
        coding.inReadingOrder = onClassNumbers(readingOrder, codePoints(resolved.alphabet), usual);
    }
    return coding;
}

} // namespace strata::data

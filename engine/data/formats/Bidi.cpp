#include "data/formats/Bidi.h"

#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>

namespace strata::data {
namespace {

/// None for digits, spaces, punctuation and marks.
std::optional<Direction> directionOfLetter(char32_t character)
{
    switch (u_charDirection(static_cast<UChar32>(character))) {
    case U_LEFT_TO_RIGHT: return Direction::LeftToRight;
    case U_RIGHT_TO_LEFT:
    case U_RIGHT_TO_LEFT_ARABIC: return Direction::RightToLeft;
    default: return std::nullopt;
    }
}

Direction directionOfLine(std::u32string_view line, Direction usual)
{
    const Direction first = openingDirection(line);
    return first == openingDirection(std::u32string(line.rbegin(), line.rend())) ? first : usual;
}

bool clingsToLetter(std::u32string_view line, std::size_t at)
{
    return at > 0 && at < line.size() && u_charDirection(static_cast<UChar32>(line[at])) == U_DIR_NON_SPACING_MARK;
}

std::vector<Placement> reorderedLine(std::u32string_view line, Direction usual, UBiDiReorderingMode mode)
{
    icu::UnicodeString units;
    std::vector<std::size_t> placeOfUnit;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (!clingsToLetter(line, at))
            units.append(static_cast<UChar32>(line[at]));
        placeOfUnit.resize(units.length(), at);
    }
    if (placeOfUnit.empty())
        return {};

    const std::unique_ptr<UBiDi, decltype(&ubidi_close)> bidi(ubidi_open(), ubidi_close);
    ubidi_setReorderingMode(bidi.get(), mode);
    UErrorCode status = U_ZERO_ERROR;
    ubidi_setPara(bidi.get(), units.getBuffer(), units.length(),
                  directionOfLine(line, usual) == Direction::RightToLeft ? UBIDI_RTL : UBIDI_LTR, nullptr, &status);
    std::vector<std::int32_t> order(placeOfUnit.size());
    ubidi_getVisualMap(bidi.get(), order.data(), &status);
    if (U_FAILURE(status))
        throw std::runtime_error(std::string("A line of text cannot be reordered: ") + u_errorName(status));

    std::vector<Placement> placements;
    placements.reserve(line.size());
    for (const std::int32_t unit : order) {
        if (U16_IS_TRAIL(units[unit]))
            continue;
        std::size_t at = placeOfUnit[unit];
        const bool isMirrored = ubidi_getLevelAt(bidi.get(), unit) % 2 == 1;
        placements.push_back(
            {at, isMirrored ? static_cast<char32_t>(u_charMirror(static_cast<UChar32>(line[at]))) : line[at]});
        while (clingsToLetter(line, ++at))
            placements.push_back({at, line[at]});
    }
    return placements;
}

} // namespace

bool hasRightToLeftLetters(std::u32string_view text)
{
    return std::ranges::find(text, Direction::RightToLeft, directionOfLetter) != text.end();
}

Direction openingDirection(std::u32string_view text)
{
    for (const char32_t character : text) {
        if (const std::optional<Direction> direction = directionOfLetter(character))
            return *direction;
    }
    return Direction::LeftToRight;
}

std::vector<Placement> drawnOrder(std::u32string_view read, Direction usual)
{
    return reorderedLine(read, usual, UBIDI_REORDER_DEFAULT);
}

std::vector<Placement> readingOrder(std::u32string_view drawn, Direction usual)
{
    return reorderedLine(drawn, usual, UBIDI_REORDER_INVERSE_LIKE_DIRECT);
}

} // namespace strata::data

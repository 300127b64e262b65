#include "data/formats/Unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace strata::data {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement = 0xFFFD;
constexpr auto byteOrderMark = "\xEF\xBB\xBF"sv;

bool isAscii(char byte)
{
    return static_cast<unsigned char>(byte) < 0x80;
}

const utf8proc_uint8_t* unsignedBytes(std::string_view text)
{
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string mapped(std::string_view text, int options)
{
    utf8proc_uint8_t* result = nullptr;
    const auto length = utf8proc_map(unsignedBytes(text), std::ssize(text), &result,
                                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | options));
    const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
    return length < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(result), length);
}

} // namespace

std::string composed(std::string_view text)
{
    return std::ranges::all_of(text, isAscii) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE);
}

std::string decomposed(std::string_view text)
{
    return mapped(text, UTF8PROC_DECOMPOSE);
}

std::string plainForm(std::string_view text)
{
    return std::ranges::all_of(text, isAscii) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
}

std::string looseForm(std::string_view text)
{
    std::string form = mapped(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    const bool isNegative = form.starts_with('-');
    std::erase_if(form, [](char byte) { return " \t_-"sv.find(byte) != std::string_view::npos; });
    return isNegative ? "-" + form : form;
}

std::u32string codePoints(std::string_view text)
{
    std::u32string points;
    while (!text.empty()) {
        utf8proc_int32_t point = 0;
        const auto length = utf8proc_iterate(unsignedBytes(text), std::ssize(text), &point);
        points += length < 1 ? replacement : static_cast<char32_t>(point);
        text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
    }
    return points;
}

std::string toUtf8(std::u32string_view points)
{
    std::string text;
    for (const char32_t point : points) {
        const auto code = static_cast<utf8proc_int32_t>(point);
        std::array<utf8proc_uint8_t, 4> bytes{};
        const auto length = utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : replacement, bytes.data());
        text.append(bytes.begin(), bytes.begin() + length);
    }
    return text;
}

std::string printable(std::string_view text)
{
    std::u32string points = codePoints(text);
    const auto isControl = [](char32_t point) {
        return (point < U' ' && point != U'\n') || (point >= 0x7F && point < 0xA0);
    };
    std::ranges::replace_if(points, isControl, replacement);
    return toUtf8(points);
}

std::string inQuotes(std::string_view text)
{
    constexpr std::size_t longest = 200;
    std::u32string points = codePoints(text.substr(0, 4 * longest + 4));
    if (points.size() > longest)
        points.replace(longest, std::u32string::npos, U"…");
    std::ranges::replace(points, U'\n', U'↵');
    std::ranges::replace(points, U'\t', U'→');
    return '"' + printable(toUtf8(points)) + '"';
}

std::string someOf(const std::vector<std::string>& texts)
{
    constexpr std::size_t shown = 12;
    std::string list;
    for (std::size_t at = 0; at < std::min(texts.size(), shown); ++at)
        list += (at > 0 ? ", " : "") + inQuotes(texts[at]);
    return texts.size() > shown ? list + ", …" : list;
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::array spaces{" "sv, "\t"sv, "\u00A0"sv, "\u200B"sv, "\u3000"sv, byteOrderMark};
    const auto isPlain = [](char byte) { return byte > ' ' && isAscii(byte); };
    for (std::size_t before = 0; before != text.size() && !text.empty();) {
        if (isPlain(text.front()) && isPlain(text.back()))
            break;
        before = text.size();
        for (const std::string_view space : spaces) {
            text.remove_prefix(text.starts_with(space) ? space.size() : 0);
            text.remove_suffix(text.ends_with(space) ? space.size() : 0);
        }
    }
    return text;
}

std::string lowerAscii(std::string_view text)
{
    std::string lower(text);
    for (char& byte : lower)
        byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
    return lower;
}

} // namespace strata::data

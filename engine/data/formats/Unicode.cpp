#include "data/formats/Unicode.h"

#include "core/Error.h"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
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

/// The length of the longest start that is valid UTF-8.
std::size_t validLength(std::string_view text)
{
    std::size_t at = 0;
    while (at < text.size()) {
        utf8proc_int32_t point = 0;
        const auto length =
            isAscii(text[at]) ? 1 : utf8proc_iterate(unsignedBytes(text) + at, text.size() - at, &point);
        if (length < 1)
            break;
        at += length;
    }
    return at;
}

std::int64_t lineAt(std::string_view text, std::size_t at)
{
    return std::ranges::count(text.substr(0, at), '\n') + 1;
}

std::string wideEncodingOf(std::string_view bytes)
{
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
        return "UTF-32";
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        return "UTF-16";
    // Without a mark, the high bytes of delimiters and digits give it away.
    const std::string_view head = bytes.substr(0, 4096);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < head.size(); ++at)
        zeros[at % 2] += head[at] == 0 ? 1 : 0;
    const auto [few, many] = std::minmax(zeros[0], zeros[1]);
    if (many * 8 <= head.size() || few * 8 > many)
        return {};
    return zeros[1] == many ? "UTF-16LE" : "UTF-16BE";
}

std::string converted(std::string& bytes, const std::string& encoding, const std::string& name)
{
    iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw InputError(R"({}: the encoding "{}" is unknown. Try windows-1251, macintosh or gbk.)", name, encoding);
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

    std::string text;
    std::array<char, 1 << 16> chunk{};
    char* from = bytes.data();
    for (std::size_t left = bytes.size(); left > 0;) {
        char* to = chunk.data();
        std::size_t room = chunk.size();
        const bool failed = iconv(opened, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
        text.append(chunk.data(), to);
        if (failed) {
            throw InputError(R"({}, line {}: this is not {} text. Save the file as UTF-8, or give its "encoding".)",
                             name, lineAt(text, text.size()), encoding);
        }
    }
    return text;
}

/// Western words have an accent here and there. In other scripts, most bytes outside ASCII follow another.
bool looksWestern(std::string_view bytes)
{
    std::size_t high = 0;
    std::size_t following = 0;
    for (std::size_t at = 1; at < bytes.size(); ++at) {
        high += isAscii(bytes[at]) ? 0 : 1;
        following += isAscii(bytes[at]) || isAscii(bytes[at - 1]) ? 0 : 1;
    }
    return following < 3 || following * 5 < high * 2;
}

/// Whether UTF-8 sequences of several bytes are more common than bytes that are not UTF-8.
bool isMostlyUtf8(std::string_view bytes)
{
    std::int64_t balance = 0;
    for (const char32_t point : codePoints(bytes.substr(0, 1 << 20))) {
        if (point >= 0x80)
            balance += point == replacement ? -1 : 1;
    }
    return balance > 0;
}

DecodedText guessed(std::string& bytes, const std::string& name)
{
    const std::size_t at = validLength(bytes);
    if (bytes.starts_with(byteOrderMark) || isMostlyUtf8(bytes))
        throw InputError("{}, line {}: this line is not UTF-8, as others are. Type it again.", name, lineAt(bytes, at));
    if (!looksWestern(bytes)) {
        throw InputError(R"({}, line {}: this is not UTF-8, and its encoding cannot be told. Save the file as UTF-8, )"
                         R"(or give its "encoding", such as windows-1251, shift_jis or gbk.)",
                         name, lineAt(bytes, at));
    }
    constexpr auto breaks = " \t\r\n,;\"";
    const std::size_t start = bytes.find_last_of(breaks, at) + 1;
    std::string word = bytes.substr(start, bytes.find_first_of(breaks, at) - start);
    return {converted(bytes, "Windows-1252", name), converted(word, "Windows-1252", name)};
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

DecodedText decodeText(std::string bytes, const std::string& encoding, const std::string& name)
{
    DecodedText decoded;
    if (const std::string wide = wideEncodingOf(bytes); !wide.empty())
        decoded.text = converted(bytes, wide, name);
    else if (!encoding.empty() && !bytes.starts_with(byteOrderMark))
        decoded.text = converted(bytes, encoding, name);
    else if (bytes.find('\0') != std::string::npos)
        throw InputError("{}: this is not a text file.", name);
    else if (validLength(bytes) == bytes.size())
        decoded.text = std::move(bytes);
    else
        decoded = guessed(bytes, name);

    while (decoded.text.starts_with(byteOrderMark))
        decoded.text.erase(0, byteOrderMark.size());
    return decoded;
}

std::string composed(std::string_view text)
{
    return std::ranges::all_of(text, isAscii) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE);
}

std::string decomposed(std::string_view text)
{
    return mapped(text, UTF8PROC_DECOMPOSE);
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

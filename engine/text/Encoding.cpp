#include "text/Encoding.h"

#include "core/Error.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <span>

namespace strata {
namespace {

/// Whole lines from about where plain ASCII ends, since all that comes before tells nothing.
std::string tellingLines(std::string_view bytes)
{
    constexpr std::size_t block = 1 << 12;
    const auto* end = std::ranges::find_if(bytes, [](char byte) { return static_cast<signed char>(byte) <= 0; });
    bytes.remove_prefix((end - bytes.begin()) / block * block);
    return std::string(bytes.substr(0, bytes.find('\n', 16 * block))) + '\n';
}

} // namespace

std::string detectEncoding(std::string_view bytes)
{
    constexpr int merelyPossible = 10; // ICU's confidence in an encoding that nothing speaks for.
    constexpr std::array<std::string_view, 6> latin{"ISO-8859-1",   "ISO-8859-2",   "ISO-8859-9",
                                                    "windows-1250", "windows-1252", "windows-1254"};
    const std::string lines = tellingLines(bytes);
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), lines.data(), static_cast<int>(lines.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);

    bool isWestern = true;
    for (const UCharsetMatch* match : std::span(matches, count)) {
        if (ucsdet_getConfidence(match, &status) <= merelyPossible)
            break;
        const std::string_view name = ucsdet_getName(match, &status);
        if (name.starts_with("UTF-"))
            return std::string(name);
        isWestern = isWestern && std::ranges::find(latin, name) != latin.end();
    }
    return std::string(isWestern ? westernEncoding : "");
}

std::string decodeBytes(std::string_view bytes, const std::string& encoding, const std::string& name)
{
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(
        bytes.empty() ? "" : bytes.data(), static_cast<int>(std::min<std::size_t>(bytes.size(), 4)), nullptr, &status);
    const char* used = marked && std::string_view(marked) != "UTF-7" ? marked : encoding.c_str();
    const icu::LocalUConverterPointer from(ucnv_open(used, &status));
    const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status))
        throw InputError(R"({}: the encoding "{}" is unknown. Try windows-1251, macintosh or gbk.)", name, encoding);

    std::string text;
    text.reserve(bytes.size());
    std::array<char, 1 << 12> chunk{};
    std::array<UChar, 1 << 10> pivot{};
    UChar* pivotRead = pivot.data();
    UChar* pivotWritten = pivot.data();
    const char* read = bytes.data();
    for (bool hasMore = !bytes.empty(); hasMore; hasMore = status == U_BUFFER_OVERFLOW_ERROR) {
        status = U_ZERO_ERROR;
        char* written = chunk.data();
        ucnv_convertEx(to.getAlias(), from.getAlias(), &written, chunk.end(), &read, bytes.end(), pivot.data(),
                       &pivotRead, &pivotWritten, pivot.end(), false, true, &status);
        text.append(chunk.data(), written);
    }
    if (U_FAILURE(status)) {
        throw InputError("{}{}line {}: this is not {} text. Save the file as UTF-8.", name, name.empty() ? "" : ", ",
                         std::ranges::count(bytes.substr(0, read - bytes.begin()), '\n') + 1, used);
    }
    constexpr std::string_view byteOrderMark = "\uFEFF";
    while (text.starts_with(byteOrderMark))
        text.erase(0, byteOrderMark.size());
    return text;
}

} // namespace strata

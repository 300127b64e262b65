#include "data/formats/Times.h"

#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cstring>
#include <ctime>
#include <numeric>

namespace strata::data {
namespace {

constexpr const char* numberFormat = "number";
/// Of those that read a column equally well, the first is taken. A quarter counts as a month, which keeps their order.
constexpr std::array timeFormats{numberFormat, "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",    "%d.%m.%Y",
                                 "%d/%m/%Y",   "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%y",  "%d/%m/%y",
                                 "%m/%d/%y",   "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y",
                                 "%Y-%m",      "%Y/%m",    "%m/%Y",    "%b %Y",    "%b-%Y",     "%b-%y",
                                 "%YQ%m",      "%Y-Q%m",   "%Y Q%m",   "%H:%M:%S", "%H:%M"};

/// Moves `text` past what the first fitting pattern reads. Month names are English whatever the user's locale.
bool takeTime(const char*& text, std::initializer_list<const char*> patterns, std::tm& time)
{
    static const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
    for (const char* pattern : patterns) {
        std::tm tried = time;
        if (const char* rest = strptime_l(text, pattern, &tried, english)) {
            text = rest;
            time = tried;
            return true;
        }
    }
    return false;
}

std::optional<double> parseMoment(const std::string& cell, const std::string& format)
{
    constexpr int yearOfTm = 1900;
    std::tm time{.tm_mday = 1, .tm_year = 70};
    const char* text = cell.c_str();
    // %Y would take "24" for the year 24, and %Y%m%d any number of six digits.
    if (!takeTime(text, {format.c_str()}, time) || time.tm_year + yearOfTm < 1000 ||
        (format == "%Y%m%d" && text != cell.c_str() + 8))
        return std::nullopt;
    text += std::strspn(text, "T, ");
    takeTime(text, {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}, time);
    const std::size_t decimals = *text == '.' || *text == ',' ? std::strspn(text + 1, "0123456789") : 0;
    const double fraction = decimals > 0 ? parseDecimal("0." + std::string(text + 1, decimals)).value_or(0) : 0;
    text += decimals > 0 ? decimals + 1 : 0;
    takeTime(text, {" %z", " UTC", " GMT"}, time);
    const auto zone = static_cast<double>(time.tm_gmtoff);
    return *text == 0 ? std::optional(static_cast<double>(timegm(&time)) - zone + fraction) : std::nullopt;
}

std::optional<Times> readTimesAs(const Table& table, int column, const std::string& format)
{
    const bool areNumbers = format == numberFormat;
    if (areNumbers && table.share(column, looksNumeric).value_or(0) < 0.9)
        return std::nullopt;
    const char mark = areNumbers ? table.decimalMark(std::array{column}) : '.';
    Times times{format};
    // A footer or a few slips do not make it another kind of column.
    std::size_t allowed = std::max<std::size_t>(table.rows() / 50, table.rows() > 2 ? 2 : 0);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::string cell(trimmed(table.cell(row, column)));
        const std::optional<double> moment = areNumbers ? table.number(cell, mark) : parseMoment(cell, format);
        if (!moment && allowed-- == 0)
            return std::nullopt;
        times.values.push_back(moment.value_or(NAN));
    }
    return times;
}

} // namespace

std::optional<Times> readTimes(const Table& table, int column, const std::string& format)
{
    if (!format.empty())
        return readTimesAs(table, column, format);
    // Where day and month could be either way round, the right way gives the evener steps.
    const auto merit = [](const Times& times) {
        return std::pair(std::ranges::count_if(times.values, [](double value) { return !std::isnan(value); }),
                         cadenceOf(times.values).evenShare);
    };
    std::optional<Times> best;
    for (const char* tried : timeFormats) {
        std::optional<Times> times = readTimesAs(table, column, tried);
        if (times && (!best || merit(*times) > merit(*best)))
            best = std::move(times);
    }
    return best;
}

Cadence cadenceOf(std::vector<double> moments)
{
    std::erase_if(moments, [](double moment) { return std::isnan(moment); });
    std::ranges::sort(moments);
    moments.erase(std::ranges::unique(moments).begin(), moments.end());
    if (moments.size() < 2)
        return {};
    std::adjacent_difference(moments.begin(), moments.end(), moments.begin());
    const std::span<double> pauses = std::span(moments).subspan(1);
    std::ranges::sort(pauses);
    const double step = pauses[pauses.size() / 2];
    const auto even = std::ranges::count_if(pauses, [&](double pause) { return std::abs(pause / step - 1) < 0.15; });
    return {step, static_cast<double>(even) / static_cast<double>(pauses.size())};
}

} // namespace strata::data

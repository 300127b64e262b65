#include "diff/DiffRows.h"

#include "core/Text.h"
#include "diff/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace strata {
namespace {

std::vector<std::string> namesIn(const std::string& path)
{
    std::vector<std::string> names(1);
    for (const char letter : path) {
        if (letter == '.')
            names.emplace_back();
        else
            names.back() += letter;
    }
    return names;
}

/// "stage.[0-16].conv" for copies in a row, and "first … last" where a range would name others too.
std::string span(const std::string& first, const std::string& last, std::int64_t copies)
{
    if (first == last)
        return first;
    std::string ends = first + " … " + last;
    const auto isNumber = [](const std::string& name) {
        return !name.empty() && name.size() < 10 && name.find_first_not_of("0123456789") == std::string::npos;
    };
    std::vector<std::string> names = namesIn(first);
    const std::vector<std::string> lastNames = namesIn(last);
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (names.size() == lastNames.size() && names[index] == lastNames[index])
            continue;
        if (names.size() != lastNames.size() || !isNumber(names[index]) || !isNumber(lastNames[index]))
            return ends;
        const int length = std::stoi(lastNames[index]) - std::stoi(names[index]) + 1;
        if (length < 1 || copies % length != 0)
            return ends;
        copies /= length;
        names[index] = fmt::format("[{}-{}]", names[index], lastNames[index]);
    }
    return copies == 1 ? fmt::format("{}", fmt::join(names, ".")) : ends;
}

/// "block.conv … relu"
std::string stretch(const std::string& first, const std::string& last)
{
    if (first == last)
        return first;
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
    return first + " … " + last.substr(first.substr(0, common).rfind('.') + 1);
}

} // namespace

std::string DiffRow::sentence() const
{
    if (difference() == 0)
        return path() + ": " + reason;
    const std::string each =
        copies > 1 ? fmt::format(" ({} × {})", formatCount(copies), formatCount(std::abs(difference()) / copies)) : "";
    return fmt::format("{}: {}{}, because {}", path(), formatDifference(difference()), each, reason);
}

std::string_view nameOf(DiffRow::Change change)
{
    constexpr std::array names = {"same", "changed", "added", "removed", "moved", "renamed", "not_weights"};
    return names[static_cast<std::size_t>(change)];
}

DiffRow::Side sideOf(const Outline::Step& step)
{
    return {step.layer->path, step.layer->address, step.parameters,
            step.tensors.empty() ? Shape() : step.tensors.front().shape, step.layer->arithmetic};
}

std::vector<DiffRow> foldCopies(std::vector<DiffRow> rows)
{
    using Key = std::tuple<DiffRow::Change, LayerAddress, LayerAddress, std::int64_t, std::int64_t, std::string>;
    std::map<Key, std::size_t> places;
    std::vector<std::vector<DiffRow>> folds;
    for (DiffRow& row : rows) {
        std::size_t place = folds.size();
        if (!row.a.address.empty() || !row.b.address.empty()) {
            Key key(row.change, row.a.address, row.b.address, row.a.parameters, row.b.parameters, row.reason);
            place = places.try_emplace(std::move(key), place).first->second;
        }
        folds.resize(std::max(folds.size(), place + 1));
        folds[place].push_back(std::move(row));
    }

    rows.clear();
    for (const std::vector<DiffRow>& fold : folds) {
        DiffRow& row = rows.emplace_back(fold.front());
        row.copies = std::ssize(fold);
        for (const auto side : {&DiffRow::a, &DiffRow::b}) {
            (row.*side).path = span((row.*side).path, (fold.back().*side).path, row.copies);
            (row.*side).parameters *= row.copies;
        }
    }
    return rows;
}

std::vector<DiffRow> joinNeighbours(const std::vector<DiffRow>& rows)
{
    const auto joins = [](const DiffRow& one, const DiffRow& next) {
        return one.change != DiffRow::Change::Same && one.change == next.change && one.reason == next.reason &&
               one.copies == next.copies && one.difference() == 0 && next.difference() == 0;
    };
    std::vector<DiffRow> joined;
    for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
        DiffRow& row = joined.emplace_back(rows[first]);
        for (; end < rows.size() && joins(rows[first], rows[end]); ++end) {
            row.a.parameters += rows[end].a.parameters;
            row.b.parameters += rows[end].b.parameters;
            row.a.shape = row.b.shape = {};
            row.a.arithmetic = row.b.arithmetic = {};
        }
        row.a.path = stretch(row.a.path, rows[end - 1].a.path);
        row.b.path = stretch(row.b.path, rows[end - 1].b.path);
    }
    return joined;
}

} // namespace strata

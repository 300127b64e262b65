#include "data/sources/MaskNames.h"

#include "core/Error.h"
#include "core/Files.h"
#include "data/formats/Unicode.h"
#include "settings/Json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

/// The Decathlon has {"1": "liver"}, and nnU-Net {"liver": 1}.
MaskNames namesInJson(const fs::path& file)
{
    const Json json = parseJson(readFile(file, maxTableBytes), file.string());
    MaskNames names;
    if (!json.contains("labels") || !json.at("labels").is_object())
        return names;
    for (const auto& [key, item] : json.at("labels").items()) {
        const std::string text = item.is_string() ? item.get<std::string>() : item.dump();
        if (const std::optional<MaskValue> inKey = parseMaskValue(key); inKey && item.is_string())
            names.byNumber.emplace(*inKey, trimmed(text));
        else if (const std::optional<MaskValue> inItem = parseMaskValue(text))
            names.byNumber.emplace(*inItem, trimmed(key));
    }
    return names;
}

/// A spreadsheet may have written 3 as 3.0.
std::optional<MaskValue> valueInCell(const Table& table, std::size_t row, int column)
{
    const std::string_view cell = trimmed(table.cell(row, column));
    const std::optional<double> number = table.number(cell, table.decimalMark(std::array{column}));
    return parseMaskValue(number ? fmt::format("{}", *number) : std::string(cell));
}

MaskNames namesInTable(const fs::path& file)
{
    const Table table(file, Settings(sourceSchema()));
    const auto column = [&](std::initializer_list<std::string_view> headings) { return table.findAny(headings); };
    const std::optional<int> name = column({"name", "class", "label"});
    const std::optional<int> value = column({"value", "index", "id"});
    const std::array colours{column({"red", "r"}), column({"green", "g"}), column({"blue", "b"})};
    const std::optional<int> ignore = column({"ignore", "ignored", "ignoreineval"});
    MaskNames names;
    for (std::size_t row = 0; name && row < table.rows(); ++row) {
        const auto numberIn = [&](std::optional<int> place) {
            return place ? valueInCell(table, row, *place) : std::nullopt;
        };
        const std::string_view text = trimmed(table.cell(row, *name));
        const std::string flag = ignore ? lowerAscii(trimmed(table.cell(row, *ignore))) : "";
        const bool isIgnored = numberIn(ignore) == 1 || flag == "true" || flag == "yes" || lowerAscii(text) == "void";
        const auto add = [&](std::map<MaskValue, std::string>& known, MaskValue stored) {
            known.emplace(stored, text);
            if (isIgnored)
                names.ignored.push_back(stored);
        };
        if (const std::optional<MaskValue> number = numberIn(value))
            add(names.byNumber, *number);
        std::array<int, 3> rgb{};
        std::ranges::transform(colours, rgb.begin(), [&](auto place) { return numberIn(place).value_or(-1); });
        if (std::ranges::min(rgb) >= 0 && std::ranges::max(rgb) <= 255)
            add(names.byColour, maskValueOf(rgb[0], rgb[1], rgb[2]));
    }
    return names;
}

} // namespace

MaskNames readMaskNames(const fs::path& folder, const Request& request)
try {
    std::error_code absent;
    if (fs::is_regular_file(folder / "dataset.json", absent))
        return namesInJson(folder / "dataset.json");
    for (const char* table : {"classes.csv", "class_dict.csv"}) {
        if (fs::is_regular_file(folder / table, absent))
            return namesInTable(folder / table);
    }
    return {};
} catch (const InputError& error) {
    request.remarks.add(Severity::Warning, fmt::format("{} So the classes go by their values.", error.what()));
    return {};
}

} // namespace strata::data

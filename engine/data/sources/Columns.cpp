#include "data/sources/Columns.h"

#include "data/formats/Decimal.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

namespace strata::data {
namespace {

using Names = std::initializer_list<std::string_view>;

const Names pathHeadings{"path", "file", "filename", "filepath", "image", "imagepath", "img", "imgpath"};
const Names classHeadings{"label", "labels", "class", "classname", "category", "target", "species", "diagnosis", "y"};
const Names textHeadings{"text", "transcription", "transcript", "groundtruth", "gt", "words"};
const Names idHeadings{"id", "index", "Unnamed: 0"};
const Names splitHeadings{"split", "set", "partition", "subset"};

/// What a group's column is named after, from the largest groups to the smallest.
struct GroupNoun {
    std::string_view word;
    /// Whether the word is enough without "id" or the like.
    bool standsAlone = false;
};

constexpr auto groupNouns = std::to_array<GroupNoun>({{"patient", true},
                                                      {"subject", true},
                                                      {"participant", true},
                                                      {"subj", true},
                                                      {"usubj"},
                                                      {"mrn", true},
                                                      {"pat"},
                                                      {"pt"},
                                                      {"sub"},
                                                      {"person"},
                                                      {"donor"},
                                                      {"case"},
                                                      {"study"},
                                                      {"exam"},
                                                      {"accession"},
                                                      {"scan", true},
                                                      {"series"},
                                                      {"lesion"}});

/// "patientid" for "Patient ID" and "patient.id", and "subjectno" for "subject#".
std::string lettersOf(std::string_view heading)
{
    std::string letters;
    for (const char byte : lowerAscii(heading)) {
        if (byte == '#')
            letters += "no";
        else if (std::isalnum(static_cast<unsigned char>(byte)) || static_cast<unsigned char>(byte) >= 0x80)
            letters += byte;
    }
    return letters;
}

bool isNamedAfter(std::string_view letters, const GroupNoun& noun)
{
    static const Names endings{"id",  "ids", "uid",    "uuid", "guid", "instanceuid", "identifier", "no",   "nr",
                               "nbr", "num", "number", "code", "key",  "name",        "idx",        "index"};
    if (letters.starts_with(noun.word)) {
        letters.remove_prefix(noun.word.size());
        return letters.empty() ? noun.standsAlone : std::ranges::find(endings, letters) != endings.end();
    }
    const std::string word(noun.word);
    return letters == "id" + word || (noun.standsAlone && letters.ends_with(word + "id"));
}

/// A column "patient" that says yes or no tells patients from controls.
bool isYesOrNo(std::string_view text)
{
    static const Names answers{"yes", "no", "true", "false"};
    return std::ranges::find(answers, lowerAscii(text)) != answers.end();
}

/// The column's place in groupNouns, if it names groups.
std::optional<std::size_t> groupRank(const Table& table, int column)
{
    const std::string letters = lettersOf(table.columns()[column]);
    const auto* noun = std::ranges::find_if(groupNouns, [&](const auto& each) { return isNamedAfter(letters, each); });
    if (noun == groupNouns.end() || table.share(column, isYesOrNo).value_or(1) == 1)
        return std::nullopt;
    return noun - groupNouns.begin();
}

} // namespace

std::shared_ptr<const Table> openTable(const std::filesystem::path& file, const Request& request)
{
    report(request.progress, "Reading a table", 0);
    auto table = std::make_shared<Table>(file, request.options, request.wantsTexts());
    for (const std::string& warning : table->warnings())
        request.remarks.add(Severity::Warning, warning);
    return table;
}

std::optional<int> pathColumn(const Table& table, const Request& request)
{
    if (request.options.has("path_column"))
        return table.require(request.options.text("path_column"), "path_column");
    const std::optional<int> named = table.findAny(pathHeadings);
    const auto holdsPaths = [&](int column) { return table.share(column, hasSampleEnding) > 0.3; };
    if (named && holdsPaths(*named))
        return named;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        if (holdsPaths(column))
            return column;
    }
    return named && !isNumericColumn(table, *named) ? named : std::nullopt;
}

std::optional<int> splitColumn(const Table& table)
{
    const std::optional<int> column = table.findAny(splitHeadings);
    const auto isSplit = [](std::string_view text) { return splitNamed(text).has_value(); };
    return column && table.share(*column, isSplit) > 0.5 ? column : std::nullopt;
}

std::optional<int> groupColumn(const Table& table)
{
    std::optional<int> best;
    std::size_t bestRank = groupNouns.size();
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        const std::size_t rank = groupRank(table, column).value_or(groupNouns.size());
        if (rank < bestRank) {
            best = column;
            bestRank = rank;
        }
    }
    return best;
}

std::vector<int> namedLabelColumns(const Table& table, const Request& request)
{
    std::vector<int> columns;
    for (const std::string& name : request.options.texts("target_columns"))
        columns.push_back(table.require(name, "target_columns"));
    if (!columns.empty())
        return columns;
    if (request.options.has("label_column"))
        return {table.require(request.options.text("label_column"), "label_column")};

    std::optional<int> column = table.findAny(request.wantsTexts() ? textHeadings : classHeadings);
    if (!column)
        column = table.findAny(request.wantsTexts() ? classHeadings : textHeadings);
    // Beside "x", a "y" is a coordinate.
    if (!column || (column == table.find("y") && table.find("x") && table.columns().size() > 2))
        return {};
    return {*column};
}

std::vector<int> spareColumns(const Table& table, const Request& request, const std::vector<int>& taken)
{
    std::vector<std::optional<int>> others(taken.begin(), taken.end());
    others.push_back(splitColumn(table));
    for (const std::string_view name : idHeadings)
        others.push_back(table.find(name));
    if (request.data.settings.has("group"))
        others.push_back(table.find(request.data.settings.text("group")));
    if (request.data.folds && request.data.folds->has("column"))
        others.push_back(table.find(request.data.folds->text("column")));

    std::vector<int> columns;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        const bool isBlank = table.columns()[column].empty() || !table.share(column, looksNumeric);
        if (!isBlank && std::ranges::find(others, column) == others.end())
            columns.push_back(column);
    }
    return columns;
}

bool isNumericColumn(const Table& table, int column)
{
    return table.share(column, looksNumeric) >= 0.5;
}

Labels readLabels(const Table& table, const std::vector<int>& columns, std::size_t firstRow, std::size_t count,
                  const Request& request)
{
    Labels labels{.targetCount = columns.size() > 1 ? std::ssize(columns) : 0};
    if (columns.empty())
        return labels;
    const bool isNumeric = labels.targetCount > 0 || (request.wantsNumbers() && isNumericColumn(table, columns[0]));
    const char mark = isNumeric ? table.decimalMark(columns) : '.';
    for (std::size_t row = firstRow; row < firstRow + count; ++row) {
        for (const int column : columns) {
            const std::string_view cell = table.cell(row, column);
            const std::optional<double> number = isNumeric ? parseDecimal(cell, mark) : std::nullopt;
            if (labels.targetCount > 0)
                labels.targets.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
            else if (isNumeric)
                labels.add(number ? fmt::format("{}", *number) : "");
            else
                labels.add(cell);
        }
    }
    return labels;
}

void leaveOutOverflowingRows(Part& part, const Request& request)
{
    std::erase_if(part.positions, [&](std::uint32_t position) {
        if (!part.table->overflows(part.firstRow + position))
            return false;
        request.remarks.leaveOut("Rows with more fields than there are columns (put quotes around a field that holds "
                                 "the delimiter)",
                                 part.table->place(part.firstRow + position));
        return true;
    });
}

} // namespace strata::data

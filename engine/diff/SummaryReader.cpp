#include "core/Error.h"
#include "diff/ListingReaders.h"
#include "diff/Pattern.h"

#include <algorithm>

namespace strata::listing {
namespace {

using Cells = std::vector<std::string>;

/// A row of a summary's table.
struct SummaryRow {
    std::string name;
    std::string type;
    std::string shape;
    std::int64_t parameters = 0;
    /// Within a nested Keras model, whose own row counts it too.
    int depth = 0;
};

bool has(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

Cells split(const std::string& text, std::string_view separator)
{
    Cells cells;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + separator.size()) {
        end = std::min(text.find(separator, start), text.size());
        cells.push_back(text.substr(start, end - start));
    }
    return cells;
}

int columnOf(const Cells& headings, std::string_view title)
{
    const auto found = std::ranges::find_if(headings, [&](const std::string& cell) { return has(cell, title); });
    return found == headings.end() ? -1 : static_cast<int>(found - headings.begin());
}

void requireBuilt(const Line& line)
{
    if (has(line.text, "unbuilt") || has(line.text, "(unused)"))
        line.reject("This layer has no weights yet. Call the model once, and print its summary again.");
}

/// Keras 3 draws a box around each cell, and wraps what does not fit.
std::vector<SummaryRow> boxedRows(const Line& heading, std::span<const Line> lines)
{
    static const Pattern nameAndType(R"(^(?:└ ?)?(.*?)(?: ?\(([^()]*)\)?)?$)");
    const bool ascii = heading.text.starts_with('|');
    const Cells headings = split(heading.text, ascii ? "|" : "┃");
    const int shapeColumn = columnOf(headings, "Output");
    const int countColumn = columnOf(headings, "Param");
    std::vector<SummaryRow> rows;
    for (const Line& line : lines) {
        const Cells cells = split(line.text, ascii ? "|" : "│");
        if (cells.size() != headings.size() || has(cells[1], "---"))
            continue;
        requireBuilt(line);
        if (const std::string count = trimmed(cells[countColumn]); !count.empty()) {
            const std::size_t indent = cells[1].find("└");
            rows.push_back({.parameters = line.count(count),
                            .depth = indent == std::string::npos ? 0 : std::max(1, static_cast<int>(indent) / 3)});
        }
        if (rows.empty())
            continue;
        rows.back().name += trimmed(cells[1]);
        rows.back().shape += shapeColumn < 0 ? "" : trimmed(cells[shapeColumn]);
    }
    for (SummaryRow& row : rows) {
        if (const auto found = nameAndType.find(row.name)) {
            row.name = found->at(0);
            row.type = found->at(1);
        }
    }
    return rows;
}

/// Keras 2 cuts or wraps a cell that does not fit, and may leave one space between columns. A count is never cut.
std::vector<SummaryRow> plainRows(std::span<const Line> lines)
{
    static const Pattern row(
        R"(^([| ]*)([^ (]+) ?(?:\(([^ )]*)\)?)? +([\[(].*?|multiple) +(\d+)(?! +\d+\b)(?:[ |]|$))");
    std::vector<SummaryRow> rows;
    for (const Line& line : lines) {
        requireBuilt(line);
        if (const auto found = row.find(line.text))
            rows.push_back({found->at(1), found->at(2), found->at(3), line.count(found->at(4)),
                            static_cast<int>(std::ranges::count(found->at(0), '|'))});
    }
    return rows;
}

/// torchinfo and torchsummary leave at least two spaces between columns. A tree of any width comes before them.
std::vector<SummaryRow> spacedRows(const Line& heading, std::span<const Line> lines)
{
    static const Pattern name(R"(([A-Za-z_]\w*)(?: \((.*)\))?(?:: |-)?([\d-]*)$)");
    static const Pattern tensorRow(R"((├─|└─)\d)");
    const auto cellsOf = [](std::string text) {
        std::ranges::replace(text, '|', ' ');
        Cells cells = split(text, "  ");
        std::ranges::transform(cells, cells.begin(), trimmed);
        std::erase(cells, "");
        return cells;
    };
    const Cells headings = cellsOf(heading.text);
    const int shapeColumn = columnOf(headings, "Output Shape");
    const int countColumn = columnOf(headings, "Param #");
    if (countColumn < 1)
        heading.reject("Its columns have run together. Paste the summary with its spaces.");
    std::vector<SummaryRow> rows;
    for (const Line& line : lines) {
        const Cells all = cellsOf(line.text);
        if (all.size() < headings.size() || tensorRow.isIn(line.text))
            continue;
        const auto cells = std::span(all).last(headings.size());
        std::string count = cells[countColumn];
        if (count.starts_with("--") || count == "(recursive)")
            continue;
        std::erase_if(count, [](char letter) { return letter == '(' || letter == ')'; }); // They mark a frozen layer.
        const Cells parts = name.find(cells.front()).value_or(Cells{cells.front(), "", ""});
        rows.push_back({.name = parts[1].empty() ? trimmed(parts[0] + " " + parts[2]) : parts[1],
                        .type = parts[0],
                        .shape = shapeColumn < 0 ? "" : cells[shapeColumn],
                        .parameters = line.count(count)});
    }
    return rows;
}

std::optional<LayerFamily> familyOfRow(const SummaryRow& row)
{
    // A type may be cut short, and then the name that Keras gave says as much.
    const std::string words = lowerCase(row.type.size() < 4 || row.type == "Batch" ? row.name + row.type : row.type);
    for (const auto& [word, family] : {std::pair{"norm", LayerFamily::Normalisation},
                                       {"batch", LayerFamily::Normalisation},
                                       {"lstm", LayerFamily::Recurrent},
                                       {"atten", LayerFamily::Attention},
                                       {"multihead", LayerFamily::Attention},
                                       {"bidi", LayerFamily::Recurrent},
                                       {"conv", LayerFamily::Convolution},
                                       {"depthw", LayerFamily::Convolution},
                                       {"dense", LayerFamily::Dense},
                                       {"linear", LayerFamily::Dense},
                                       {"prelu", LayerFamily::Activation}}) {
        if (has(words, word))
            return family;
    }
    const LayerType* namesake = findLayerType(lowerCase(row.type));
    return namesake && choosesItsChannels(namesake->family) ? std::optional(namesake->family) : std::nullopt;
}

int outputsOf(const SummaryRow& row, bool channelsFirst)
{
    static const Pattern last(R"(^\[?\([^()]*, ?(\d{1,9})\)\]?$|^\[[^\[\]]*, (\d{1,9})\]$)");
    static const Pattern second(R"(^\[-?\d+, (\d{1,9})())");
    const auto found = (channelsFirst ? second : last).find(row.shape);
    return found ? std::stoi(found->at(0) + found->at(1)) : 0;
}

void addLayers(Listing& listing, const std::vector<SummaryRow>& rows)
{
    for (auto row = rows.begin(); row != rows.end(); ++row) {
        const bool isExpanded = row + 1 != rows.end() && row[1].depth > row->depth;
        if (row->parameters == 0 || isExpanded)
            continue;
        const std::optional<LayerFamily> family = familyOfRow(*row);
        const bool channelsFirst = listing.convention == Convention::PyTorch && family != LayerFamily::Dense &&
                                   family != LayerFamily::Recurrent && row->type != "LayerNorm";
        listing.layers.push_back({row->name, row->type, family, row->parameters, outputsOf(*row, channelsFirst)});
    }
}

bool isHeading(const Line& line)
{
    return has(line.text, "Layer (type");
}

} // namespace

std::optional<Listing> readSummary(std::span<const Line> lines)
{
    static const Pattern total(R"(^Total params: *([\d,]+))");
    static const Pattern optimizer(R"(^Optimizer params: *([\d,]+))");
    static const Pattern torchsummaryRow(R"(^\w+-\d+ +\[)");

    const auto heading = std::ranges::find_if(lines, isHeading);
    if (heading == lines.end())
        return std::nullopt;
    if (const auto second = std::find_if(heading + 1, lines.end(), isHeading); second != lines.end())
        second->reject("A second summary starts here. Paste one at a time.");
    if (!has(heading->text, "Param #"))
        heading->reject("This table has no column \"Param #\". Print it again with that column.");
    const auto end = std::find_if(heading, lines.end(), [](const Line& line) { return total.isIn(line.text); });
    if (end == lines.end())
        throw InputError("The summary has no line \"Total params\", so a part of it may be missing. Paste all of it.");

    const std::span body(heading + 1, end);
    const bool torchinfo = !has(heading->text, "Layer (type)");
    Listing listing{.format = "Keras summary"};
    if (torchinfo || std::ranges::any_of(body, [](const Line& line) { return torchsummaryRow.isIn(line.text); })) {
        listing = {torchinfo ? "torchinfo summary" : "torchsummary table", Convention::PyTorch};
        addLayers(listing, spacedRows(*heading, body));
    } else {
        const bool boxed = heading->text.starts_with("┃") || heading->text.starts_with('|');
        addLayers(listing, boxed ? boxedRows(*heading, body) : plainRows(body));
    }
    for (const Line& line : std::span(end, lines.end())) {
        if (const auto found = optimizer.find(line.text))
            listing.extras.push_back({ListedExtra::Kind::OptimizerState, "Optimizer params", line.count(found->at(0))});
    }
    end->requireTotal(listing, total.find(end->text)->at(0));
    return listing;
}

} // namespace strata::listing

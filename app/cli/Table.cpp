#include "cli/Table.h"

#include "cli/Terminal.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata::cli {

Table::Table(std::vector<Column> columns) : m_columns(std::move(columns))
{
    std::vector<std::string> titles(m_columns.size());
    std::ranges::transform(m_columns, titles.begin(), &Column::title);
    if (!std::ranges::all_of(titles, &std::string::empty))
        add(std::move(titles));
}

void Table::add(std::vector<std::string> cells)
{
    cells.resize(m_columns.size());
    std::ranges::transform(cells, cells.begin(), printable);
    m_rows.push_back(std::move(cells));
}

void Table::print() const
{
    std::vector<int> widths(m_columns.size());
    for (const auto& row : m_rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], displayWidth(row[column]));
    }
    for (const auto& row : m_rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string fill(widths[column] - displayWidth(row[column]), ' ');
            line += m_columns[column].align == Left ? row[column] + fill : fill + row[column];
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        fmt::print("{}\n", line);
    }
}

} // namespace strata::cli

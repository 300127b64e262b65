#pragma once

#include <string>
#include <vector>

namespace strata::cli {

/// Text in aligned columns.
class Table {
public:
    enum Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Left;
    };

    explicit Table(std::vector<Column> columns);

    /// Cells that are left off the end stay empty.
    void add(std::vector<std::string> cells);
    /// On standard output. Columns without titles get no heading.
    void print() const;

private:
    std::vector<Column> m_columns;
    std::vector<std::vector<std::string>> m_rows;
};

} // namespace strata::cli

#pragma once

#include "data/formats/Csv.h"
#include "model/Settings.h"

#include <filesystem>
#include <optional>
#include <span>

namespace strata::data {

/// A delimited text file as columns: decoded, without its title rows, and with its header told from its data.
/// Every failure is an InputError that names the file.
class Table {
public:
    /// `options` are a source's: it reads "delimiter", "header", "decimal" and "encoding". See detectDialect().
    Table(const std::filesystem::path& file, const Settings& options, bool endsInText = false);

    const std::string& name() const { return m_name; }
    /// What had to be guessed.
    const std::vector<std::string>& warnings() const { return m_warnings; }
    bool hasHeader() const { return m_hasHeader; }
    /// Trimmed. Without a header they are "1", "2" and so on.
    const std::vector<std::string>& columns() const { return m_columns; }

    /// By name, in any case, or by number from 1.
    std::optional<int> find(std::string_view column) const;
    /// The first of these that the header has.
    std::optional<int> findAny(std::span<const std::string_view> names) const;
    /// Fails with the nearest name, and says that the setting `key` asked for it.
    int require(std::string_view column, std::string_view key) const;

    std::size_t rows() const { return m_rows.size(); }
    std::string_view cell(std::size_t row, int column) const { return m_csv.cell(m_rows[row], column); }
    int line(std::size_t row) const { return m_csv.line(m_rows[row]); }
    /// "labels.csv, line 212"
    std::string place(std::size_t row) const;
    /// Whether the row has more fields than there are columns, so that they cannot be told apart.
    bool overflows(std::size_t row) const { return m_csv.filledWidth(m_rows[row]) > m_columns.size(); }

    /// Of the cells that are not blank near the top of a column, the share that pass. None if all are blank.
    std::optional<double> share(int column, bool (*test)(std::string_view)) const;
    /// The decimal mark of these columns. Fails where their numbers could be read both ways.
    char decimalMark(std::span<const int> columns) const;

private:
    Csv load(const std::filesystem::path& file, const Settings& options, bool endsInText);

    std::string m_name;
    std::vector<std::string> m_warnings;
    std::string m_decimal;
    char m_delimiter = 0;
    Csv m_csv;
    bool m_hasHeader = false;
    std::vector<std::string> m_columns;
    std::vector<std::uint32_t> m_rows;
};

} // namespace strata::data

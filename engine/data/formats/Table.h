#pragma once

#include "data/formats/Csv.h"
#include "settings/Settings.h"

#include <filesystem>
#include <optional>
#include <span>
#include <unordered_map>

namespace strata::data {

/// What is known of a table beside its source's options.
struct TableContext {
    /// The last field is a transcription.
    bool endsInText = false;
    /// The options that the training data was read with. They decide what this file leaves in doubt. May be null.
    const Settings* precedent = nullptr;
    bool hasFormat1Conventions = false;
    Progress progress;
};

/// A delimited text file as columns: decoded, without its title rows, and with its header told from its data.
/// Every failure is an InputError that names the file.
class Table {
public:
    /// `options` are a source's: it reads "delimiter", "header", "decimal" and "encoding".
    Table(const std::filesystem::path& file, const Settings& options, const TableContext& context = {});

    const std::string& name() const { return m_name; }
    /// What had to be guessed.
    const std::vector<std::string>& warnings() const { return m_warnings; }
    bool hasHeader() const { return m_hasHeader; }
    char delimiter() const { return m_delimiter; }
    /// Trimmed. Without a header they are "1", "2" and so on. R's row names have a blank one.
    const std::vector<std::string>& columns() const { return m_columns; }

    /// By name, in any case, or by number from 1.
    std::optional<int> find(std::string_view column) const;
    std::optional<int> findByName(std::string_view column) const;
    /// What find() takes for it: its heading, or its number if another column has that heading too.
    std::string nameOf(int column) const;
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

    /// The first cells of a column that are not gaps, trimmed: enough to tell what it holds.
    std::vector<std::string_view> someCells(int column) const;
    /// The share of someCells() that pass. None if the column is all gaps.
    std::optional<double> share(int column, bool (*test)(std::string_view)) const;
    /// The decimal mark of these columns. Fails where their numbers could be read both ways.
    char decimalMark(std::span<const int> columns) const;
    /// The one that the source's options give, if any. Filters of format 1 did not heed it.
    std::optional<char> givenDecimalMark() const { return m_hasFormat1Conventions ? std::nullopt : m_givenMark; }
    /// None for a gap, or for anything else that is no number.
    std::optional<double> number(std::string_view text, char mark) const;

private:
    std::string decode(const std::filesystem::path& file, const Settings& options, const TableContext& context);
    Csv load(const std::filesystem::path& file, const Settings& options, const TableContext& context);

    std::string m_name;
    std::vector<std::string> m_warnings;
    bool m_hasFormat1Conventions;
    std::optional<char> m_givenMark;
    std::optional<char> m_likelyMark;
    char m_delimiter = 0;
    Csv m_csv;
    bool m_hasHeader = false;
    std::vector<std::string> m_columns;
    /// The first column with each heading, and with each heading's looseForm().
    std::unordered_map<std::string, int> m_byHeading;
    std::unordered_map<std::string, int> m_byLooseHeading;
    std::vector<std::uint32_t> m_rows;
};

} // namespace strata::data

#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// The cells of a table's features, which it encodes as it reads them. Copies share the cells.
class TableStore : public Store {
public:
    /// `features` has one for each of `columns`. `mark` is the decimal mark.
    TableStore(const Table& table, const std::vector<int>& columns, std::vector<Feature> features, char mark,
               const Progress& progress);

    /// The same cells under another encoding of the same columns. Inputs past its own, up to `width`, are 0.
    std::shared_ptr<const TableStore> encodedAs(std::vector<Feature> features, std::int64_t width) const;

    /// Of a column of numbers. Not finite for a gap.
    float number(std::uint32_t position, std::size_t feature) const;
    /// Of a column of words. Null for a gap.
    const std::string* word(std::uint32_t position, std::size_t feature) const;

    std::uint32_t size() const override { return m_cells->lines.size(); }
    Sample read(std::uint32_t position, int enoughSide) const override;
    std::string name(std::uint32_t position) const override;
    std::uint64_t stamp() const override;
    /// Of the cells themselves, so it is the same under any encoding.
    std::uint64_t contentHash(std::uint32_t position) const override;

private:
    struct Cells {
        std::string name;
        std::vector<int> lines;
        /// By row. A word is its code in the feature's book.
        std::vector<float> values;
        std::vector<Codebook> books;
    };

    void encodeAs(std::vector<Feature> features, std::int64_t width);

    std::shared_ptr<const Cells> m_cells;
    std::vector<Feature> m_features;
    std::int64_t m_width = 0;
    /// For each feature and each code in its book, which of the feature's inputs is 1.
    std::vector<std::vector<int>> m_slots;
};

/// Some rows of one table.
struct TableRows {
    const TableStore* store = nullptr;
    std::vector<std::uint32_t> positions;
};

/// `features`, with the categories, fills and flags that these rows call for.
std::vector<Feature> learnFeatures(std::vector<Feature> features, const std::vector<TableRows>& rows,
                                   const Progress& progress);

} // namespace strata::data

#pragma once

#include "data/sources/SeriesWindow.h"
#include "data/sources/Timeline.h"

namespace strata::data {

/// Windows of a table's columns of numbers, as [steps, columns]. A window's position is the row at which it ends.
class SeriesStore : public Store {
public:
    struct Cut {
        int window = 1;
        int horizon = 1;
        /// So many of the first columns are predicted.
        int targets = 1;
    };

    SeriesStore(const Table& table, std::vector<Timeline> timelines, int timeColumn, const std::vector<int>& columns,
                Cut cut, const Progress& progress);

    /// Whether a window ends there that is mostly measured, its last step included. Gaps repeat the value before them.
    bool hasWindow(std::uint32_t position) const;
    /// What follows the window, step by step. It is NaN where that was not measured.
    std::vector<float> futureOf(std::uint32_t position) const;
    /// The number of its series, and its last step there.
    std::pair<int, int> placeOf(std::uint32_t position) const
    {
        return {m_rows[position].series, m_rows[position].step};
    }
    SeriesWindow windowAt(std::uint32_t position) const;

    std::uint32_t size() const override { return m_rows.size(); }
    Sample read(std::uint32_t position, int enoughSide) const override;
    std::string name(std::uint32_t position) const override;
    std::uint64_t stamp() const override { return size(); }
    /// Equal windows at different times are different samples.
    std::uint64_t contentHash(std::uint32_t position) const override;

private:
    struct TableRow {
        int series = -1;
        int step = 0;
        int line = 0;
        std::string time;
    };

    struct Values {
        /// Both are [steps, columns]. One has NaN for a gap, and the other the value before it.
        std::vector<float> measured;
        std::vector<float> filled;
        /// For each step, how many up to it have their first column measured.
        std::vector<int> measuredSoFar;
    };

    std::string m_name;
    int m_columns;
    Cut m_cut;
    std::vector<Timeline> m_timelines;
    std::vector<Values> m_values;
    std::vector<TableRow> m_rows;
};

} // namespace strata::data

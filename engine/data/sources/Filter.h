#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// A condition on columns: comparisons such as `label == 1` or `site != "St. Mary"`, joined by `and`, which binds
/// first, and `or`. Numbers compare by value, and other texts letter by letter. An empty text passes every row.
class Filter {
public:
    /// Throws InputError if the text is malformed or names a column that the part lacks. The part must outlive it.
    Filter(std::string_view text, const Part& part);

    bool passes(std::uint32_t position) const;

private:
    struct Comparison {
        Part::Column column;
        /// Null if the source has none.
        const Table* table = nullptr;
        bool ifLess = false;
        bool ifEqual = false;
        bool ifGreater = false;
        std::string text;
        std::optional<double> number;

        bool holds(std::uint32_t position) const;
    };

    /// A row passes if it meets all comparisons of any one of these.
    std::vector<std::vector<Comparison>> m_alternatives{1};
};

} // namespace strata::data

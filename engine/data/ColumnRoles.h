#pragma once

#include "experiment/Data.h"

namespace strata {

namespace data {
struct Part;
}

enum class ColumnRole { TargetNumber, TargetClass, Number, Category, Group, Time, Ignore };

/// One column of a table of features or a time series, as it is read.
struct TableColumn {
    /// The source's options know it by this.
    std::string name;
    ColumnRole role = ColumnRole::Ignore;
    /// Whether it is read as numbers unless the options say otherwise.
    bool seemsNumeric = false;
    /// Whether it groups the rows unless the settings say otherwise.
    bool seemsGroup = false;
    /// The first ones, as they are written.
    std::vector<std::string> cells;
};

/// `section` is the data that the part was read for.
std::vector<TableColumn> columnsOf(const data::Part& part, const Data& section, bool predictsNumbers);

/// Gives one column a role, and another to those that can then no longer keep theirs.
std::vector<TableColumn> withRole(std::vector<TableColumn> columns, std::size_t index, ColumnRole role);

/// Makes the training source read its columns so, and forgets what was learned from the old ones.
Data withRoles(Data data, const std::vector<TableColumn>& columns);

} // namespace strata

#include "data/ColumnRoles.h"

#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"

#include <algorithm>

namespace strata {
namespace {

constexpr std::size_t rowsShown = 100;

/// The role that a column takes when another one gets `taken`.
ColumnRole displaced(const TableColumn& column, ColumnRole taken)
{
    using enum ColumnRole;
    const bool isTarget = column.role == TargetNumber || column.role == TargetClass;
    if (taken == Time && (column.role == Category || column.role == TargetClass))
        return Ignore;
    if ((taken == TargetClass && isTarget) || (taken == TargetNumber && column.role == TargetClass))
        return column.seemsNumeric ? Number : Category;
    return column.role == taken && (taken == Group || taken == Time) ? Ignore : column.role;
}

std::vector<std::string> namesWhere(const std::vector<TableColumn>& columns,
                                    const std::function<bool(const TableColumn&)>& holds)
{
    std::vector<std::string> names;
    for (const TableColumn& column : columns) {
        if (holds(column))
            names.push_back(column.name);
    }
    return names;
}

Value allOrNone(const std::vector<std::string>& names)
{
    return names.empty() ? Value() : Value(names);
}

Value firstOrNone(const std::vector<std::string>& names)
{
    return names.empty() ? Value() : Value(names.front());
}

} // namespace

std::vector<TableColumn> columnsOf(const data::Part& part, const Data& section, bool predictsNumbers)
{
    using enum ColumnRole;
    const data::Table& table = *part.table;
    std::vector<TableColumn> columns(table.columns().size());
    for (int index = 0; TableColumn& column : columns) {
        column.name = table.nameOf(index);
        column.seemsNumeric = data::kindOfColumn(table, index) == data::ColumnKind::Numbers;
        for (std::size_t row = 0; row < std::min(table.rows(), rowsShown); ++row)
            column.cells.push_back(data::printable(table.cell(row, index)));
        ++index;
    }
    const auto assign = [&](const std::string& name, ColumnRole role) {
        if (const std::optional<int> index = table.find(name))
            columns[*index].role = role;
    };

    Settings options = section.train.options;
    for (const auto& [key, value] : part.resolvedOptions)
        options.set(key, value);
    const std::optional<int> group = data::groupColumn(table);
    if (group)
        columns[*group].seemsGroup = true;
    if (part.format == "table" && section.settings.has("group"))
        assign(section.settings.text("group"), Group);
    else if (group && part.format == "table")
        columns[*group].role = Group;
    for (const std::string& name : options.texts("feature_columns"))
        assign(name, Number);
    for (const Feature& feature : part.features)
        assign(feature.column, feature.categories ? Category : Number);
    const ColumnRole target = predictsNumbers ? TargetNumber : TargetClass;
    for (const std::string& name : options.texts("target_columns"))
        assign(name, TargetNumber);
    for (const auto& [key, role] :
         {std::pair{"label_column", target}, {"series_column", Group}, {"time_column", Time}}) {
        if (options.has(key))
            assign(options.text(key), role);
    }
    return columns;
}

std::vector<TableColumn> withRole(std::vector<TableColumn> columns, std::size_t index, ColumnRole role)
{
    for (TableColumn& column : columns)
        column.role = displaced(column, role);
    columns.at(index).role = role;
    return columns;
}

Data withRoles(Data data, const std::vector<TableColumn>& columns)
{
    using enum ColumnRole;
    const auto having = [&](ColumnRole role) {
        return namesWhere(columns, [&](const TableColumn& column) { return column.role == role; });
    };
    const bool isSeries = !having(Time).empty();
    Settings& options = data.train.options;
    if (firstOrNone(having(Time)) != options.value("time_column")) {
        for (const char* key : {"format", "time_format", "time_step", "window", "horizon"})
            options.set(key, {});
    }
    options.set("time_column", firstOrNone(having(Time)));
    options.set("target_columns", allOrNone(having(TargetNumber)));
    options.set("label_column", firstOrNone(having(TargetClass)));
    options.set("feature_columns", allOrNone(namesWhere(columns, [&](const TableColumn& column) {
                    return column.role == Number || column.role == Category ||
                           (isSeries && column.role == TargetNumber);
                })));
    options.set("category_columns", allOrNone(namesWhere(columns, [&](const TableColumn& column) {
                    return column.seemsNumeric && (column.role == Category || column.role == TargetClass);
                })));
    options.set("number_columns", allOrNone(namesWhere(columns, [&](const TableColumn& column) {
                    return !column.seemsNumeric && column.role == Number && !isSeries;
                })));
    options.set("series_column", isSeries ? firstOrNone(having(Group)) : Value());
    data.settings.set("group", isSeries ? Value() : firstOrNone(having(Group)));
    // Only to overrule a guess: otherwise it would hide a column of patients that the file gains later.
    if (!isSeries && having(Group).empty() && std::ranges::any_of(columns, &TableColumn::seemsGroup))
        data.settings.set("group", std::string(noGroups));

    data.classes.clear();
    data.features.clear();
    for (Settings Data::* scale : {&Data::scale, &Data::targetScale}) {
        if ((data.*scale).type() == "mean_std")
            data.*scale = Data().*scale;
    }
    return data;
}

} // namespace strata

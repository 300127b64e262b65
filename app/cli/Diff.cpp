#include "diff/Diff.h"

#include "cli/StoredModel.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "diff/Listing.h"
#include "diff/Wording.h"
#include "settings/Json.h"

#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

constexpr std::int64_t maxListingBytes = 16 << 20;

/// With two files, a message must say which one is at fault.
template <typename Read>
auto naming(const std::string& file, Read read)
{
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError("{}: {}", file, error.what());
    }
}

Plan soundPlan(const std::string& file, const std::vector<std::string>& overrides)
{
    Plan plan = analyse(loadFileOrRun(file, overrides).model);
    naming(file, [&] { plan.requireSound(); });
    return plan;
}

Diff compare(const Arguments& arguments)
{
    std::vector<std::string> overrides = arguments.texts("--set");
    const Plan a = soundPlan(arguments.text("A"), overrides);
    const std::string& b = arguments.text("B");
    if (!b.ends_with(".txt") && !b.ends_with(".log")) {
        std::ranges::copy(arguments.texts("--set-b"), std::back_inserter(overrides));
        return diff(a, soundPlan(b, overrides), conventionOf(arguments));
    }
    if (arguments.has("--set-b"))
        throw InputError("{} is a listing, which --set-b cannot change.", b);
    const std::string text = readFile(b, maxListingBytes);
    return diff(a, naming(b, [&] { return readListing(text); }));
}

Json jsonOfRow(const DiffRow& row)
{
    const auto pathOrNull = [](const DiffRow::Side& side) { return side.path.empty() ? Json() : Json(side.path); };
    return {{"a", pathOrNull(row.a)}, {"b", pathOrNull(row.b)},         {"change", nameOf(row.change)},
            {"copies", row.copies},   {"difference", row.difference()}, {"reason", row.reason}};
}

void printDiffAsJson(const Diff& diff)
{
    Json rows = Json::array();
    Json others = Json::array();
    for (const DiffRow& row : diff.rows) {
        if (row.change != DiffRow::Change::Same)
            (row.difference() != 0 ? rows : others).push_back(jsonOfRow(row));
    }
    const Json all{{"total_a", diff.totalA},  {"total_b", diff.totalB}, {"difference", diff.difference()},
                   {"summary", diff.summary}, {"rows", rows},           {"other_changes", others}};
    // A listing's names are whatever bytes its file holds.
    fmt::print("{}\n", all.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void printRows(const Diff& diff, bool costly, std::string heading)
{
    for (const DiffRow& row : diff.rows) {
        if (row.change != DiffRow::Change::Same && (row.difference() != 0) == costly)
            fmt::print("{}  {}\n", std::exchange(heading, {}), printable(row.sentence()));
    }
}

int printDiff(const Arguments& arguments)
{
    const Diff diff = compare(arguments);
    if (arguments.has("--json")) {
        printDiffAsJson(diff);
        return Done;
    }
    Table totals({{}, {.align = Table::Right}, {}});
    totals.add({"A", formatCount(diff.totalA), arguments.text("A")});
    totals.add({"B", formatCount(diff.totalB), arguments.text("B")});
    totals.add({"B − A", formatDifference(diff.difference())});
    totals.print();
    fmt::print("\n{}\n", printable(diff.summary));
    printRows(diff, true, "\n");
    printRows(diff, false, "\nWithout changing a count:\n");
    return Done;
}

} // namespace

Command diffCommand()
{
    return {.name = "diff",
            .help = "Show where two models' parameter counts differ, and why",
            .options = {{.name = "A", .help = "An experiment file, or a run folder"},
                        {.name = "B", .help = "The same, or another framework's listing in a .txt or .log file"},
                        conventionOption,
                        jsonOption,
                        setOption,
                        {.name = "--set-b",
                         .help = "Like --set, but for B alone",
                         .takes = Option::Takes::Texts,
                         .valueName = "KEY=VALUE"}},
            .run = printDiff};
}

} // namespace strata::cli

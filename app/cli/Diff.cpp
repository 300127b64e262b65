#include "diff/Diff.h"

#include "cli/StoredModel.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "diff/Breakdown.h"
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

/// What a model costs for each sample, beside its parameters.
struct ModelCost {
    std::int64_t macs = 0;
    std::int64_t activationBytes = 0;

    explicit ModelCost(const Plan& plan)
        : macs(plan.totals.macs), activationBytes(totalOf(plan, Measure::ActivationMemory, Convention::Keras))
    {
    }
};

struct ModelComparison {
    Diff diff;
    /// These are of A and B, or of neither if B is a listing.
    std::vector<ModelCost> costs;
};

ModelComparison compare(const Arguments& arguments)
{
    std::vector<std::string> overrides = arguments.texts("--set");
    const Plan a = soundPlan(arguments.text("A"), overrides);
    const std::string& file = arguments.text("B");
    if (!file.ends_with(".txt") && !file.ends_with(".log")) {
        std::ranges::copy(arguments.texts("--set-b"), std::back_inserter(overrides));
        const Plan b = soundPlan(file, overrides);
        return {diff(a, b, conventionOf(arguments)), {ModelCost(a), ModelCost(b)}};
    }
    if (arguments.has("--set-b"))
        throw InputError("{} is a listing, which --set-b cannot change.", file);
    const std::string text = readFile(file, maxListingBytes);
    return {diff(a, naming(file, [&] { return readListing(text); }))};
}

Json jsonOfRow(const DiffRow& row)
{
    const auto pathOrNull = [](const DiffRow::Side& side) { return side.path.empty() ? Json() : Json(side.path); };
    return {{"a", pathOrNull(row.a)}, {"b", pathOrNull(row.b)},         {"change", nameOf(row.change)},
            {"copies", row.copies},   {"difference", row.difference()}, {"reason", row.reason}};
}

void printDiffAsJson(const Diff& diff, const std::vector<ModelCost>& costs)
{
    Json rows = Json::array();
    Json others = Json::array();
    for (const DiffRow& row : diff.rows) {
        if (row.change != DiffRow::Change::Same)
            (row.difference() != 0 ? rows : others).push_back(jsonOfRow(row));
    }
    Json all{{"total_a", diff.totalA},  {"total_b", diff.totalB}, {"difference", diff.difference()},
             {"summary", diff.summary}, {"rows", rows},           {"other_changes", others}};
    for (std::size_t model = 0; model < costs.size(); ++model) {
        const std::string side = model == 0 ? "_a" : "_b";
        all["macs" + side] = costs[model].macs;
        all["activation_bytes" + side] = costs[model].activationBytes;
    }
    // A listing's names are whatever bytes its file holds.
    fmt::print("{}\n", all.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void printRows(const Diff& diff, bool costly, std::string heading)
{
    for (const DiffRow& row : diff.rows) {
        if (row.change == DiffRow::Change::Same || (row.difference() != 0) != costly)
            continue;
        fmt::print("{}  {}\n", std::exchange(heading, {}), printable(row.sentence()));
        if (costly && !row.a.arithmetic.empty() && !row.b.arithmetic.empty())
            fmt::print("      {}  →  {}\n", printable(row.a.arithmetic), printable(row.b.arithmetic));
    }
}

int printDiff(const Arguments& arguments)
{
    const auto [diff, costs] = compare(arguments);
    if (arguments.has("--json")) {
        printDiffAsJson(diff, costs);
        return Done;
    }
    Table totals({{}, {.align = Table::Right}, {}});
    totals.add({"A", formatCount(diff.totalA), arguments.text("A")});
    totals.add({"B", formatCount(diff.totalB), arguments.text("B")});
    totals.add({"B − A", formatDifference(diff.difference())});
    totals.print();
    fmt::print("\n{}\n", printable(diff.summary));
    if (!costs.empty())
        fmt::print("For each sample, A takes {} MACs and keeps {} of activations, and B {} and {}.\n",
                   formatCompact(costs[0].macs), formatBytes(costs[0].activationBytes), formatCompact(costs[1].macs),
                   formatBytes(costs[1].activationBytes));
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

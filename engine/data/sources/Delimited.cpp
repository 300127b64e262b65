#include "core/Error.h"
#include "data/formats/Decimal.h"
#include "data/sources/Columns.h"
#include "data/sources/FeatureTable.h"
#include "data/sources/Manifest.h"
#include "data/sources/Readers.h"
#include "data/sources/Series.h"

#include <algorithm>
#include <ranges>

namespace strata::data {
namespace {

bool isKnownAsTable(const Table& table, const Request& request)
{
    const Settings& options = request.options;
    if (!options.isInitial("format") || options.has("path_column"))
        return options.text("format") == "table";
    const auto trained = request.precedent ? request.precedent->texts("feature_columns") : std::vector<std::string>{};
    if (!trained.empty() && table.find(trained.back()))
        return true;
    return options.has("feature_columns") && !request.data.hasFormat1Conventions;
}

bool isKnownAsSeries(const Request& request)
{
    const Settings& options = request.options;
    return options.text("format") == "series" || options.has("time_column") ||
           (request.precedent && request.precedent->has("time_column"));
}

Part readUnlisted(const Table& table, Request request)
{
    const Settings& options = request.options;
    if (request.guessesTask && !isKnownAsSeries(request) && options.isInitial("format") &&
        !options.has("feature_columns") && !options.has("label_column")) {
        if (const std::optional<int> time = timeColumnOfSeries(table, request))
            request.options.set("time_column", table.nameOf(*time));
    }
    return isKnownAsSeries(request) ? readSeries(table, request) : readFeatureTable(table, request);
}

/// Where the first row alone would not tell: numbers may be headings, and words may be data.
void noteHeader(Part& part, const Table& table)
{
    const auto startsWithNumber = [&](int column) { return looksNumeric(table.cell(0, column)); };
    if (table.hasHeader() && std::ranges::any_of(table.columns(), looksNumeric))
        part.resolvedOptions["header"] = std::string("yes");
    if (!table.hasHeader() && part.format == "table" &&
        std::ranges::none_of(std::views::iota(0, static_cast<int>(table.columns().size())), startsWithNumber))
        part.resolvedOptions["header"] = std::string("no");
}

} // namespace

Part readDelimited(const std::filesystem::path& file, const Request& request)
{
    const std::shared_ptr<const Table> table = openTable(file, request);
    const std::optional<int> paths =
        isKnownAsSeries(request) || isKnownAsTable(*table, request) ? std::nullopt : pathColumn(*table, request);
    if (!paths && request.options.text("format") == "manifest")
        throw InputError(R"({}: no column seems to hold paths. Give "path_column".)", table->name());
    if (paths && namesFileInHeader(*table, *paths, request)) {
        Request headless = request;
        headless.options.set("header", std::string("no"));
        Part part = readDelimited(file, headless);
        part.resolvedOptions["header"] = std::string("no");
        return part;
    }

    Part part = paths ? readManifest(*table, *paths, request) : readUnlisted(*table, request);
    part.table = table;
    noteHeader(part, *table);
    leaveOutOverflowingRows(part, request);
    return part;
}

} // namespace strata::data

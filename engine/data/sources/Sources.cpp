#include "data/sources/Sources.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/FileStore.h"
#include "data/sources/Filter.h"
#include "data/sources/LabelColumns.h"
#include "data/sources/Manifest.h"
#include "data/sources/Options.h"
#include "data/sources/Readers.h"
#include "data/sources/SourceFormats.h"

#include <algorithm>
#include <map>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

std::vector<Part> readFileSource(const fs::path& file, const Request& request)
{
    return sourceFormatOf(file, request).read(file, request);
}

/// The split whose samples a file holds, in the folders that data sets come in.
std::optional<Split> splitOfFile(const std::string& name)
{
    if (name.ends_with(".bin"))
        return name.starts_with("data_batch") ? Split::Train : splitNamed(name.substr(0, name.find_first_of("_.")));
    if (const std::size_t at = name.find("-images"); at != std::string::npos && name.find("idx") != std::string::npos)
        return splitNamed(name.substr(0, at));
    return isTableName(name) ? splitNamed(fs::path(name).stem().native()) : std::nullopt;
}

/// Has later tables read as the first, whose columns they may have in another order.
void followFirst(Request& request, const std::vector<Part>& parts)
{
    if (request.precedent || parts.empty() || parts.front().resolvedOptions.empty())
        return;
    Settings first = request.options;
    resolveOptions(first, std::span(parts).first(1), request.data);
    request.follow(first, parts);
}

std::vector<Part> readFolderSource(const fs::path& folder, Request request)
{
    Listing listing = listFolder(folder);
    const auto isTraining = [](const std::string& name) { return splitOfFile(name) == Split::Train; };
    if (request.options.text("format") == "folder")
        return readClassFolders(folder, request);
    if (request.options.text("format") == "masks" || request.options.has("masks"))
        return readMaskFolders(folder, request);
    // Lists of the splits go before the folders, whose files they may divide.
    const bool isListed = std::ranges::any_of(listing.files, [&](const std::string& name) {
        return isTraining(name) && isTableName(name) && request.wantsMasks() &&
               maskColumn(*openTable(folder / name, request), request);
    });
    if (request.wantsMasks() && !isListed) {
        if (std::optional<std::vector<Part>> parts = findMaskFolders(folder, request))
            return std::move(*parts);
        if (std::ranges::count_if(listing.files, isTableName) != 1)
            return readMaskFolders(folder, request);
        return readFileSource(folder / *std::ranges::find_if(listing.files, isTableName), request);
    }
    if (std::ranges::none_of(listing.files, isTraining)) {
        const bool hasManifest = listing.folders.size() < 2 && std::ranges::count_if(listing.files, isTableName) == 1;
        return hasManifest ? readFileSource(folder / *std::ranges::find_if(listing.files, isTableName), request)
                           : readClassFolders(folder, request);
    }

    const bool putsTrainingFirst = !request.data.hasFormat1Conventions;
    if (putsTrainingFirst)
        std::ranges::stable_partition(listing.files, isTraining);
    std::vector<Part> parts;
    for (const std::string& name : listing.files) {
        const bool isAlsoUnpacked =
            name.ends_with(".gz") && std::ranges::count(listing.files, name.substr(0, name.size() - 3)) > 0;
        if (!splitOfFile(name) || !request.wants(splitOfFile(name)) || isAlsoUnpacked)
            continue;
        for (Part& part : readFileSource(folder / name, request)) {
            part.split = splitOfFile(name);
            parts.push_back(std::move(part));
        }
        if (putsTrainingFirst)
            followFirst(request, parts);
    }
    return parts;
}

/// The index has a row for each sample of all the parts, in order.
void joinIndex(std::vector<Part>& parts, const std::shared_ptr<const Table>& index, const std::vector<int>& labels,
               const Request& request)
{
    std::size_t samples = 0;
    for (Part& part : parts) {
        part.table = index;
        part.firstRow = samples;
        samples += part.store->size();
    }
    if (samples != index->rows()) {
        throw InputError("{}: it has {}, but there are {}. An index has one row for each, in order.", index->name(),
                         counted(index->rows(), "row"), counted(samples, "sample"));
    }
    for (Part& part : parts) {
        if (!labels.empty())
            part.labels =
                std::make_shared<Labels>(readLabels(*index, labels, part.firstRow, part.store->size(), request));
        leaveOutOverflowingRows(part, request);
    }
}

/// Parts it by its column of splits, if it has one that names several, or the source asks for one.
std::vector<Part> partedBySplit(Part part, const Request& request)
{
    const std::optional<int> column =
        part.table && !part.split && !request.predicts ? splitColumn(*part.table) : std::nullopt;
    std::map<std::optional<Split>, std::vector<std::uint32_t>> positions;
    for (const std::uint32_t position : column ? part.positions : std::vector<std::uint32_t>{})
        positions[splitNamed(part.table->cell(part.firstRow + position, *column))].push_back(position);
    const bool isAsked = request.options.has("split") && !request.data.hasFormat1Conventions;
    if (positions.size() < (isAsked ? 1 : 2))
        return {std::move(part)};

    for (const std::uint32_t position : positions[std::nullopt])
        request.remarks.leaveOut("Rows that name no known split", part.table->place(part.firstRow + position));
    std::vector<Part> parts;
    for (const Split split : request.splits) {
        part.split = split;
        part.positions = positions[split];
        if (!part.positions.empty())
            parts.push_back(part);
    }
    return parts;
}

void applyFilter(Part& part, const std::string& where, Remarks& remarks)
{
    const Filter filter(where, part);
    std::erase_if(part.positions, [&](std::uint32_t position) { return !filter.passes(position); });
    if (part.positions.empty())
        remarks.add(Severity::Warning, fmt::format("{}: no row passes the filter {}.", part.name, inQuotes(where)));
}

std::vector<int> labelColumnsOfIndex(const Table& index, const Request& request)
{
    const Settings& options = request.options;
    const bool areElsewhere = options.has("labels") || options.has("y") || options.flag("coarse");
    if (!request.needsLabels || request.wantsMasks() || (areElsewhere && !request.data.hasFormat1Conventions))
        return {};
    return namedLabelColumns(index, Beside::Samples, {}, request);
}

} // namespace

std::vector<Part> openPaths(const std::vector<std::string>& paths, Request request)
{
    const Settings& options = request.options;
    const auto index = options.has("index") ? openTable(request.resolve(options.text("index")), request) : nullptr;
    const auto indexLabels = index ? labelColumnsOfIndex(*index, request) : std::vector<int>{};
    // Labels from an index save a seek for every record.
    request.needsLabels = request.needsLabels && indexLabels.empty();
    if (request.features.empty())
        request.features = request.data.features;

    std::vector<Part> opened;
    for (const std::string& given : paths) {
        const fs::path path = request.resolve(given);
        std::error_code error;
        if (!fs::exists(path, error) && !error)
            throw InputError("{} does not exist. Paths are relative to the experiment file.", path.string());
        std::ranges::move(fs::is_directory(path, error) ? readFolderSource(path, request)
                                                        : readFileSource(path, request),
                          std::back_inserter(opened));
        followFirst(request, opened);
    }
    requireOptionsApply(request, opened);
    if (index)
        joinIndex(opened, index, indexLabels, request);

    std::vector<Part> parts;
    for (Part& part : opened) {
        if (options.has("where"))
            applyFilter(part, options.text("where"), request.remarks);
        std::ranges::move(partedBySplit(std::move(part), request), std::back_inserter(parts));
    }
    const auto isUnsplit = [](const Part& part) { return !part.split; };
    if (options.has("split") && !request.data.hasFormat1Conventions && std::ranges::any_of(parts, isUnsplit)) {
        throw InputError(R"({}: "split" is given, but it has no splits of its own. Remove that option.)",
                         std::ranges::find_if(parts, isUnsplit)->name);
    }
    return parts;
}

} // namespace strata::data

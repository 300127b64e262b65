#include "core/Error.h"
#include "data/formats/Decimal.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/FileStore.h"
#include "data/sources/FolderRoles.h"
#include "data/sources/Manifest.h"
#include "data/sources/Readers.h"
#include "data/sources/SourceFormats.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

Part readClasses(const fs::path& folder, Listing listing, const Request& request)
{
    // By class as the run will number them, so that the samples' order is by class too.
    std::unordered_map<std::string_view, std::size_t> numbers;
    for (const std::string& name : request.data.classes)
        numbers.emplace(name, numbers.size());
    std::ranges::sort(listing.folders, labelPrecedes);
    std::ranges::stable_sort(listing.folders, {}, [&](const std::string& name) {
        return numbers.contains(name) ? numbers.at(name) : numbers.size();
    });

    auto store = std::make_shared<FileStore>(folder, "", request);
    Labels labels;
    for (const std::string& name : listing.folders) {
        const std::uint32_t before = store->size();
        for (SamplePath& sample : samplesAmong(folder / name, filesUnder(folder / name, request.progress),
                                               slicesFor(request.task), request.remarks, request.progress)) {
            report(request.progress, "Listing files", store->size());
            sample.path = fs::path(name) / sample.path;
            for (std::string& slice : sample.slices)
                slice = fs::path(name) / slice;
            if (sample.slices.empty() && !isSample(folder / sample.path)) {
                request.remarks.leaveOut("Files that are not " + sampleFormatTitles(), folder / sample.path);
                continue;
            }
            store->add(std::move(sample));
            labels.add(name);
        }
        if (store->size() == before)
            request.remarks.leaveOut("Class folders without samples", folder / name);
    }
    for (const std::string& file : listing.files) {
        if (hasSampleEnding(file))
            request.remarks.leaveOut("Files outside the class folders", folder / file);
    }
    return Part::whole("folder", folder, std::move(store), std::move(labels));
}

/// Folders with such names can still be classes, if the experiment lists them.
bool holdsClasses(const Listing& listing, const Request& request)
{
    const auto isListed = [&](const std::string& name) { return std::ranges::count(request.data.classes, name) > 0; };
    return request.data.hasFormat1Conventions || !namesPartsOfDataSet(listing.folders) ||
           std::ranges::all_of(listing.folders, isListed);
}

[[noreturn]] void refuseAsClasses(const fs::path& folder, const Listing& listing)
{
    const bool hasMasks = std::ranges::any_of(listing.folders, isMaskFolder);
    throw InputError(R"({}: its subfolders ({}) are {}, not classes, so nothing gives each sample's label. Name a )"
                     R"(folder with a subfolder for each class, or a manifest of files and labels. If these are the )"
                     R"(classes after all, list them in data.classes.{})",
                     folder.string(), someOf(listing.folders),
                     hasMasks ? "images and their masks or annotations" : "splits or plain folders of samples",
                     hasMasks ? " To learn the masks, choose a model that labels every pixel, such as a U-Net." : "");
}

/// The manifest in a folder, if it is the only one, with paths that start at `root`.
std::optional<Part> readManifestIn(const fs::path& folder, const Listing& listing, const fs::path& root,
                                   Request request)
{
    std::vector<std::string> tables = listing.files;
    std::erase_if(tables, [](const std::string& name) {
        const std::string lower = lowerAscii(name);
        return !isTableName(lower) || lower.find("submission") != std::string::npos;
    });
    if (tables.size() != 1)
        return std::nullopt;
    request.options.set("root", root.string());
    if (!pathColumn(*openTable(folder / tables.front(), request), request))
        return std::nullopt;
    return readDelimited(folder / tables.front(), request);
}

/// The rows of a manifest that lead into `subfolder`, be it part of their paths or the root of those.
std::vector<std::uint32_t> positionsWithin(const Part& manifest, const std::string& subfolder)
{
    const auto& files = dynamic_cast<const FileStore&>(*manifest.store);
    std::vector<std::uint32_t> positions = manifest.positions;
    std::erase_if(positions, [&](std::uint32_t position) {
        const fs::path path = fs::path(files.pathOf(position)).lexically_normal();
        return files.isMissing(position) || (!subfolder.empty() && *path.begin() != subfolder);
    });
    return positions;
}

/// A column of splits goes before the folder's name. None if it names several, which parts the rows later.
std::optional<Split> splitOfRows(const Part& part, const std::string& subfolder)
{
    const std::optional<int> column = splitColumn(*part.table);
    if (!column)
        return splitOfFolder(subfolder);
    std::set<std::optional<Split>> splits;
    for (const std::uint32_t position : part.positions)
        splits.insert(splitNamed(part.table->cell(position, *column)));
    return splits.size() == 1 ? *splits.begin() : std::nullopt;
}

/// Flat folders of samples, with their labels in a manifest beside them.
std::vector<Part> readFlatFolders(const fs::path& folder, const Listing& listing, const Request& request)
{
    std::vector<Part> parts;
    std::optional<Part> unplaced = readManifestIn(folder, listing, folder, request);
    const std::optional<Part> whole = unplaced;
    for (const std::string& name : listing.folders) {
        if (!isSampleFolder(name))
            continue;
        std::optional<Part> part = whole;
        if (part)
            part->positions = positionsWithin(*whole, name);
        if (!part || part->positions.empty()) {
            part = readManifestIn(folder, listing, folder / name, request);
            if (!part)
                continue;
            if (!unplaced)
                unplaced = part;
            part->positions = positionsWithin(*part, "");
        }
        const auto isPlaced = [&](std::uint32_t row) { return std::ranges::binary_search(part->positions, row); };
        if (std::erase_if(unplaced->positions, isPlaced) < part->positions.size()) {
            throw InputError(R"({}: it lists files that are in {} and in another folder too. Put the folder into each )"
                             R"(path, or name the manifest and its "root".)",
                             part->name, inQuotes(name));
        }
        part->split = splitOfRows(*part, name);
        if (!part->positions.empty())
            parts.push_back(std::move(*part));
    }
    if (parts.empty())
        refuseAsClasses(folder, listing);
    for (const std::uint32_t position : unplaced->positions)
        request.remarks.leaveOut("Files that are in none of the folders of samples", unplaced->store->name(position));
    std::erase_if(parts, [&](const Part& part) { return !request.wants(part.split); });
    return parts;
}

} // namespace

std::vector<Part> readClassFolders(const fs::path& folder, const Request& request)
{
    const Listing listing = listFolder(folder);
    if (listing.folders.empty()) {
        throw InputError("{}: this folder has no subfolders. Put each class's samples in a subfolder of its own, or "
                         "list them in a manifest.",
                         folder.string());
    }
    const auto splitOf = request.data.hasFormat1Conventions ? splitNamed : splitOfFolder;
    // A class may be called "train" too, but it holds files, where a split holds folders.
    const auto isSplit = [&](const std::string& name) {
        return splitOf(name) && !listFolder(folder / name).folders.empty() &&
               (splitNamed(name) || namesPartsOfDataSet(listing.folders));
    };
    if (std::ranges::none_of(listing.folders, isSplit)) {
        return holdsClasses(listing, request) ? std::vector{readClasses(folder, listing, request)}
                                              : readFlatFolders(folder, listing, request);
    }

    std::vector<Part> parts;
    for (const std::string& name : listing.folders) {
        if (!isSplit(name)) {
            request.remarks.leaveOut("Folders that are not a split with class folders inside", folder / name);
        } else if (request.wants(splitOf(name))) {
            const Listing classes = listFolder(folder / name);
            if (!holdsClasses(classes, request))
                refuseAsClasses(folder / name, classes);
            parts.push_back(readClasses(folder / name, classes, request));
            parts.back().split = splitOf(name);
        }
    }
    return parts;
}

} // namespace strata::data

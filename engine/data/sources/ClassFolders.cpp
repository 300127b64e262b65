#include "core/Error.h"
#include "data/formats/Decimal.h"
#include "data/formats/Nifti.h"
#include "data/formats/SampleFile.h"
#include "data/sources/FileStore.h"
#include "data/sources/Readers.h"

#include <algorithm>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

bool isSample(const fs::path& file)
{
    try {
        return hasSampleEnding(file.native()) || isSampleFile(headOf(file, niftiHeadBytes));
    } catch (const InputError&) {
        return false;
    }
}

Part readClasses(const fs::path& folder, Listing listing, const Request& request)
{
    // By class as the run will number them, so that the samples' order is by class too.
    const std::vector<std::string>& given = request.data.classes;
    std::ranges::sort(listing.folders, labelPrecedes);
    std::ranges::stable_sort(listing.folders, {},
                             [&](const std::string& name) { return std::ranges::find(given, name); });

    auto store = std::make_shared<FileStore>(folder, "", request.options.flag("channels_first"));
    Labels labels;
    for (const std::string& name : listing.folders) {
        const std::uint32_t before = store->size();
        for (const std::string& file : filesUnder(folder / name, request.progress)) {
            const fs::path path = fs::path(name) / file;
            report(request.progress, "Listing files", store->size());
            if (!isSample(folder / path)) {
                request.remarks.leaveOut("Files that are not PNG, JPEG, TIFF, BMP, WebP, NIfTI or .npy", folder / path);
                continue;
            }
            store->add(path);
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

} // namespace

std::vector<Part> readClassFolders(const fs::path& folder, const Request& request)
{
    const Listing listing = listFolder(folder);
    if (listing.folders.empty()) {
        throw InputError("{}: this folder has no subfolders. Put each class's samples in a subfolder of its own, or "
                         "list them in a manifest.",
                         folder.string());
    }
    // A class may be called "train" too, but it holds files, where a split holds folders.
    const auto isSplit = [&](const std::string& name) {
        return splitNamed(name) && !listFolder(folder / name).folders.empty();
    };
    if (std::ranges::none_of(listing.folders, isSplit))
        return {readClasses(folder, listing, request)};

    std::vector<Part> parts;
    for (const std::string& name : listing.folders) {
        if (!isSplit(name)) {
            request.remarks.leaveOut("Folders that are not a split with class folders inside", folder / name);
        } else if (request.wants(splitNamed(name))) {
            parts.push_back(readClasses(folder / name, listFolder(folder / name), request));
            parts.back().split = splitNamed(name);
        }
    }
    return parts;
}

} // namespace strata::data

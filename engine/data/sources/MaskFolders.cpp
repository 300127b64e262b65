#include "core/Error.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"
#include "data/sources/FolderRoles.h"
#include "data/sources/MaskNames.h"
#include "data/sources/Pairing.h"
#include "data/sources/Readers.h"

#include <algorithm>
#include <ranges>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

/// A folder of samples and that of their masks, which may be the same.
struct FolderPair {
    fs::path samples;
    fs::path masks;
    std::optional<Split> split;
};

/// Samples by their paths.
using FoundSamples = std::map<std::string, SamplePath>;

/// A series goes by the highest folder that holds nothing else, so that case7/study/series pairs with case7.nii.
FoundSamples samplesUnder(const fs::path& folder, Slices slices, const Request& request)
{
    std::vector<SamplePath> samples =
        samplesAmong(folder, filesUnder(folder, request.progress), slices, request.remarks, request.progress);
    std::erase_if(samples,
                  [&](const SamplePath& sample) { return sample.slices.empty() && !isSample(folder / sample.path); });
    std::map<fs::path, int> counts;
    for (const SamplePath& sample : samples) {
        for (fs::path above = sample.path; !sample.slices.empty() && above.has_parent_path();)
            ++counts[above = above.parent_path()];
    }
    FoundSamples found;
    for (SamplePath& sample : samples) {
        while (!sample.slices.empty() && counts[fs::path(sample.path).parent_path()] == 1)
            sample.path = fs::path(sample.path).parent_path();
        found[sample.path] = sample;
    }
    return found;
}

std::vector<std::string> pathsOf(const FoundSamples& samples)
{
    const auto paths = std::views::keys(samples);
    return {paths.begin(), paths.end()};
}

bool namesMask(const std::string& path)
{
    return hasSampleEnding(path) && isMaskName(path);
}

/// Both folders may hold the splits, as images/train and masks/train do.
void addFolderPair(const FolderPair& pair, std::vector<FolderPair>& pairs)
{
    const std::vector<std::string> inside = listFolder(pair.samples).folders;
    std::error_code absent;
    const auto isSplit = [&](const std::string& name) {
        return splitOfFolder(name) && fs::is_directory(pair.masks / name, absent);
    };
    if (pair.split || std::ranges::none_of(inside, isSplit))
        return pairs.push_back(pair);
    for (const std::string& name : inside) {
        if (isSplit(name))
            pairs.push_back({pair.samples / name, pair.masks / name, splitOfFolder(name)});
    }
}

void findFolderPairs(const fs::path& folder, std::optional<Split> split, const Request& request,
                     std::vector<FolderPair>& pairs)
{
    const std::vector<std::string> folders = listFolder(folder).folders;
    const std::size_t before = pairs.size();
    std::vector<std::string> passedOver;
    for (const std::string& name : folders) {
        if (isMaskFolder(name))
            continue;
        const std::optional<Split> own = splitOfFolder(name);
        std::vector<std::string> partners;
        std::ranges::copy_if(folders, std::back_inserter(partners), [&](const std::string& other) {
            return isSampleFolder(name) && isMaskFolder(other) && splitOfMaskFolder(other) == own;
        });
        if (partners.size() > 1) {
            throw InputError(R"({}: the masks of {} could be any of {}. Give both, as "path" and "masks".)",
                             folder.string(), inQuotes(name), someOf(partners));
        }
        const std::size_t found = pairs.size();
        if (!partners.empty())
            addFolderPair({folder / name, folder / partners.front(), own ? own : split}, pairs);
        else if (own && !split)
            findFolderPairs(folder / name, own, request, pairs);
        if (pairs.size() == found)
            passedOver.push_back(name);
    }
    if (pairs.size() > before) {
        for (const std::string& name : passedOver)
            request.remarks.list(Severity::Note, "Folders that are no split with masks are not read", folder / name);
    } else if (std::ranges::any_of(filesUnder(folder, request.progress), namesMask)) {
        pairs.push_back({folder, folder, split});
    }
}

Pairing pairFiles(const FolderPair& folders, std::vector<std::string> samples, std::vector<std::string> masks,
                  const Request& request)
{
    if (std::error_code absent; fs::equivalent(folders.samples, folders.masks, absent)) {
        std::erase_if(masks, std::not_fn(isMaskName));
        std::erase_if(samples, isMaskName);
    } else {
        const std::string inner = folders.masks.lexically_relative(folders.samples) / "";
        std::erase_if(samples, [&](const std::string& file) { return file.starts_with(inner); });
    }
    Pairing pairing = pairByName(std::move(samples), std::move(masks));

    const auto leaveOut = [&](std::string_view what, const fs::path& folder, const std::vector<std::string>& files) {
        for (const std::string& file : files)
            request.remarks.leaveOut(what, folder / file);
    };
    leaveOut("Samples without a mask of their name", folders.samples, pairing.lonelySamples);
    leaveOut("Masks without a sample of their name", folders.masks, pairing.lonelyMasks);
    leaveOut("Files whose name has several partners", folders.samples, pairing.ambiguousSamples);
    leaveOut("Files whose name has several partners", folders.masks, pairing.ambiguousMasks);
    return pairing;
}

Part readFolderPair(const FolderPair& folders, const Request& request)
{
    auto samples = std::make_shared<FileStore>(folders.samples, "", request);
    auto masks = std::make_shared<FileStore>(folders.masks, "", request);
    // Without a model, the masks tell whether slices or whole series are labelled.
    const FoundSamples foundMasks = samplesUnder(folders.masks, slicesFor(request.task), request);
    const bool arePictures = std::ranges::any_of(
        foundMasks, [](const auto& mask) { return hasEndingOf(mask.first, "PNG") || hasEndingOf(mask.first, "BMP"); });
    const Slices slices = !request.task && arePictures ? Slices::Single : slicesFor(request.task);
    const FoundSamples found =
        folders.samples == folders.masks && !arePictures ? foundMasks : samplesUnder(folders.samples, slices, request);
    for (const Pairing::Pair& pair : pairFiles(folders, pathsOf(found), pathsOf(foundMasks), request).pairs) {
        report(request.progress, "Listing files", samples->size());
        samples->add(found.at(pair.sample));
        masks->add(foundMasks.at(pair.mask));
        if (!request.data.settings.has("channel_files"))
            samples->setChannelFiles(std::max(samples->channelFiles(), pair.channelFiles));
    }
    Part part = Part::whole("masks", folders.samples, std::move(samples), {});
    part.split = folders.split;
    part.masks = std::move(masks);
    return part;
}

} // namespace

std::optional<std::vector<Part>> findMaskFolders(const fs::path& folder, const Request& request)
{
    std::vector<FolderPair> pairs;
    const bool areNamed = request.options.has("masks");
    if (areNamed)
        addFolderPair({folder, request.resolve(request.options.text("masks")), {}}, pairs);
    else
        findFolderPairs(folder, {}, request, pairs);
    if (pairs.empty())
        return std::nullopt;

    const MaskNames names = readMaskNames(areNamed ? (folder / "").parent_path().parent_path() : folder, request);
    const bool hasSplits = std::ranges::any_of(pairs, [](const FolderPair& pair) { return pair.split.has_value(); });
    std::vector<Part> parts;
    for (FolderPair& pair : pairs) {
        if (hasSplits && !pair.split)
            pair.split = Split::Train;
        if (request.wants(pair.split))
            parts.emplace_back(readFolderPair(pair, request)).maskNames = names;
    }
    std::ranges::stable_sort(parts, {}, &Part::split);
    return parts;
}

std::vector<Part> readMaskFolders(const fs::path& folder, const Request& request)
{
    if (std::optional<std::vector<Part>> parts = findMaskFolders(folder, request))
        return std::move(*parts);
    throw InputError(R"({}: the model labels every pixel, but there are no masks here. Put images/ and masks/ side by )"
                     R"(side, or give "path" and "masks". To classify whole samples, end the model with flatten or )"
                     R"(global_avg_pool, and a dense layer.)",
                     folder.string());
}

} // namespace strata::data

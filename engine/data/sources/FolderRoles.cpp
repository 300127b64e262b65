#include "data/sources/FolderRoles.h"

#include "data/formats/Unicode.h"

#include <algorithm>
#include <set>

namespace strata::data {
namespace {

/// In lower case. Digits and punctuation part them, and so does a capital after a small letter.
std::vector<std::string> wordsOfFolder(std::string_view name)
{
    std::vector<std::string> words(1);
    bool followsSmall = false;
    for (const char byte : name) {
        const bool isSmall = byte >= 'a' && byte <= 'z';
        const bool isCapital = byte >= 'A' && byte <= 'Z';
        const bool isLetter = isSmall || isCapital || static_cast<unsigned char>(byte) > 127;
        if (!isLetter || (isCapital && followsSmall))
            words.emplace_back();
        if (isLetter)
            words.back() += lowerAscii({&byte, 1});
        followsSmall = isSmall;
    }
    std::erase(words, "");
    return words;
}

/// What the words of a name say. A name with any other word says nothing: "cat_images" is a class.
struct FolderRole {
    std::optional<Split> split;
    bool saysSamples = false;
    bool saysMasks = false;
};

FolderRole roleOfFolder(std::string_view name)
{
    static const std::set<std::string> samples{"image",  "images", "img",     "imgs",   "jpegimages", "scan",
                                               "scans",  "volume", "volumes", "photos", "pictures",   "frames",
                                               "slices", "input",  "inputs",  "data",   "samples"};
    static const std::set<std::string> masks{"mask",          "masks", "label",       "labels", "annotation",
                                             "annotations",   "gt",    "groundtruth", "truth",  "segmentation",
                                             "segmentations", "segs",  "targets",     "trimaps"};
    static const std::set<std::string> fillers{"set", "split", "ground", "class", "object", "seg"};

    FolderRole role;
    for (const std::string& word : wordsOfFolder(name)) {
        const std::optional<Split> split = word == "tr" ? Split::Train : word == "ts" ? Split::Test : splitNamed(word);
        if (!split && !samples.contains(word) && !masks.contains(word) && !fillers.contains(word))
            return {};
        role.split = split ? split : role.split;
        role.saysSamples = role.saysSamples || samples.contains(word);
        role.saysMasks = role.saysMasks || masks.contains(word);
    }
    return role;
}

} // namespace

std::optional<Split> splitOfFolder(std::string_view name)
{
    const FolderRole role = roleOfFolder(name);
    return splitNamed(name) || role.saysMasks ? splitNamed(name) : role.split;
}

std::optional<Split> splitOfMaskFolder(std::string_view name)
{
    return roleOfFolder(name).split;
}

bool isMaskFolder(std::string_view name)
{
    return roleOfFolder(name).saysMasks || lowerAscii(name) == "seg";
}

bool isSampleFolder(std::string_view name)
{
    return splitOfFolder(name) || (roleOfFolder(name).saysSamples && !isMaskFolder(name));
}

bool namesPartsOfDataSet(const std::vector<std::string>& folders)
{
    std::set<Split> splits;
    for (const std::string& name : folders) {
        if (const std::optional<Split> split = splitOfFolder(name))
            splits.insert(*split);
    }
    const auto samples = std::ranges::count_if(folders, isSampleFolder);
    return splits.size() > 1 || (samples > 0 && std::ranges::any_of(folders, isMaskFolder)) ||
           (samples == 1 && folders.size() == 1);
}

} // namespace strata::data

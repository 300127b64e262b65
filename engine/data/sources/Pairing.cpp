#include "data/sources/Pairing.h"

#include "data/formats/ChannelFiles.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

namespace strata::data {
namespace {

using Paths = std::vector<std::string>;

constexpr std::array<std::string_view, 12> maskWords{"mask", "masks", "seg",        "segmentation", "label", "labels",
                                                     "gt",   "lbl",   "annotation", "anno",         "truth", "l"};
constexpr std::array<std::string_view, 8> sampleWords{"image", "img",  "imaging", "volume",
                                                      "vol",   "scan", "raw",     "dicom"};

std::string plainName(const std::string& path)
{
    return lowerAscii(composed(withoutEnding(path)));
}

/// Takes one of the words off either end of the file's own name.
std::string withoutWord(std::string name, std::span<const std::string_view> words)
{
    const std::size_t start = name.rfind('/') + 1;
    const std::string own = name.substr(start);
    const auto isWord = [&](const std::string& text) { return std::ranges::count(words, text) > 0; };
    constexpr const char* separators = "_-. ";
    const std::size_t last = own.find_last_of(separators);
    if (isWord(own.substr(last + 1)))
        return name.erase(last == std::string::npos ? std::max<std::size_t>(start, 1) - 1 : start + last);
    const std::size_t first = own.find_first_of("_-. 0123456789");
    if (isWord(own.substr(0, first)))
        return name.erase(start, own.find_first_not_of(separators, first));
    return name;
}

std::string bareSampleName(const std::string& path)
{
    return withoutWord(plainName(path), sampleWords);
}

std::string bareMaskName(const std::string& path)
{
    return withoutWord(plainName(path), maskWords);
}

std::string withoutChannel(const std::string& path)
{
    const std::string name = plainName(path);
    return channelOfFile(path) ? name.substr(0, name.rfind('_')) : name;
}

std::string bareCaseName(const std::string& path)
{
    return withoutWord(withoutChannel(path), sampleWords);
}

bool areChannels(const Paths& files)
{
    for (int channel = 0; channel < std::ssize(files); ++channel) {
        if (channelOfFile(files[channel]) != channel)
            return false;
    }
    return true;
}

/// Pairs those of the lonely files to which the two functions give one name.
void pairAlike(Pairing& pairing, std::string (*ofSample)(const std::string&), std::string (*ofMask)(const std::string&))
{
    std::map<std::string, std::pair<Paths, Paths>> byName;
    for (std::string& sample : std::exchange(pairing.lonelySamples, {}))
        byName[ofSample(sample)].first.push_back(std::move(sample));
    for (std::string& mask : std::exchange(pairing.lonelyMasks, {}))
        byName[ofMask(mask)].second.push_back(std::move(mask));
    for (auto& [name, files] : byName) {
        auto& [samples, masks] = files;
        std::ranges::sort(samples);
        const bool isLonely = samples.empty() || masks.empty();
        if (!isLonely && masks.size() == 1 && (samples.size() == 1 || areChannels(samples))) {
            pairing.pairs.push_back({samples.front(), masks.front(), static_cast<int>(samples.size())});
            continue;
        }
        std::ranges::move(samples, std::back_inserter(isLonely ? pairing.lonelySamples : pairing.ambiguousSamples));
        std::ranges::move(masks, std::back_inserter(isLonely ? pairing.lonelyMasks : pairing.ambiguousMasks));
    }
}

} // namespace

Pairing pairByName(Paths samples, Paths masks)
{
    Pairing pairing{.lonelySamples = std::move(samples), .lonelyMasks = std::move(masks)};
    pairAlike(pairing, plainName, plainName);
    pairAlike(pairing, plainName, bareMaskName);
    pairAlike(pairing, bareSampleName, bareMaskName);
    pairAlike(pairing, withoutChannel, plainName);
    pairAlike(pairing, withoutChannel, bareMaskName);
    pairAlike(pairing, bareCaseName, bareMaskName);
    std::ranges::sort(pairing.pairs, {}, &Pairing::Pair::sample);
    return pairing;
}

bool isMaskName(const std::string& path)
{
    // "_L" marks CamVid's masks, but beside other samples it rather means left.
    return withoutWord(plainName(path), std::span(maskWords).first(maskWords.size() - 1)) != plainName(path);
}

} // namespace strata::data

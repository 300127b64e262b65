#pragma once

#include <string>
#include <vector>

/// Finds each sample's mask by its name.
namespace strata::data {

struct Pairing {
    struct Pair {
        std::string sample;
        std::string mask;
        /// How many files the sample's channels lie in. See ChannelFiles.h.
        int channelFiles = 1;
    };

    /// By the sample's name.
    std::vector<Pair> pairs;
    std::vector<std::string> lonelySamples;
    std::vector<std::string> lonelyMasks;
    /// Samples and masks that have more than one partner.
    std::vector<std::string> ambiguousSamples;
    std::vector<std::string> ambiguousMasks;
};

/// Takes paths within the two folders. Endings and case never count. Where the rest differs, words such as "_mask",
/// "_seg" and "image_" do not count either, nor does the number of a channel, "_0000".
Pairing pairByName(std::vector<std::string> samples, std::vector<std::string> masks);

/// Whether it is "cell7_mask.png", "case3/segmentation.nii" or the like.
bool isMaskName(const std::string& path);

} // namespace strata::data

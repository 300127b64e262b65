#include "exchange/hub/Preprocessing.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>

namespace strata::hub {
namespace {

constexpr int usualSide = 224;
/// From this size on, ConvNeXt's processor, which ResNets use too, stretches a picture where it would crop.
constexpr int stretchingSide = 384;

struct Normalisation {
    std::vector<double> mean;
    std::vector<double> deviation;
};

const Normalisation imageNetColours{{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
const Normalisation clipColours{{0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}};
const Normalisation centredColours{{0.5}, {0.5}};

std::vector<double> readNumbers(const JsonNode& node, const Range& range)
{
    const std::vector<JsonNode> items = node.json().is_array() ? node.items() : std::vector{node};
    if (items.empty())
        node.fail("Must be one number, or one for each channel.");
    std::vector<double> numbers(items.size());
    std::ranges::transform(items, numbers.begin(), [&](const JsonNode& item) { return item.number(range); });
    return numbers;
}

Normalisation readNormalisation(const JsonNode& node, const std::string& prefix, Normalisation defaults)
{
    if (const std::optional<JsonNode> mean = node.find(prefix + "mean"))
        defaults.mean = readNumbers(*mean, {});
    if (const std::optional<JsonNode> deviation = node.find(prefix + "std"))
        defaults.deviation = readNumbers(*deviation, {.low = 0, .excludesLow = true});
    return defaults;
}

Preprocessing assemble(Shape size, int channels, const std::string& fit, Normalisation colours)
{
    Preprocessing result{.input = std::move(size)};
    result.input.push_back(channels);
    for (std::vector<double>* numbers : {&colours.mean, &colours.deviation}) {
        if (numbers->size() == 1 || std::ssize(*numbers) == channels)
            continue;
        *numbers = {std::reduce(numbers->begin(), numbers->end()) / static_cast<double>(numbers->size())};
        result.notes = {"Its scaling is given for another number of channels than it has, so their average is taken."};
    }
    result.data.settings.set("fit", fit);
    result.data.scale = Settings(*findSchema(scaleCatalogue(), "mean_std"));
    result.data.scale.set("mean", colours.mean).set("std", colours.deviation);
    return result;
}

/// Gives {channels, height, width}.
Shape timmInputOf(const HubConfig& config)
{
    const std::optional<JsonNode> stated = config.pretrained().find("input_size");
    if (!stated)
        return {3, usualSide, usualSide};
    const std::vector<JsonNode> sizes = stated->items();
    if (sizes.size() != 3)
        stated->fail("Must be the channels, the height and the width.");
    return {readCount(sizes[0]), readCount(sizes[1]), readCount(sizes[2])};
}

Preprocessing ofTimm(const HubConfig& config)
{
    const std::optional<JsonNode> channels = config.argument("in_chans");
    const std::optional<JsonNode> stated = config.pretrained().find("crop_mode");
    const std::string mode = stated ? stated->choice({"center", "squash", "border"}) : "center";
    static const std::map<std::string, std::string> fits{
        {"center", "crop"}, {"squash", "stretch"}, {"border", "letterbox"}};
    return assemble(nativeSizeOf(config), channels ? readCount(*channels) : timmInputOf(config).front(), fits.at(mode),
                    readNormalisation(config.pretrained(), "", imageNetColours));
}

/// The class of the processor decides what its file leaves out.
std::string processorClassOf(const HubConfig& config, const JsonFile& processor)
{
    const char* unlessViT = config.is("[Rr]es[Nn]et*") ? "ConvNext" : "Bit";
    const char* usual = config.is("[Vv]i[Tt]*") ? "ViT" : unlessViT;
    return processor.text("image_processor_type", processor.text("feature_extractor_type", usual));
}

Normalisation normalisationOf(const JsonFile& processor, const Normalisation& defaults)
{
    Normalisation colours = processor.flag("do_normalize", true)
                                ? readNormalisation(processor.root(), "image_", defaults)
                                : Normalisation{{0}, {1}};
    // Strata scales to 0..1 first, where the processor scales to 0..white.
    const double white =
        processor.flag("do_rescale", true) ? 255 * processor.positive("rescale_factor", 1.0 / 255) : 255;
    if (std::abs(white - 1) > 1e-6) {
        for (std::vector<double>* numbers : {&colours.mean, &colours.deviation})
            std::ranges::transform(*numbers, numbers->begin(), [&](double number) { return number / white; });
    }
    return colours;
}

Preprocessing ofProcessor(const HubConfig& config, const JsonFile& processor)
{
    if (processor.flag("do_flip_channel_order", false))
        refuse(processor.root().at("do_flip_channel_order"));
    const std::string kind = processorClassOf(config, processor);
    const bool isConvNext = kind.starts_with("ConvNext");
    const bool isLikeClip = kind.starts_with("Bit") || kind.starts_with("CLIP");

    const std::optional<JsonNode> resized = processor.root().find("size");
    const int side = isConvNext ? stretchingSide : usualSide;
    Shape size = resized ? readSize(*resized) : Shape{side, side};
    bool keepsProportions = isLikeClip || isConvNext;
    if (resized && resized->json().is_structured())
        keepsProportions = resized->json().contains("shortest_edge");
    if (isConvNext && size.front() >= stretchingSide)
        keepsProportions = false;

    if (processor.flag("do_center_crop", isLikeClip || kind.starts_with("DeiT"))) {
        const std::optional<JsonNode> cropped = processor.root().find("crop_size");
        size = cropped ? readSize(*cropped) : Shape{usualSide, usualSide};
    }
    return assemble(size, config.count("num_channels", 3), keepsProportions ? "crop" : "stretch",
                    normalisationOf(processor, isLikeClip ? clipColours : centredColours));
}

} // namespace

Preprocessing preprocessingOf(const HubConfig& config, const std::optional<JsonFile>& processor)
{
    if (config.isTimm())
        return ofTimm(config);
    if (processor)
        return ofProcessor(config, *processor);
    Preprocessing usual = assemble(nativeSizeOf(config), config.count("num_channels", 3), "crop",
                                   config.is("[Vv]i[Tt]*") ? centredColours : imageNetColours);
    usual.notes.emplace_back("It has no preprocessor_config.json, so the data's fit and scale are those that are usual "
                             "for its kind: set them as they were in training.");
    return usual;
}

Shape nativeSizeOf(const HubConfig& config)
{
    if (const auto stated = config.isTimm() ? config.argument("img_size") : config.root().find("image_size"))
        return readSize(*stated);
    const Shape input = timmInputOf(config);
    return {input[1], input[2]};
}

} // namespace strata::hub

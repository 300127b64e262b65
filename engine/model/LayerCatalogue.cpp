#include "model/LayerCatalogue.h"

#include "core/Text.h"
#include "model/LayerRules.h"
#include "model/SettingKinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace strata {
namespace {

using namespace setting;

constexpr Range channelCount{.low = 1, .high = 10'000'000};
constexpr Range windowSize{.low = 1, .high = 10'000};

Setting sizes(std::string key, std::string label, Value initial, const std::string& help)
{
    return make(SettingKind::Sizes, std::move(key), std::move(label), std::move(initial), windowSize,
                help + " One number, or one for each axis.");
}

Setting padding(std::string initial)
{
    return make(SettingKind::Padding, "padding", "Padding", std::move(initial), {.low = 0, .high = windowSize.high},
                "\"same\" keeps the size, divided by the stride, and \"valid\" adds nothing. Or the cells to add: "
                "one number, or for each axis a number or a [before, after] pair.");
}

Setting epsilon()
{
    return number("epsilon", "Epsilon", 1e-5, positive, "Added to the variance, so that it is never zero.");
}

std::vector<Setting> freezable(std::vector<Setting> settings)
{
    settings.push_back(flag("frozen", "Frozen", false,
                            "No update, penalty or weight decay. A batch norm uses its running statistics."));
    settings.push_back(flag("restore", "Restore", true, "Load it from the starting weights. If off, it starts fresh."));
    return settings;
}

/// Adds what every layer with tensors takes.
std::vector<Setting> withTensors(std::vector<Setting> settings)
{
    settings = freezable(std::move(settings));
    settings.push_back(make(SettingKind::Text, "shares", "Shares", {}, {},
                            "The full path of an earlier layer whose tensors this one uses."));
    return settings;
}

std::vector<Setting> withWeightAndBias(std::vector<Setting> settings, std::string initializer)
{
    Setting init = make(SettingKind::Initializer, "init", "Initial weights", std::move(initializer), {},
                        "How the weights are first drawn.");
    init.choices = {"he_normal", "glorot_uniform", "zeros"};
    settings.push_back(
        flag("bias", "Bias", true, "Add a learned offset to each output. Needless before a batch norm."));
    settings.push_back(init);
    settings.push_back(number("l2", "L2 penalty", 0.0, notNegative, "Adds l2 · ½ Σ weight² to the loss."));
    return withTensors(std::move(settings));
}

LayerType activation(std::string type, std::string title, std::string help, Keeps keeps,
                     std::vector<Setting> settings = {})
{
    return {{std::move(type), std::move(title), std::move(help), std::move(settings)},
            LayerFamily::Activation,
            keeps,
            rules::elementwise};
}

LayerType pool(std::string type, std::string title, std::string help)
{
    return {{std::move(type),
             std::move(title),
             std::move(help),
             {required(sizes("size", "Size", std::int64_t{2}, "The window.")),
              sizes("stride", "Stride", {}, "How far the window moves; by default its size."), padding("valid")}},
            LayerFamily::Pooling,
            Keeps::Nothing,
            rules::pool};
}

std::vector<LayerType> makeCatalogue()
{
    using Family = LayerFamily;
    const Value once = std::int64_t{1};
    return {
        {{"conv", "Convolution", "Slides learned filters over a sequence, an image or a volume.",
          withWeightAndBias(
              {required(integer("filters", "Filters", std::int64_t{32}, channelCount, "The output's channels.")),
               required(sizes("kernel", "Kernel", std::int64_t{3}, "A filter's size.")),
               sizes("stride", "Stride", once, "How far the filter moves."), padding("same"),
               sizes("dilation", "Dilation", once, "The distance between a filter's cells."),
               integer("groups", "Groups", once, channelCount,
                       "Filters see only their own group of channels. As many as channels makes it depthwise.")},
              "he_normal")},
         Family::Convolution,
         Keeps::Input,
         rules::convolution},
        {{"dense", "Dense", "Connects every value on the last axis to every output.",
          withWeightAndBias({required(integer("units", "Units", std::int64_t{128}, channelCount, "The outputs."))},
                            "glorot_uniform")},
         Family::Dense,
         Keeps::Input,
         rules::dense},
        {{"lstm", "LSTM", "Reads a sequence step by step, with a memory.",
          withTensors(
              {required(integer("units", "Units", std::int64_t{128}, channelCount, "The outputs of each direction.")),
               flag("bidirectional", "Bidirectional", false, "Also read from the end to the start."),
               flag("sequences", "Every step", true, "Give every step. If off, each direction's final state.")})},
         Family::Recurrent,
         Keeps::Input,
         rules::lstm},

        {{"batch_norm", "Batch norm",
          "Normalises each channel over the batch in training, and by running statistics in evaluation.",
          withTensors({number("decay", "Decay", 0.9, {.low = 0, .high = 1},
                              "The share of the running statistics that each step keeps. It matters only where "
                              "training.recalibrate is off."),
                       epsilon(), flag("scale", "Scale", true, "Learn a factor for each channel."),
                       flag("center", "Shift", true, "Learn an offset for each channel.")})},
         Family::Normalisation,
         Keeps::Input,
         rules::batchNorm},
        {{"group_norm", "Group norm", "Normalises groups of channels within each sample, whatever the batch size.",
          withTensors(
              {required(integer("groups", "Groups", once, channelCount, "Must divide the channels.")), epsilon()})},
         Family::Normalisation,
         Keeps::Input,
         rules::groupNorm},
        {{"layer_norm", "Layer norm", "Normalises the last axis at each position.", withTensors({epsilon()})},
         Family::Normalisation,
         Keeps::Input,
         rules::layerNorm},

        activation("relu", "ReLU", "max(0, x)", Keeps::Output),
        activation("relu6", "ReLU6", "x, held between 0 and 6", Keeps::Output),
        activation("leaky_relu", "Leaky ReLU", "x, times a slope where it is negative", Keeps::Input,
                   {number("slope", "Slope", 0.01, {}, "The factor for negative values.")}),
        {{"prelu", "PReLU", "A leaky ReLU that learns a slope for each channel.", withTensors({})},
         Family::Activation,
         Keeps::Input,
         rules::prelu},
        activation("gelu", "GELU", "x · Φ(x), with the exact error function", Keeps::Input),
        activation("silu", "SiLU", "x · sigmoid(x), also called swish", Keeps::Input),
        activation("hard_swish", "Hard swish", "x · hard_sigmoid(x)", Keeps::Input),
        activation("sigmoid", "Sigmoid", "1 / (1 + exp(−x))", Keeps::Output),
        activation("hard_sigmoid", "Hard sigmoid", "x / 6 + ½, held between 0 and 1", Keeps::Output),
        activation("tanh", "Tanh", "The hyperbolic tangent", Keeps::Output),
        {{"softmax", "Softmax", "Turns the last axis into probabilities that add up to 1.", {}},
         Family::Activation,
         Keeps::Output,
         rules::softmax},

        pool("max_pool", "Max pool", "Keeps the largest value of each window."),
        pool("avg_pool", "Average pool", "Takes the mean of each window, not counting padding."),
        {{"global_avg_pool", "Global average pool", "Takes each channel's mean over all positions.", {}},
         Family::Pooling,
         Keeps::Nothing,
         rules::globalPool},

        {{"dropout",
          "Dropout",
          "Zeroes values at random in training, and scales up the rest.",
          {required(number("rate", "Rate", 0.5, belowOne, "The share that is dropped."))}},
         Family::Dropout,
         Keeps::Nothing,
         rules::elementwise},

        {{"flatten",
          "Flatten",
          "Lays all values out in one list.",
          {choice("order", "Order", {"channels_last", "channels_first"},
                  "channels_last as Keras flattens, channels_first as PyTorch does.")}},
         Family::Reshape,
         Keeps::Nothing,
         rules::flatten},
        {{"columns", "Columns", "Turns an image H×W×C into a sequence of W steps with H·C features.", {}},
         Family::Reshape,
         Keeps::Nothing,
         rules::columns},

        {{"block", "Block", "A named group of layers, which may repeat.",
          freezable({integer("repeat", "Repeat", {}, {.low = 1, .high = maxLayers},
                             "Copies in a row, each with its own tensors.")})},
         Family::Container},
        {{"branches", "Branches", "Sends its input down several lists of layers, and merges what they give.",
          freezable({required(choice("merge", "Merge", {"add", "concat", "multiply"},
                                     "concat joins channels. In multiply, a branch with one value for each channel "
                                     "gates every position."))})},
         Family::Container},
    };
}

/// "3×3" for a list, and for one number too where the layer's axes are known.
std::string formatSizes(const Value& sizes, int axes)
{
    if (const auto* list = std::get_if<std::vector<int>>(&sizes))
        return formatShape(*list);
    return formatShape(Shape(std::max(axes, 1), static_cast<int>(std::get<std::int64_t>(sizes))));
}

/// What is said of a layer before the settings that differ from their defaults.
std::string headline(const Settings& settings, int axes)
{
    const auto has = [&](std::string_view key) { return settings.schema().find(key) && settings.has(key); };
    if (has("filters"))
        return fmt::format("{} of {}", settings.integer("filters"), formatSizes(settings.value("kernel"), axes));
    if (has("units"))
        return counted(settings.integer("units"), "unit");
    if (has("size"))
        return formatSizes(settings.value("size"), axes);
    if (has("rate"))
        return fmt::format("{:g}%", 100 * settings.number("rate"));
    if (has("repeat"))
        return fmt::format("×{}", settings.integer("repeat"));
    return has("merge") ? settings.text("merge") : "";
}

} // namespace

const std::vector<LayerType>& layerCatalogue()
{
    static const std::vector<LayerType> catalogue = makeCatalogue();
    return catalogue;
}

const LayerType* findLayerType(std::string_view type)
{
    const auto found = std::ranges::find_if(layerCatalogue(), [&](auto& entry) { return entry.schema.type == type; });
    return found == layerCatalogue().end() ? nullptr : &*found;
}

const LayerType& typeOf(const Settings& layerSettings)
{
    return *findLayerType(layerSettings.type());
}

Layer makeLayer(std::string_view type)
{
    const LayerType* found = findLayerType(type);
    if (!found)
        throw std::logic_error(fmt::format("there is no layer type \"{}\"", type));
    const int lists = type == "branches" ? 2 : static_cast<int>(type == "block");
    return {.settings = Settings(found->schema), .lists = std::vector<Layers>(lists)};
}

std::string describeSettings(const Settings& settings, int spatialAxes)
{
    const auto changed = [&](std::string_view key) { return settings.schema().find(key) && !settings.isInitial(key); };
    std::vector<std::string> parts = {headline(settings, spatialAxes)};
    for (const char* key : {"stride", "dilation"}) {
        if (changed(key))
            parts.push_back(fmt::format("{} {}", key, formatSizes(settings.value(key), 1)));
    }
    for (const char* key : {"padding", "groups", "decay", "slope"}) {
        if (changed(key))
            parts.push_back(fmt::format("{} {}", key, formatValue(settings.value(key))));
    }
    for (const auto& [key, words] : {std::pair{"bias", "no bias"},
                                     {"bidirectional", "both ways"},
                                     {"sequences", "final state"},
                                     {"order", "channels first"}}) {
        if (changed(key))
            parts.emplace_back(words);
    }
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace strata

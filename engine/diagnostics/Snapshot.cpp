#include "diagnostics/Snapshot.h"

#include "core/Files.h"
#include "core/Parsing.h"
#include "settings/Json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>

namespace strata {
namespace {

constexpr Range notNegative{.low = 0};
/// The largest float, as it is printed.
constexpr double largestFloat = 3.4028235e38;
constexpr std::size_t mostBins = 1024;

// Written by hand: the library would print each float with a double's 17 digits.

std::string textOf(const std::string& text)
{
    return formatJsonLine(Json(text));
}

std::string textOf(const StageSeconds::value_type& stage)
{
    return fmt::format("{}:{}", textOf(stage.first), stage.second);
}

std::string textOf(const Histogram& histogram)
{
    return fmt::format(R"({{"min":{},"max":{},"mean":{},"std":{},"counts":[{}]}})", histogram.least, histogram.greatest,
                       histogram.mean, histogram.deviation, fmt::join(histogram.counts, ","));
}

std::string textOf(const TensorSnapshot& tensor)
{
    return fmt::format(R"({{"name":{},"weights":{},"gradients":{}}})", textOf(tensor.name), textOf(tensor.weights),
                       textOf(tensor.gradients));
}

std::string textOf(const LayerSnapshot& layer)
{
    const auto member = [](std::string_view key, std::optional<float> value) {
        return value ? fmt::format(R"("{}":{},)", key, *value) : std::string();
    };
    return fmt::format(R"({{"path":{},{}{}{}"forward_seconds":{},"backward_seconds":{}}})", textOf(layer.path),
                       member("gradient_norm", layer.gradientNorm), member("update_ratio", layer.updateRatio),
                       member("dead_share", layer.deadShare), layer.forwardSeconds, layer.backwardSeconds);
}

template <typename Items>
std::string listOf(const Items& items)
{
    std::string text;
    for (const auto& item : items)
        text.append(text.empty() ? "" : ",").append(textOf(item));
    return text;
}

float floatOf(const JsonNode& node, double low = 0, double high = largestFloat)
{
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(node.number({.low = low, .high = high}), -largest, largest));
}

std::vector<std::uint16_t> countsOf(const JsonNode& node)
{
    // A large model has millions of these, too many to give each a node that knows its place.
    const auto isCount = [](const Json& item) {
        return item.is_number_unsigned() && item.get<std::uint64_t>() <= UINT16_MAX;
    };
    const Json& list = node.json();
    if (!list.is_array() || list.size() > mostBins || !std::all_of(list.begin(), list.end(), isCount))
        node.fail(fmt::format("Must be a list of at most {} whole numbers from 0 to {}.", mostBins, UINT16_MAX));
    return list.get<std::vector<std::uint16_t>>();
}

Histogram readHistogram(const JsonNode& node)
{
    Histogram histogram{.least = floatOf(node.at("min"), -largestFloat),
                        .greatest = floatOf(node.at("max"), -largestFloat),
                        .mean = floatOf(node.at("mean"), -largestFloat),
                        .deviation = floatOf(node.at("std")),
                        .counts = countsOf(node.at("counts"))};
    if (histogram.mean < histogram.least || histogram.mean > histogram.greatest)
        node.fail("The mean must lie between min and max.");
    return histogram;
}

LayerSnapshot readLayer(const JsonNode& node)
{
    const auto figure = [&](const std::string& key, double high = largestFloat) {
        const std::optional<JsonNode> found = node.find(key);
        return found ? std::optional(floatOf(*found, 0, high)) : std::nullopt;
    };
    return {.path = node.at("path").text(),
            .gradientNorm = figure("gradient_norm"),
            .updateRatio = figure("update_ratio"),
            .deadShare = figure("dead_share", 1),
            .forwardSeconds = floatOf(node.at("forward_seconds")),
            .backwardSeconds = floatOf(node.at("backward_seconds"))};
}

StageSeconds readStages(const JsonNode& node)
{
    if (!node.json().is_object())
        node.fail("Must be an object in { }.");
    StageSeconds stages;
    for (const auto& item : node.json().items())
        stages[item.key()] = node.at(item.key()).number(notNegative);
    return stages;
}

} // namespace

bool isSnapshotStep(std::int64_t step)
{
    constexpr std::int64_t shortestInterval = 100;
    constexpr std::int64_t perDoubling = 10;
    const auto stretch =
        std::bit_floor<std::uint64_t>(std::max<std::int64_t>(step / (shortestInterval * perDoubling), 1));
    return step == 1 || step == 20 || step == 50 || step % (shortestInterval * static_cast<std::int64_t>(stretch)) == 0;
}

std::string formatSnapshot(const Snapshot& snapshot)
{
    return fmt::format(R"({{"format":{},"step":{},"compute_seconds":{},"wait_seconds":{},"input_seconds":{{{}}},)"
                       R"("loss_seconds":{},"update_seconds":{},"layers":[{}],"tensors":[{}]}})"
                       "\n",
                       snapshotFormat, snapshot.step, snapshot.computeSeconds, snapshot.waitSeconds,
                       listOf(snapshot.inputSeconds), snapshot.lossSeconds, snapshot.updateSeconds,
                       listOf(snapshot.layers), listOf(snapshot.tensors));
}

Snapshot parseSnapshot(std::string_view line, const std::string& source)
{
    const Json json = parseJson(line, source);
    const JsonNode root(json, source);
    root.requireFormat(snapshotFormat);
    Snapshot snapshot{.step = root.at("step").integer(notNegative),
                      .computeSeconds = root.at("compute_seconds").number(notNegative),
                      .waitSeconds = root.at("wait_seconds").number(notNegative),
                      .inputSeconds = readStages(root.at("input_seconds")),
                      .lossSeconds = floatOf(root.at("loss_seconds")),
                      .updateSeconds = floatOf(root.at("update_seconds"))};
    for (const JsonNode& layer : root.at("layers").items())
        snapshot.layers.push_back(readLayer(layer));
    for (const JsonNode& tensor : root.at("tensors").items()) {
        snapshot.tensors.push_back({.name = tensor.at("name").text(),
                                    .weights = readHistogram(tensor.at("weights")),
                                    .gradients = readHistogram(tensor.at("gradients"))});
    }
    return snapshot;
}

std::vector<Snapshot> readSnapshots(const std::filesystem::path& file)
{
    if (std::error_code ignored; !std::filesystem::exists(file, ignored))
        return {};
    const std::string bytes = readFile(file);
    std::vector<Snapshot> snapshots;
    for (std::string_view lines = wholeLines(bytes); !lines.empty();) {
        snapshots.push_back(
            parseSnapshot(takeUntil(lines, '\n'), fmt::format("{}, line {}", file.string(), snapshots.size() + 1)));
    }
    return snapshots;
}

} // namespace strata

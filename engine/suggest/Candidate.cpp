#include "suggest/Candidate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace strata {

Candidates candidatesFor(const DataFacts& facts)
{
    if (facts.survey.labels == LabelKind::Masks)
        return candidatesForMasks(facts);
    if (facts.survey.labels == LabelKind::Texts)
        return candidatesForLines(facts);
    return facts.axes() == 0 || facts.survey.format == "series" ? candidatesForTables(facts)
                                                                : candidatesForGrids(facts);
}

namespace recipe {
namespace {

/// Air is at -1000 in a CT, and nothing in an MR is below 0.
constexpr float lowestOfMr = -300;

void scaleScans(Candidate& candidate, const DataFacts& facts)
{
    Data& data = candidate.experiment.data;
    if (facts.survey.lowest >= lowestOfMr) {
        data.scale = Settings(*findSchema(scaleCatalogue(), "per_image"));
        candidate.reasons.emplace_back("The values have no fixed unit, as in an MR, so each scan is scaled by itself.");
        return;
    }
    // What lies about an organ must still show.
    constexpr double margin = 100;
    const std::vector window = facts.foreground ? std::vector{std::round((*facts.foreground)[0] - margin),
                                                              std::round((*facts.foreground)[1] + margin)}
                                                : std::vector{-1000.0, 1000.0};
    data.scale = Settings(*findSchema(scaleCatalogue(), "window")).set("window", window);
    candidate.reasons.push_back(fmt::format("The values look like a CT's, so they are clipped to {} to {} HU{}.",
                                            window[0], window[1],
                                            facts.foreground ? ", about what the masks outline" : ""));
}

void prepareVolumes(Candidate& candidate, const DataFacts& facts, std::vector<std::string>& changes)
{
    Data& data = candidate.experiment.data;
    if (facts.predictsQuantities())
        return;
    if (facts.survey.labels == LabelKind::Masks) { // Mirroring would confuse a left organ with a right one.
        data.augment = {augmentation("contrast").set("range", std::vector{0.85, 1.15})};
        changes = {"changed in contrast"};
        return;
    }
    const int pixels = std::max(candidate.experiment.model.input[1] / 14, 1);
    data.augment = {augmentation("flip").set("axis", "all"),
                    augmentation("shift").set("pixels", pixels).set("fill", "edge")};
    changes = {"mirrored", "shifted"};
}

void preparePictures(Candidate& candidate, const DataFacts& facts, std::vector<std::string>& changes)
{
    Data& data = candidate.experiment.data;
    const Shape& input = candidate.experiment.model.input;
    if (facts.predictsQuantities())
        return; // Moving or cutting a picture would change a position, a size or a count.
    const int side = std::min(input[0], input[1]);
    if (facts.survey.labels == LabelKind::Masks) {
        data.augment = {augmentation("contrast")};
        changes = {"changed in contrast"};
        if (!data.takesPatches()) {
            data.augment.insert(data.augment.begin(), augmentation("resized_crop").set("area", std::vector{0.5, 1.0}));
            changes.insert(changes.begin(), "cropped");
        }
    } else if (side > 64) {
        data.augment = {augmentation("resized_crop").set("area", std::vector{0.5, 1.0})};
        changes = {"cropped"};
    } else {
        data.augment = {augmentation("shift").set("pixels", std::max(side / 14, 1)).set("fill", "edge")};
        changes = {"shifted"};
    }
    // Grey pictures are often writing or radiographs, in which left and right differ.
    if (facts.survey.shape.back() == 3 || (facts.survey.labels == LabelKind::Masks && facts.task.output.back() == 2)) {
        data.augment.push_back(augmentation("flip"));
        changes.emplace_back("mirrored");
    }
}

std::string listed(std::span<const std::string> words)
{
    return words.size() == 1 ? words.front()
                             : fmt::format("{} and {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

} // namespace

void setOptimizer(Training& training, double rate, double weightDecay, int batchSize)
{
    training.optimizer = Settings(*findSchema(optimizerCatalogue(), "adamw")).set("weight_decay", weightDecay);
    training.learningRate = Settings(*findSchema(scheduleCatalogue(), "cosine")).set("initial", rate);
    training.settings.set("batch_size", batchSize);
}

double epochsFor(const Candidate& candidate, const DataFacts& facts, double steps, double fewest, double most)
{
    const std::int64_t each = runLength(candidate.experiment.training, facts.trained).stepsPerEpoch;
    return std::clamp(steps / static_cast<double>(each), fewest, most);
}

int batchSizeFor(const DataFacts& facts, int smallest, int largest)
{
    constexpr std::int64_t stepsPerEpoch = 32;
    const auto wanted = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(facts.trained / stepsPerEpoch));
    return static_cast<int>(std::min(std::clamp<std::int64_t>(wanted, smallest, largest), facts.trained));
}

Settings augmentation(std::string_view type)
{
    return Settings(*findSchema(augmentationCatalogue(), type));
}

void prepareSamples(Candidate& candidate, const DataFacts& facts)
{
    candidate.experiment.data.scale = Settings(*findSchema(scaleCatalogue(), "standardize"));
    std::vector<std::string> changes;
    if (facts.survey.areScans)
        scaleScans(candidate, facts);
    if (facts.axes() == 3)
        prepareVolumes(candidate, facts, changes);
    else if (facts.axes() == 2)
        preparePictures(candidate, facts, changes);
    if (!changes.empty())
        candidate.augmenting =
            fmt::format("Training samples are {} at random. If that can change a label, remove it.", listed(changes));
}

Stack& Stack::add(std::string_view type, Values values, const std::string& name, std::vector<Layers> lists)
{
    Layer layer = makeLayer(type);
    for (const auto& [key, value] : values)
        layer.settings.set(key, value);
    const auto before = std::ranges::count_if(m_layers, [&](const Layer& other) { return other.type() == type; });
    layer.name = before > 0 ? fmt::format("{}_{}", type, before) : std::string(type);
    layer.name = name.empty() ? layer.name : name;
    layer.lists = std::move(lists);
    m_layers.push_back(std::move(layer));
    return *this;
}

Stack& Stack::addConvolution(int filters, const Value& kernel, int stride)
{
    return add("conv", {{"filters", filters}, {"kernel", kernel}, {"stride", stride}, {"bias", false}})
        .add("batch_norm")
        .add("relu");
}

Value sizesOf(const std::vector<int>& sizes)
{
    return std::ranges::count(sizes, sizes.front()) == std::ssize(sizes) ? Value(sizes.front()) : Value(sizes);
}

} // namespace recipe
} // namespace strata

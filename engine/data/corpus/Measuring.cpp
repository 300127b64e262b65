#include "data/corpus/Measuring.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "data/corpus/Encoding.h"
#include "data/formats/Bidi.h"
#include "data/formats/Unicode.h"
#include "data/transforms/Orientation.h"
#include "graph/Plan.h"
#include "layers/Catalogue.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace strata::data {
namespace {

/// As many values as can be read in a few seconds.
constexpr std::int64_t mostMeasuredValues = 200'000'000;

/// To seven digits of the deviation, which is all that a float holds, and all that people care to read.
double roundedBeside(double value, double deviation)
{
    const int decimals = 6 - static_cast<int>(std::floor(std::log10(deviation)));
    return parseNumber<double>(fmt::format("{:.{}f}", value, std::max(decimals, 0))).value_or(value);
}

/// Each channel's mean and deviation. It sums about the first values, which keeps it precise far from 0.
class ChannelMoments {
public:
    explicit ChannelMoments(std::size_t channels) : m_sums(channels), m_squares(channels) {}

    bool isEmpty() const { return m_cells == 0; }

    void add(std::span<const float> values)
    {
        if (isEmpty())
            m_origins.assign(values.begin(), values.begin() + std::ssize(m_sums));
        for (auto value = values.begin(); value != values.end(); ++m_cells) {
            for (std::size_t channel = 0; channel < m_sums.size(); ++channel, ++value) {
                m_sums[channel] += *value - m_origins[channel];
                m_squares[channel] += (*value - m_origins[channel]) * (*value - m_origins[channel]);
            }
        }
    }

    /// As a catalogue's "mean_std". Unless it `centres`, the means are 0 and the deviations are taken about that.
    Settings asScale(const std::vector<Schema>& catalogue, bool centres = true) const
    {
        std::vector<double> means(m_sums.size());
        std::vector<double> deviations(m_sums.size());
        for (std::size_t channel = 0; channel < m_sums.size(); ++channel) {
            const double offset = m_sums[channel] / static_cast<double>(m_cells);
            const double mean = m_origins[channel] + offset;
            const double variance =
                m_squares[channel] / static_cast<double>(m_cells) - offset * offset + (centres ? 0 : mean * mean);
            means[channel] = centres ? mean : 0;
            deviations[channel] = variance > 0 ? std::sqrt(variance) : 1;
            if (variance > 0) {
                means[channel] = roundedBeside(means[channel], deviations[channel]);
                deviations[channel] = roundedBeside(deviations[channel], deviations[channel]);
            }
        }
        return Settings(*findSchema(catalogue, "mean_std")).set("mean", means).set("std", deviations);
    }

private:
    std::vector<double> m_origins;
    std::vector<double> m_sums;
    std::vector<double> m_squares;
    std::int64_t m_cells = 0;
};

/// What some training samples show of how the data is stored.
struct StorageSeen {
    bool hasScans = false;
    /// Of the first volume that knows its own.
    std::string orientation;
    /// Of the deepest picture. 0 without pictures.
    float pictureWhite = 0;
    std::set<float> arrayWhites;
    float highestInArrays = 0;

    void add(const Sample& sample)
    {
        hasScans = hasScans || sample.kind == Sample::Kind::Scan;
        if (orientation.empty())
            orientation = sample.geometry.orientation;
        if (sample.kind == Sample::Kind::Picture) {
            pictureWhite = std::max(pictureWhite, sample.white);
        } else if (!sample.values.empty()) {
            arrayWhites.insert(sample.kind == Sample::Kind::Scan ? 1 : sample.white);
            highestInArrays = std::max(highestInArrays, std::ranges::max(sample.values));
        }
    }
};

/// A few samples are enough: whatever they decide holds for all the others too, so equal values stay equal.
StorageSeen lookAtStorage(const Corpus& corpus, const Progress& progress)
{
    constexpr std::int64_t spread = 16;
    const Subset& train = corpus.split(Split::Train);
    std::set<std::uint32_t> rows;
    for (std::int64_t at = 0; at < train.size(); ++at) {
        const bool startsPart = at == 0 || corpus.rows[train.rows[at]].part != corpus.rows[train.rows[at - 1]].part;
        if (startsPart || at < spread / 2 || at % ceilDivide(train.size(), spread) == 0 || at + 1 == train.size())
            rows.insert(train.rows[at]);
    }

    StorageSeen seen;
    std::int64_t values = 0;
    for (const std::uint32_t row : rows) {
        if (!seen.orientation.empty() || values > mostMeasuredValues)
            break;
        report(progress, "Measuring the data", 0);
        try {
            const Sample sample = corpus.storeOf(row).read(corpus.rows[row].position, corpus.pipeline.enoughSide());
            values += std::ssize(sample.values);
            seen.add(sample);
        } catch (const InputError&) {
            continue; // The loader tells of it.
        }
    }
    return seen;
}

/// Whether its mean or deviation was taken of values that had not been brought to 0..1.
bool isForLargeValues(const Settings& scale)
{
    const auto isLarge = [](double number) { return std::abs(number) > 1; };
    return scale.type() == "mean_std" &&
           (std::ranges::any_of(scale.numbers("mean"), isLarge) || std::ranges::any_of(scale.numbers("std"), isLarge));
}

double chooseWhite(const StorageSeen& seen, const Data& data)
{
    if (seen.arrayWhites.empty())
        return std::max(seen.pictureWhite, 1.0F);
    // Where types are mixed, the widest decides, and a signed or floating one has no white.
    const double own = seen.arrayWhites.contains(1) ? 1 : *seen.arrayWhites.rbegin();
    // Starting weights that were fed measurements get measurements, but bytes are rather pixels for weights fed 0..1.
    if (data.startingWhite == 1)
        return own == 255 && !isForLargeValues(data.scale) ? own : 1;
    // Arrays that span what the pictures beside them do, or the data of the starting weights, hold such pixels.
    const double expected = data.startingWhite.value_or(seen.hasScans ? 0 : seen.pictureWhite);
    return seen.highestInArrays > 1 && seen.highestInArrays <= expected ? expected : own;
}

void resolveStorage(Corpus& corpus, const Progress& progress)
{
    Data& data = corpus.resolved;
    Settings& settings = data.settings;
    const bool needsOrientation = corpus.task.input.size() == 4 && !settings.has("orientation");
    if (settings.has("white") && data.scale.type() != "auto" && !needsOrientation)
        return;

    const StorageSeen seen = lookAtStorage(corpus, progress);
    if (!settings.has("white"))
        settings.set("white", chooseWhite(seen, data));
    if (!settings.has("orientation") && !seen.orientation.empty())
        settings.set("orientation", seen.orientation);
    else if (needsOrientation)
        settings.set("orientation", std::string("stored"));
    if (data.scale.type() == "auto") {
        const bool hasTable = std::ranges::any_of(corpus.parts, [](const Part& part) {
            return part.split == Split::Train && (part.format == "table" || part.format == "series");
        });
        data.scale = Settings(*findSchema(scaleCatalogue(), hasTable || seen.hasScans ? "standardize" : "unit"));
    }
}

/// The median along each axis, as the volumes are turned. It stays unset where they do not say.
void resolveSpacing(Corpus& corpus, const Progress& progress)
{
    constexpr std::int64_t most = 1000;
    Settings& settings = corpus.resolved.settings;
    if (settings.has("spacing") || !corpus.pipeline.takesPatches() || corpus.task.input.size() != 4)
        return;
    const Subset& train = corpus.split(Split::Train);
    std::array<std::vector<double>, 3> steps;
    for (std::int64_t at = 0; at < train.size(); at += ceilDivide(train.size(), most)) {
        report(progress, "Measuring the data", at, train.size());
        try {
            const Geometry geometry = corpus.storeOf(train.rows[at]).geometry(corpus.rows[train.rows[at]].position);
            const std::array axes = storedAxes(geometry.orientation, corpus.pipeline.orientation());
            for (std::size_t axis = 0; axis < steps.size() && std::ranges::min(geometry.spacing) > 0; ++axis)
                steps[axis].push_back(geometry.spacing[axes[axis].axis]);
        } catch (const InputError&) {
            continue; // The loader tells of it.
        }
    }
    if (steps.front().empty())
        return;
    std::vector<double> medians;
    for (std::vector<double>& values : steps) {
        std::ranges::sort(values);
        medians.push_back((values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2);
    }
    settings.set("spacing", medians);
    corpus.refresh();
}

/// Of whole samples, where training sees patches, and of as many as can be read in a few seconds.
ChannelMoments momentsOfWholes(const Corpus& corpus, const Progress& progress)
{
    constexpr std::int64_t fewest = 8;
    std::vector<std::uint32_t> rows = corpus.split(Split::Train).rows;
    Random(0, Purpose::Order).shuffle(std::span(rows));
    ChannelMoments moments(corpus.pipeline.extent().channels);
    std::int64_t values = 0;
    for (std::int64_t at = 0; at < std::ssize(rows) && (at < fewest || values < mostMeasuredValues); ++at) {
        report(progress, "Measuring the data", at);
        try {
            const WholeSample whole =
                corpus.pipeline.uncut(corpus.storeOf(rows[at]).read(corpus.rows[rows[at]].position, 0)).sample;
            for (Box slice{.sizes = {1, whole.sizes()[Height], whole.sizes()[Width]}};
                 slice.start[Depth] < whole.sizes()[Depth]; ++slice.start[Depth])
                moments.add(corpus.pipeline.vary(whole.cut(slice)).input.values);
            values += Extent{whole.sizes()}.cells();
        } catch (const InputError&) {
            continue; // The loader tells of it.
        }
    }
    return moments;
}

/// Over the whole training split, or evenly over as much of it as can be read in a few seconds.
ChannelMoments momentsOfInputs(const Corpus& corpus, const Progress& progress)
{
    const Subset& train = corpus.split(Split::Train);
    const Extent& extent = corpus.pipeline.extent();
    const std::int64_t most =
        std::clamp<std::int64_t>(mostMeasuredValues / extent.values(), 64, corpus.isCostly() ? 2000 : 1'000'000);
    const std::int64_t count = std::min(train.size(), most);
    ChannelMoments moments(extent.channels);
    for (std::int64_t at = 0; at < count; ++at) {
        report(progress, "Measuring the data", at, count);
        try {
            moments.add(corpus.pipeline.vary(corpus.load(train.rows[at * train.size() / count])).input.values);
        } catch (const InputError&) {
            continue; // The loader tells of it.
        }
    }
    return moments;
}

Settings measuredScale(const Corpus& corpus, const Progress& progress)
{
    const ChannelMoments moments =
        (corpus.pipeline.takesPatches() ? momentsOfWholes : momentsOfInputs)(corpus, progress);
    if (moments.isEmpty())
        throw InputError("Too few training samples can be read to measure their mean and deviation.");
    return moments.asScale(scaleCatalogue());
}

/// What the function that a model ends in lets it put out.
enum class OutputReach { Any, Positive, Bounded };

OutputReach outputReachOf(const Plan& plan)
{
    for (int index = plan.outputNode(); index != modelInput && plan.nodes[index].inputs.size() == 1;) {
        const PlannedLayer& node = plan.nodes[index];
        const LayerType& type = typeOf(node.settings);
        if (type.family == LayerFamily::Activation)
            return type.traits.bounded ? OutputReach::Bounded : OutputReach::Positive;
        const bool keepsReach = type.traits.selectsValues || type.traits.rescales ||
                                type.family == LayerFamily::Pooling || type.family == LayerFamily::Container;
        if (!keepsReach)
            break;
        index = node.inputs.front();
    }
    return OutputReach::Any;
}

Settings measuredTargetScale(const Corpus& corpus, bool centres)
{
    ChannelMoments moments(corpus.task.output.back());
    Batch one;
    for (const std::uint32_t row : corpus.split(Split::Train).rows) {
        one.targets.clear();
        corpus.appendLabel(one, row);
        moments.add(one.targets);
    }
    if (moments.isEmpty())
        throw InputError("data.target_scale: there are no training samples to measure it on.");
    return moments.asScale(targetScaleCatalogue(), centres);
}

void resolveTargetScale(Corpus& corpus, const Model& model, Remarks& remarks)
{
    Settings& scale = corpus.resolved.targetScale;
    if (!corpus.task.type->traits.predictsQuantities) {
        if (scale.type() == "standardize" || scale.type() == "mean_std") {
            remarks.add(Severity::Warning, "data.target_scale does nothing, as the loss is not mse.");
            scale = Data().targetScale;
        }
        return;
    }
    // A last sigmoid was chosen for the targets as they are, and after a last relu no output reaches below the mean.
    const OutputReach reach = outputReachOf(analyse(model));
    if (scale.type() == "auto" && (corpus.labelKind != LabelKind::Numbers || reach == OutputReach::Bounded))
        scale = Settings(*findSchema(targetScaleCatalogue(), "none"));
    if (scale.type() == "auto" || scale.type() == "standardize")
        scale = measuredTargetScale(corpus, reach != OutputReach::Positive);

    for (const Setting& setting : scale.schema().settings) {
        if (const auto count = std::ssize(scale.numbers(setting.key));
            count != 1 && count != corpus.task.output.back()) {
            throw InputError("data.target_scale.{}: it has {}, but the model has {}.", setting.key,
                             counted(count, "number"), counted(corpus.task.output.back(), "output"));
        }
    }
}

/// That in which most of the lines with right-to-left letters begin.
std::string usualDirection(const Corpus& corpus)
{
    std::int64_t lead = 0;
    for (const std::uint32_t row : corpus.split(Split::Train).rows) {
        if (const std::u32string text = codePoints(corpus.labelOf(row).text); hasRightToLeftLetters(text))
            lead += openingDirection(text) == Direction::RightToLeft ? 1 : -1;
    }
    return lead >= 0 ? "right_to_left" : "left_to_right";
}

/// Whether the same tensors serve wider lines. Strides make that depend on the width, so several are tried.
bool readsWiderLines(Model model)
{
    constexpr int widthsTried = 16;
    const Plan own = analyse(model);
    for (int tried = 0; tried < widthsTried && own.problems.empty(); ++tried) {
        ++model.input.end()[-2];
        const Plan wider = analyse(model);
        if (!wider.problems.empty() ||
            !std::ranges::equal(wider.tensors, own.tensors, {}, &PlannedTensor::shape, &PlannedTensor::shape))
            return false;
    }
    return true;
}

void resolveLines(Corpus& corpus, const Model& model)
{
    Data& data = corpus.resolved;
    // The steps of a sequence, such as speech, follow time and not the page.
    const bool isDrawn = corpus.task.input.size() == 3;
    if (isDrawn && !data.settings.has("direction") && hasRightToLeftLetters(codePoints(data.alphabet)))
        data.settings.set("direction", usualDirection(corpus));
    if (corpus.pipeline.readsLines() && model.input.size() > 1 && !readsWiderLines(model))
        data.squeezesLines = true;
}

} // namespace

void measureTrainingSplit(Corpus& corpus, const Model& model, Remarks& remarks, const Progress& progress)
{
    Data& data = corpus.resolved;
    if (!data.hasFormat1Conventions)
        resolveStorage(corpus, progress);
    else if (data.scale.type() == "auto")
        data.scale = Settings(*findSchema(scaleCatalogue(), "unit"));
    data.startingWhite.reset();
    resolveTargetScale(corpus, model, remarks);
    if (corpus.labelKind == LabelKind::Texts)
        resolveLines(corpus, model);
    corpus.refresh();
    resolveSpacing(corpus, progress);

    if (data.scale.type() == "standardize") {
        data.scale = withPlainIndicators(measuredScale(corpus, progress), data.features);
        // Not a refresh: the cache holds values from before scaling, which the first epoch can use.
        corpus.pipeline = Pipeline(data, corpus.task.input);
    }
}

} // namespace strata::data

#include "data/corpus/Corpus.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/Text.h"
#include "data/transforms/Coding.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::data {

Corpus::Corpus(const Data& data, const Task& asked)
    : task(asked),
      resolved(data),
      pipeline(data, asked.input),
      m_cache(std::min(availableMemory() / 8, std::int64_t{4} << 30)),
      m_wholes({.memory = availableMemory() / 4, .disk = std::min(temporarySpace() / 4, maxUnpackedBytes)})
{
    for (const Split which : allSplits)
        split(which).name = splitName(which);
}

std::span<const float> Corpus::targetsOf(std::uint32_t row) const
{
    const Labels& own = *parts[rows[row].part].labels;
    return std::span(own.targets).subspan(rows[row].position * own.targetCount, own.targetCount);
}

std::string Corpus::labelTextOf(std::uint32_t row) const
{
    constexpr std::size_t shown = 12;
    const std::span<const float> targets = targetsOf(row);
    if (!targets.empty() && !parts[rows[row].part].labels->codes.empty())
        return labelOf(row).text;
    if (targets.empty())
        return labelKind == LabelKind::Numbers ? fmt::format("{}", labelOf(row).number) : labelOf(row).shown();
    return fmt::format("{:.4g}{}", fmt::join(targets.first(std::min(targets.size(), shown)), ", "),
                       targets.size() > shown ? ", …" : "");
}

std::vector<std::int64_t> Corpus::classCounts(const Subset& subset) const
{
    if (labelKind != LabelKind::Classes)
        return {};
    std::vector<std::int64_t> counts(resolved.classes.size());
    for (const std::uint32_t row : subset.rows)
        ++counts[labelOf(row).classNumber];
    return counts;
}

bool Corpus::isCostly() const
{
    return std::ranges::any_of(parts, [](const Part& part) { return part.store->isCostly(); });
}

std::int64_t Corpus::drawsPerSample() const
{
    return pipeline.takesPatches() && resolved.settings.has("patches") ? resolved.settings.integer("patches") : 1;
}

bool Corpus::isLearnable(std::uint32_t row) const
{
    const std::vector<int>& text = labelOf(row).characters;
    return stepsNeeded(text) <= task.output.front() && std::ranges::find(text, unknownCharacter) == text.end();
}

void Corpus::refresh()
{
    pipeline = Pipeline(resolved, task.input);
    coding = labelCodingOf(resolved);
    m_cache.clear();
    m_wholes.clear();
}

Sample Corpus::read(std::uint32_t row, int enoughSide, MaskFacts* facts) const
{
    const std::uint32_t position = rows[row].position;
    Sample sample = storeOf(row).read(position, enoughSide);
    // Without an extent it cannot be fitted, and that is the fault to tell.
    const std::optional<Extent> extent = labelKind == LabelKind::Masks ? extentFor(sample, task.input) : std::nullopt;
    if (!extent)
        return sample;
    Mask mask = masksOf(row).readMask(position);
    try {
        MaskFacts found = attachMask(sample, fullSizesOf(sample, *extent), std::move(mask), resolved);
        if (facts)
            *facts = std::move(found);
    } catch (const InputError& error) {
        throw InputError("{}: {}", masksOf(row).name(position), error.what());
    }
    return sample;
}

LoadedSample Corpus::fit(std::uint32_t row, Sample sample, Pipeline::Room room) const
try {
    LoadedSample loaded = pipeline.fit(std::move(sample), room);
    if (labelKind == LabelKind::Texts && room != Pipeline::Room::NaturalWidth) {
        const int needed = stepsNeeded(labelOf(row).characters);
        const int fullWidth = pipeline.extent().sizes[Width];
        const int steps = ownSteps(task.output.front(), std::min(loaded.input.size(Width), fullWidth), fullWidth);
        if (needed > steps && std::ranges::binary_search(split(Split::Train).rows, row)) {
            throw InputError("its text is too long for CTC: it needs {}, and the line gives {}.",
                             counted(needed, "step"), steps);
        }
    }
    return loaded;
} catch (const InputError& error) {
    throw InputError("{}: {}", nameOf(row), error.what());
}

LoadedSample Corpus::loadPatch(std::uint32_t row, StageClock* clock, Random placing) const
{
    std::shared_ptr<const WholeSample> whole = m_wholes.find(row);
    if (!whole) {
        Sample sample = read(row);
        try {
            whole = m_wholes.offer(row, pipeline.uncut(std::move(sample)).sample);
        } catch (const InputError& error) {
            throw InputError("{}: {}", nameOf(row), error.what());
        }
    }
    lap(clock, readingStage);
    const double share = resolved.settings.has("foreground") ? resolved.settings.number("foreground") : 1.0 / 3;
    LoadedSample patch = whole->cut(whole->draw(pipeline.extent().sizes, share, placing));
    lap(clock, fittingStage);
    return patch;
}

LoadedSample Corpus::load(std::uint32_t row, Pipeline::Room room, StageClock* clock, Random placing) const
{
    if (pipeline.takesPatches())
        return loadPatch(row, clock, placing);
    const bool isCached = storeOf(row).isCostly();
    const std::uint64_t key = std::uint64_t{row} << 8 | static_cast<std::uint64_t>(room);
    if (std::optional<LoadedSample> kept = isCached ? m_cache.find(key) : std::nullopt) {
        lap(clock, readingStage);
        return std::move(*kept);
    }
    Sample sample = read(row);
    lap(clock, readingStage);
    LoadedSample loaded = fit(row, std::move(sample), room);
    if (isCached)
        m_cache.offer(key, loaded);
    lap(clock, fittingStage);
    return loaded;
}

void Corpus::append(Batch& batch, std::uint32_t row, LoadedSample sample, const std::vector<Settings>& augment,
                    Random random, StageClock* clock) const
{
    if (labelKind == LabelKind::Texts && pipeline.readsLines())
        batch.widths.push_back(sample.input.size(Width));
    sample = pipeline.vary(std::move(sample), augment, random, clock);
    pipeline.normalise(sample, batch.inputs);
    if (sample.target)
        batch.masks.insert(batch.masks.end(), sample.target->values.begin(), sample.target->values.end());
    else
        appendLabel(batch, row);
    ++batch.samples;
    lap(clock, scalingStage);
}

void Corpus::appendLabel(Batch& batch, std::uint32_t row) const
{
    const Label& label = labelOf(row);
    const std::int64_t outputs = elementCount(task.output);
    if (task.type->takes(LabelKind::Texts)) {
        batch.texts.push_back(label.characters);
    } else if (task.type->takes(LabelKind::Classes)) {
        batch.classes.push_back(label.classNumber);
    } else if (outputs == 1) {
        batch.targets.push_back(labelKind == LabelKind::Classes ? static_cast<float>(label.classNumber) : label.number);
    } else if (labelKind == LabelKind::Classes) {
        batch.targets.resize(batch.targets.size() + outputs);
        batch.targets.end()[label.classNumber - outputs] = 1;
    } else {
        std::ranges::copy(targetsOf(row), std::back_inserter(batch.targets));
    }
}

bool Corpus::isNewFault(std::uint32_t row) const
{
    const std::lock_guard lock(m_faultsMutex);
    return m_faults.insert(row).second;
}

} // namespace strata::data

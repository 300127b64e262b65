#include "data/Dataset.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/Opening.h"
#include "data/Original.h"
#include "data/corpus/Correcting.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"
#include "data/sources/SeriesStore.h"
#include "data/transforms/MaskCase.h"
#include "tasks/Prediction.h"

#include <algorithm>
#include <set>

namespace strata {
namespace {

Task taskOf(const Experiment& experiment, const Plan& plan)
{
    plan.requireSound();
    return {plan.input, plan.output, &experiment.training.task(plan)};
}

std::string classesIn(const data::Grid& mask, const Data& resolved)
{
    const Vocabulary vocabulary{.classes = resolved.classes};
    std::string names;
    for (const int label : std::set<int>(mask.values.begin(), mask.values.end())) {
        if (label != ignoredPixel)
            names += (names.empty() ? "" : ", ") + vocabulary.className(label);
    }
    return names;
}

} // namespace

Dataset::Dataset(const Experiment& experiment, const Plan& plan, const Progress& progress, const Lineage& lineage)
    : Dataset(experiment, taskOf(experiment, plan), progress, lineage)
{
}

Dataset::Dataset(const Experiment& experiment, const Task& task, const Progress& progress, const Lineage& lineage)
{
    data::Remarks remarks;
    const std::shared_ptr<data::Corpus> corpus = data::openCorpus(experiment, task, lineage, remarks, progress);
    for (Finding& finding : remarks.findings()) {
        if (finding.severity == Severity::Error)
            throw InputError("{}", finding.message);
        (finding.severity == Severity::Note ? corpus->notes : corpus->warnings).push_back(std::move(finding.message));
    }
    m_corpus = corpus;
}

Dataset Dataset::through(std::shared_ptr<FeatureCache> features) const
{
    Dataset featured = *this;
    featured.m_features = std::move(features);
    return featured;
}

const Subset& Dataset::split(Split split) const
{
    return m_corpus->split(split);
}

std::int64_t Dataset::epochSize() const
{
    return split(Split::Train).size() * m_corpus->drawsPerSample();
}

const Task& Dataset::task() const
{
    return m_corpus->task;
}

const std::vector<Subset>& Dataset::watched() const
{
    return m_corpus->watched;
}

const Data& Dataset::resolved() const
{
    return m_corpus->resolved;
}

const std::vector<std::string>& Dataset::warnings() const
{
    return m_corpus->warnings;
}

const std::vector<std::string>& Dataset::notes() const
{
    return m_corpus->notes;
}

const SplitRecord& Dataset::record() const
{
    return m_corpus->record;
}

bool Dataset::hasChanged() const
{
    return m_corpus->hasChanged;
}

const std::string& Dataset::fingerprint() const
{
    return m_corpus->fingerprint;
}

bool Dataset::isSynthetic() const
{
    return resolved().train.isSynthetic();
}

std::vector<std::int64_t> Dataset::classCounts(const Subset& subset) const
{
    return m_corpus->classCounts(subset);
}

int Dataset::classOf(const Subset& subset, std::int64_t index) const
{
    return m_corpus->labelOf(subset.rows.at(index)).classNumber;
}

Batch Dataset::labelsOf(std::span<const std::uint32_t> rows) const
{
    Batch batch{.samples = static_cast<int>(rows.size()), .shape = task().input, .coding = m_corpus->coding};
    for (const std::uint32_t row : rows)
        m_corpus->appendLabel(batch, row);
    return batch;
}

std::optional<SeriesWindow> Dataset::windowOf(std::uint32_t row) const
{
    const auto* series = dynamic_cast<const data::SeriesStore*>(&m_corpus->storeOf(row));
    return series ? std::optional(series->windowAt(m_corpus->rows[row].position)) : std::nullopt;
}

Preview Dataset::preview(const Subset& subset, std::int64_t index, const std::vector<Settings>& augment,
                         std::uint64_t draw) const
{
    if (const std::vector<DataProblem> problems = dataProblems({.augment = augment}); !problems.empty())
        throw InputError("data.{}: {}", problems.front().setting, problems.front().message);
    const data::Pipeline& pipeline = m_corpus->pipeline;
    const std::uint32_t row = subset.rows.at(index);
    Random random(draw, Purpose::Augmentation, 0, row);
    const data::LoadedSample sample = pipeline.vary(m_corpus->load(row));
    const data::Grid& plain = sample.input;

    const Shape& shape = m_corpus->task.input;
    const auto [least, most] = std::ranges::minmax(plain.values);
    const bool isStretched = shape.size() > 2 && (least < 0 || most > plain.white);
    const float low = isStretched ? least : 0;
    const float span = isStretched && most > least ? most - least : plain.white;
    const auto shown = [&](data::Grid grid) {
        for (float& value : grid.values)
            value = shape.size() > 2 ? std::clamp((value - low) / span, 0.0F, 1.0F) : value;
        return Tensor{shape, std::move(grid.values)};
    };
    const auto maskOf = [](const data::LoadedSample& loaded) {
        return loaded.target ? std::vector<PixelClass>(loaded.target->values.begin(), loaded.target->values.end())
                             : std::vector<PixelClass>();
    };
    const data::LoadedSample varied = pipeline.vary(m_corpus->load(row, pipeline.roomFor(augment)), augment, random);
    return {.name = data::printable(m_corpus->nameOf(row)),
            .label = sample.target ? classesIn(*sample.target, resolved()) : m_corpus->labelTextOf(row),
            .plain = shown(plain),
            .augmented = shown(varied.input),
            .plainMask = maskOf(sample),
            .augmentedMask = maskOf(varied)};
}

data::MaskCase Dataset::readCase(std::uint32_t row) const
{
    data::Sample sample = m_corpus->read(row);
    try {
        return {resolved(), task().input, std::move(sample)};
    } catch (const InputError& error) {
        throw InputError("{}: {}", m_corpus->nameOf(row), error.what());
    }
}

Original Dataset::readOriginal(std::uint32_t row) const
{
    return Original::of(m_corpus->read(row, 0, nullptr), task().input, m_corpus->nameOf(row), fileOf(row));
}

std::string Dataset::labelOf(std::uint32_t row) const
{
    return m_corpus->labelTextOf(row);
}

std::uint64_t Dataset::unitOf(std::uint32_t row) const
{
    const data::Corpus& corpus = *m_corpus;
    if (!corpus.units.empty() && corpus.units[row] != UINT64_MAX)
        return corpus.units[row];
    if (!corpus.patients.empty() && corpus.patients[row].id != 0)
        return corpus.patients[row].id;
    // Windows that overlap share their steps, and those in a row their weather.
    constexpr int windowsInBlock = 2;
    if (const std::optional<SeriesWindow> window = windowOf(row))
        return data::hashed(window->step / (windowsInBlock * task().input.front()), window->series);
    return corpus.groups.empty() || corpus.groups[row] == 0 ? contentOf(row) : corpus.groups[row];
}

std::uint64_t Dataset::contentOf(std::uint32_t row) const
{
    return m_corpus->identities[row].content;
}

std::filesystem::path Dataset::fileOf(std::uint32_t row) const
{
    const auto* files = dynamic_cast<const data::FileStore*>(&m_corpus->storeOf(row));
    return files ? files->fileOf(m_corpus->rows[row].position) : std::filesystem::path();
}

Correction Dataset::correctionOf(std::uint32_t row) const
{
    return data::correctionOf(*m_corpus, row);
}

bool Dataset::isNewFault(std::uint32_t row) const
{
    return m_corpus->isNewFault(row);
}

std::string describeOverlap(const Subset& subset)
{
    if (subset.alsoTrainedOn == 0)
        return {};
    return fmt::format("Of the {} in the {} split, {} also trained on, which flatters its scores.",
                       counted(subset.size(), "sample"), subset.name, counted(subset.alsoTrainedOn, "was", "were"));
}

} // namespace strata

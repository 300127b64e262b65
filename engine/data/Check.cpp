#include "data/Check.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/ParallelFor.h"
#include "core/Text.h"
#include "data/Opening.h"
#include "data/formats/Unicode.h"
#include "experiment/Doubts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace strata {
namespace {

using namespace data;

/// What reading one sample showed.
struct Reading {
    std::uint32_t row = 0;
    Split split = Split::Train;
    std::uint64_t hash = 0;
    /// Null if it can be used.
    std::unique_ptr<std::string> fault;
    MaskFacts mask;
};

/// Every row, or rows at even steps if they are more than can be read in a few minutes.
std::vector<Reading> rowsToRead(const Corpus& corpus, Remarks& remarks)
{
    constexpr std::int64_t mostValues = 2'000'000'000;
    const std::int64_t most = std::clamp<std::int64_t>(mostValues / elementCount(corpus.task.input), 2000, 250'000);
    std::int64_t total = 0;
    for (const Subset& subset : corpus.splits)
        total += subset.size();

    std::vector<Reading> readings;
    for (const Split split : allSplits) {
        const Subset& subset = corpus.split(split);
        const std::int64_t count = total <= most ? subset.size() : ceilDivide(subset.size() * most, total);
        for (std::int64_t at = 0; at < count; ++at)
            readings.push_back({.row = subset.rows[at * subset.size() / count], .split = split});
    }
    if (total > most) {
        remarks.add(Severity::Note, fmt::format("The data is huge, so a sample of it was read: {} of {}. All labels "
                                                "and groups were checked.",
                                                formatCount(std::ssize(readings)), counted(total, "sample")));
    }
    return readings;
}

void readOne(const Corpus& corpus, Reading& reading)
{
    try {
        Sample sample = corpus.read(reading.row, &reading.mask);
        const std::string_view bytes(reinterpret_cast<const char*>(sample.values.data()),
                                     sample.values.size() * sizeof(float));
        reading.hash = hashed(std::hash<std::string_view>()(bytes), sample.shape.empty() ? 0 : sample.shape.front());
        corpus.fit(reading.row, std::move(sample));
    } catch (const InputError& error) {
        reading.fault = std::make_unique<std::string>(error.what());
    }
}

void findUnusable(std::vector<Reading>& readings, Remarks& remarks)
{
    const std::int64_t total = std::ssize(readings);
    for (const Reading& reading : readings) {
        if (reading.fault)
            remarks.leaveOut("Samples that are unreadable or unusable", *reading.fault);
    }
    const auto bad = static_cast<std::int64_t>(
        std::erase_if(readings, [](const Reading& reading) { return reading.fault != nullptr; }));
    if (2 * bad > total)
        remarks.add(Severity::Error,
                    fmt::format("Most samples cannot be used: {} of {}.", formatCount(bad), formatCount(total)));
}

void findDuplicates(const Corpus& corpus, std::vector<Reading>& readings, Remarks& remarks)
{
    std::ranges::stable_sort(readings, {}, &Reading::hash);
    const auto inSplit = [&](const Reading& reading) {
        return fmt::format("{} ({})", corpus.nameOf(reading.row), splitName(reading.split));
    };
    const auto labelled = [&](const Reading& reading) {
        return fmt::format("{} ({})", corpus.nameOf(reading.row), inQuotes(corpus.labelTextOf(reading.row)));
    };
    for (std::size_t first = 0, at = 1; at < readings.size(); ++at) {
        const Reading& original = readings[first];
        const Reading& copy = readings[at];
        if (copy.hash != original.hash) {
            first = at;
            continue;
        }
        const bool isRelabelled = corpus.rows[copy.row].label != corpus.rows[original.row].label ||
                                  !std::ranges::equal(corpus.targetsOf(copy.row), corpus.targetsOf(original.row));
        if (copy.split != original.split) {
            remarks.list(Severity::Warning, "The same sample is in two splits, and such duplicates flatter the scores",
                         inSplit(original) + " and " + inSplit(copy));
        }
        // Two houses may be alike in every column, and still differ in price.
        if (isRelabelled && (corpus.cellHashes.empty() || corpus.labelKind != LabelKind::Numbers))
            remarks.list(Severity::Warning, "The same sample is under two labels",
                         labelled(original) + " and " + labelled(copy));
        if (copy.split == original.split && !isRelabelled) {
            remarks.list(Severity::Warning, "A split holds duplicates of a sample",
                         corpus.nameOf(original.row) + " and " + corpus.nameOf(copy.row));
        }
    }
}

void findStraddlingGroups(const Corpus& corpus, Remarks& remarks)
{
    struct Sighting {
        const Subset* subset = nullptr;
        std::uint32_t row = 0;
    };
    std::vector<Sighting> latest(corpus.groupNames.size());
    for (const Subset& subset : corpus.splits) {
        for (const std::uint32_t row : subset.rows) {
            Sighting& seen = latest[corpus.groups[row]];
            if (corpus.groups[row] != 0 && seen.subset && seen.subset != &subset) {
                remarks.list(Severity::Warning, "The same group is in two splits, which flatters the scores",
                             fmt::format("{}: {} ({}) and {} ({})", inQuotes(corpus.groupNames[corpus.groups[row]]),
                                         corpus.nameOf(seen.row), seen.subset->name, corpus.nameOf(row), subset.name));
            }
            seen = {&subset, row};
        }
    }
}

void findStraddlingPatients(const Corpus& corpus, Remarks& remarks)
{
    std::map<std::uint64_t, std::pair<const Subset*, std::uint32_t>> latest;
    for (const Subset& subset : corpus.splits) {
        for (const std::uint32_t row : subset.rows) {
            const std::uint64_t patient = corpus.patients[row].id;
            const auto [other, seen] = std::exchange(latest[patient], {&subset, row});
            if (patient != 0 && other && other != &subset) {
                remarks.list(Severity::Warning, "The same patient is in two splits, which flatters the scores",
                             fmt::format("{} ({}) and {} ({})", corpus.nameOf(seen), other->name, corpus.nameOf(row),
                                         subset.name));
            }
        }
    }
}

void findLookalikeClasses(const Corpus& corpus, Remarks& remarks)
{
    std::map<int, std::uint32_t> examples;
    for (const Subset& subset : corpus.splits) {
        for (const std::uint32_t row : subset.rows)
            examples.try_emplace(corpus.labelOf(row).classNumber, row);
    }
    std::map<std::string, std::uint32_t> byLooseForm;
    for (const auto& [number, row] : examples) {
        const auto [other, isNew] = byLooseForm.try_emplace(looseForm(corpus.labelOf(row).text), row);
        if (!isNew) {
            remarks.list(Severity::Warning, "Labels differ only in case or spacing, and count as separate classes",
                         fmt::format("{} ({}) and {} ({})", inQuotes(corpus.labelOf(other->second).text),
                                     corpus.nameOf(other->second), inQuotes(corpus.labelOf(row).text),
                                     corpus.nameOf(row)));
        }
    }
}

void findDoubtfulMasks(const Corpus& corpus, const std::vector<Reading>& readings, Remarks& remarks)
{
    const auto nameOf = [&](const Reading& of) { return corpus.masksOf(of.row).name(corpus.rows[of.row].position); };
    std::vector<std::vector<const Reading*>> byClass(corpus.resolved.maskValues.size());
    for (const Reading& reading : readings) {
        if (reading.mask.isBlurred)
            remarks.list(Severity::Warning,
                         "Masks are blurred, by JPEG or a smooth resizing, so each pixel counts as its nearest class",
                         nameOf(reading));
        if (reading.mask.lacksGeometry)
            remarks.list(Severity::Warning,
                         "Masks lack their sample's geometry, and are laid on it voxel by voxel as they are stored",
                         nameOf(reading));
        for (const int label : reading.mask.classes)
            byClass[label].push_back(&reading);
    }

    constexpr std::size_t enoughToCompare = 4;
    for (int label = 0; label < std::ssize(corpus.resolved.classes); ++label) {
        const std::vector<const Reading*>& holders = byClass[label];
        const std::string value = formatMaskValue(corpus.resolved.maskValues[label]);
        if (holders.size() == 1 && readings.size() >= enoughToCompare)
            remarks.list(Severity::Warning, "Only one mask holds a value, which may be a stray one but is a class",
                         fmt::format("{} in {}", value, nameOf(*holders.front())));
        const bool isTrained = std::ranges::count(holders, Split::Train, &Reading::split) > 0;
        if (!isTrained && label != corpus.resolved.ignoredClass())
            remarks.list(Severity::Warning, "Classes are missing from the train split",
                         inQuotes(corpus.resolved.classes[label]));
    }
}

void checkSamples(const Corpus& corpus, Remarks& remarks, const Progress& progress)
{
    std::vector<Reading> readings = rowsToRead(corpus, remarks);
    // Samples that are cut into patches may each take a gigabyte to read.
    parallelFor(readings.size(), std::min(usableCores(), corpus.pipeline.takesPatches() ? 4 : 16), "Checking samples",
                progress, [&](std::size_t at) { readOne(corpus, readings[at]); });
    findUnusable(readings, remarks);
    if (corpus.labelKind == LabelKind::Masks)
        findDoubtfulMasks(corpus, readings, remarks);
    findDuplicates(corpus, readings, remarks);
    if (!corpus.patients.empty())
        findStraddlingPatients(corpus, remarks);
    if (!corpus.groups.empty())
        findStraddlingGroups(corpus, remarks);
    if (corpus.labelKind == LabelKind::Classes)
        findLookalikeClasses(corpus, remarks);

    if (corpus.resolved.train.isSynthetic())
        remarks.add(Severity::Note, "The data is synthetic, so scores say nothing about real data.");
    std::vector<std::string> sizes;
    sizes.reserve(corpus.splits.size());
    for (const Subset& subset : corpus.splits)
        sizes.push_back(fmt::format("{} {}", formatCount(subset.size()), subset.name));
    remarks.add(Severity::Note, fmt::format("Samples: {}.", fmt::join(sizes, ", ")));
}

/// Whether the model is sound enough to say what it asks of its data.
bool checkModel(const Experiment& experiment, const Plan& plan, Remarks& remarks)
{
    for (const Problem& problem : plan.problems)
        remarks.add(Severity::Error, fmt::format("model, {}: {}", problem.path, problem.message));
    if (!plan.problems.empty())
        return false;
    bool suitsLoss = true;
    for (const TrainingProblem& problem : trainingProblems(experiment.training, plan)) {
        // The length of a run is often left to the command line.
        remarks.add(problem.setting == "epochs" ? Severity::Warning : Severity::Error,
                    fmt::format("training.{}: {}", problem.setting, problem.message));
        suitsLoss = suitsLoss && problem.setting != "loss";
    }
    return suitsLoss;
}

void checkLength(const Training& training, const Plan& plan, const Corpus& corpus, Remarks& remarks)
{
    const RunLength length = runLength(training, corpus.split(Split::Train).size() * corpus.drawsPerSample());
    for (const TrainingDoubt& doubt : trainingDoubts(training, plan, length)) {
        remarks.add(doubt.isCertain ? Severity::Warning : Severity::Note,
                    fmt::format("training.{}: {}", doubt.setting, doubt.message));
    }
}

} // namespace

std::string_view severityName(Severity severity)
{
    constexpr std::array names{"error", "warning", "note"};
    return names.at(static_cast<std::size_t>(severity));
}

bool CheckReport::hasErrors() const
{
    return std::ranges::find(findings, Severity::Error, &Finding::severity) != findings.end();
}

CheckReport checkExperiment(const Experiment& experiment, const Progress& progress)
{
    CheckReport result;
    Remarks remarks;
    try {
        if (const Plan plan = analyse(experiment.model); checkModel(experiment, plan, remarks)) {
            const auto corpus = openCorpus(experiment, {plan.input, plan.output, &experiment.training.task(plan)}, {},
                                           remarks, progress);
            if (corpus->labelKind != LabelKind::Texts)
                result.classes = corpus->resolved.classes;
            checkSamples(*corpus, remarks, progress);
            checkLength(experiment.training, plan, *corpus, remarks);
        }
    } catch (const InputError& error) {
        if (std::ranges::count(remarks.findings(), error.what(), &Finding::message) == 0)
            remarks.add(Severity::Error, error.what());
    }
    result.findings = remarks.findings();
    return result;
}

} // namespace strata

#include "runs/start/Lineage.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Random.h"
#include "core/UserCache.h"
#include "runs/start/StartingScale.h"

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr const char* lineageCache = "lineage";

bool dealAlike(const Data& one, const Data& other)
{
    return one.validationShare == other.validationShare && one.folds == other.folds &&
           one.validation.isGiven() == other.validation.isGiven() &&
           one.settings.value("group") == other.settings.value("group");
}

std::optional<Dataset> tryToOpen(const Experiment& experiment, const Progress& progress)
try {
    return Dataset(experiment, analyse(experiment.model), progress);
} catch (const InputError&) {
    return std::nullopt;
}

/// Where a stored run's data may be found: as it was, or under the paths of the experiment that goes on from it.
std::vector<Experiment> placesOfData(const Experiment& stored, const Experiment& heir)
{
    const Data now = withAbsolutePaths(heir).data;
    Experiment moved = stored;
    for (Source Data::* source : {&Data::train, &Data::validation, &Data::test}) {
        if (!(stored.data.*source).paths.empty() && !(now.*source).paths.empty())
            (moved.data.*source).paths = (now.*source).paths;
    }
    std::vector places{stored};
    if (moved != stored)
        places.push_back(std::move(moved));
    if (heir.data.hasFormat1Conventions && heir.data != stored.data && heir.data != places.back().data)
        places.push_back(heir);
    return places;
}

bool haveOneName(const Source& one, const Source& other)
{
    const auto nameOf = [](const std::string& path) { return (fs::path(path) / "").parent_path().filename(); };
    return std::ranges::equal(one.paths, other.paths, {}, nameOf, nameOf);
}

enum class Kinship { SameRun, StartingWeights };

/// For a run of format 1, or one that has lost its record. The splits are dealt again if the data is unchanged.
/// Otherwise any sample of its training source may have been trained on.
Lineage reconstructed(const RunFolder& run, const Experiment& heir, Kinship kinship, const Progress& progress)
{
    const Experiment stored = run.experiment();
    std::vector<Experiment> places = placesOfData(stored, heir);
    for (const Experiment& place : places) {
        const std::optional<Dataset> dataset = tryToOpen(place, progress);
        if (dataset && dataset->fingerprint() == run.record().dataFingerprint)
            return {.record = dataset->record()};
    }

    Lineage lineage;
    for (Experiment& place : places) {
        if (kinship == Kinship::StartingWeights && !haveOneName(place.data.train, stored.data.train))
            continue;
        if (place.data.folds || place.data.validationShare)
            place.data.validationShare = 0;
        place.data.folds.reset();
        place.data.test = {};
        if (const std::optional<Dataset> dataset = tryToOpen(place, progress))
            addKeys(lineage.record.inherited, dataset->record().of(Split::Train).keys);
    }
    lineage.warning = fmt::format(
        "{} has no record of its splits, and {}", run.path().filename().string(),
        lineage.record.inherited.empty()
            ? "its data is not to be found, so it is not known whether it has trained on the samples that are scored."
            : "its data has changed, so every sample of its training source counts as trained on.");
    return lineage;
}

/// None if it is absent or damaged.
std::optional<SplitRecord> readSplitRecord(const RunFolder& run)
{
    const fs::path file = run.path() / RunFolder::samplesFile;
    std::error_code error;
    return fs::exists(file, error) || error ? parseSplitRecord(readFile(file)) : std::nullopt;
}

Lineage storedLineage(const RunFolder& run, const Experiment& heir, Kinship kinship, const Progress& progress)
{
    std::optional<SplitRecord> record = readSplitRecord(run);
    return record ? Lineage{.record = std::move(*record)} : reconstructed(run, heir, kinship, progress);
}

/// A run of no steps hands on only what it inherited.
void handDown(Lineage& lineage, const RunFolder& run)
{
    const bool hasTrained = run.record().plannedSteps > 0 || run.record().steps > 0;
    lineage.record = hasTrained ? lineage.record.handedDown() : SplitRecord{.inherited = lineage.record.inherited};
}

/// The same whatever file holds the weights.
std::string digestOf(const Tensors& weights)
{
    std::uint64_t digest = 0;
    for (const auto& [name, tensor] : weights) {
        const std::size_t count = std::min<std::size_t>(tensor.values.size(), 4096);
        digest += stableHash({reinterpret_cast<const char*>(tensor.values.data()), count * sizeof(float)});
    }
    return std::to_string(digest);
}

Lineage lineageOfWeights(const Experiment& experiment, const Progress& progress)
{
    if (!experiment.training.settings.has("init"))
        return {};
    const fs::path source = experiment.resolve(experiment.training.settings.text("init"));
    std::optional<RunFolder> run = runOfWeights(source);
    if (std::error_code absent; !run && fs::is_regular_file(source, absent)) {
        const auto remembered = recallCached(lineageCache, digestOf(loadStartingWeights(source)));
        if (!remembered)
            return {};
        if (std::optional<SplitRecord> record = parseSplitRecord(*remembered))
            return {.record = std::move(*record)};
        run = runOfWeights(*remembered);
    }
    if (!run)
        return {};
    Lineage lineage = storedLineage(*run, experiment, Kinship::StartingWeights, progress);
    handDown(lineage, *run);
    return lineage;
}

Lineage lineageOf(const RunRequest& request, const Progress& progress)
{
    if (!request.origin)
        return lineageOfWeights(request.experiment, progress);
    const RunFolder run(request.origin->run);
    Lineage lineage = storedLineage(run, request.experiment, Kinship::SameRun, progress);
    if (request.origin->way == Origin::Way::Fork || !dealAlike(request.experiment.data, run.experiment().data))
        handDown(lineage, run);
    return lineage;
}

std::optional<Split> splitToOpenAlone(const Data& data, Split asked, const SplitRecord& record)
{
    if (data.folds || asked == Split::Train)
        return std::nullopt;
    if (asked == Split::Test && data.test.isGiven())
        return Split::Test;
    const bool scoresValidation =
        asked == Split::Validation || (record.hasSplits() && record.of(Split::Test).size == 0);
    return scoresValidation && data.validation.isGiven() ? std::optional(Split::Validation) : std::nullopt;
}

} // namespace

Dataset openTrainingData(const RunRequest& request, const Plan& plan, const Progress& progress)
{
    const Experiment experiment = request.origin ? request.experiment : withStartingScale(request.experiment);
    return {experiment, plan, progress, lineageOf(request, progress)};
}

Dataset openScoringData(const TrainedModel& model, std::optional<Split> asked, const Progress& progress)
{
    const RunFolder run(model.run);
    Lineage lineage = storedLineage(run, model.experiment, Kinship::SameRun, progress);
    lineage.trains = false;
    if (asked)
        lineage.only = splitToOpenAlone(model.experiment.data, *asked, lineage.record);
    if (run.record().plannedSteps == 0 || !dealAlike(model.experiment.data, run.experiment().data))
        handDown(lineage, run);
    return {model.experiment, model.plan, progress, lineage};
}

void rememberLineage(const RunFolder& run, const Tensors& exported)
{
    // Without a record, the run's path is kept, and its splits are worked out if they are ever needed.
    const std::optional<SplitRecord> record = readSplitRecord(run);
    Lineage lineage{.record = record.value_or(SplitRecord())};
    handDown(lineage, run);
    keepCached(lineageCache, digestOf(exported), record ? formatSplitRecord(lineage.record) : run.path().string());
}

} // namespace strata

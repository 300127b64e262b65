#include "data/Opening.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/corpus/Correcting.h"
#include "data/corpus/Encoding.h"
#include "data/corpus/Labelling.h"
#include "data/corpus/Measuring.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"
#include "data/sources/Options.h"
#include "data/sources/Readers.h"
#include "data/sources/Sources.h"
#include "data/splits/Division.h"
#include "data/splits/Format1Splits.h"
#include "data/splits/Watched.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::data {
namespace {

/// Gives each part its split. Beside `role`, the source may supply the splits in `request.splits`.
void addSource(Corpus& corpus, const Source& source, Split role, Request request)
{
    request.options = source.options;
    if (role != Split::Train)
        request.follow(corpus.resolved.train.options, corpus.parts);
    const Split taken = source.options.has("split") ? *splitNamed(source.options.text("split")) : role;
    if (taken != role)
        request.splits.clear();
    request.splits.insert(request.splits.begin(), taken);

    std::vector<Part> parts =
        source.isSynthetic() ? std::vector{generate(role, request)} : openPaths(source.paths, request);
    if (source.isSynthetic())
        requireOptionsApply(request, parts);
    for (Part& part : parts)
        part.split = part.split.value_or(taken) == taken ? role : part.split;
    if (std::ranges::find(parts, role, &Part::split) == parts.end()) {
        throw InputError(R"(data.{}: {} has splits of its own, but none is "{}". Choose one with "split".)",
                         splitName(role), source.paths.front(), splitName(taken));
    }
    std::ranges::move(parts, std::back_inserter(corpus.parts));
}

void addSources(Corpus& corpus, Request request)
{
    Data& data = corpus.resolved;
    if (data.folds && (data.validation.isGiven() || data.test.isGiven()))
        request.remarks.add(Severity::Warning,
                            "Folds validate and test, so data.validation and data.test are not read.");

    request.splits.clear();
    if (!data.folds && !data.validation.isGiven() && !data.validationShare)
        request.splits.push_back(Split::Validation);
    if (!data.folds && !data.test.isGiven())
        request.splits.push_back(Split::Test);
    addSource(corpus, data.train, Split::Train, request);
    resolveOptions(data.train.options, corpus.parts, data);
    if (const auto* files = dynamic_cast<const FileStore*>(corpus.parts.front().store.get());
        files && files->channelFiles() > 1)
        data.settings.set("channel_files", std::int64_t{files->channelFiles()});
    if (data.folds)
        return;

    request.splits.clear();
    if (data.validation.isGiven())
        addSource(corpus, data.validation, Split::Validation, request);
    if (data.test.isGiven())
        addSource(corpus, data.test, Split::Test, request);
    if (std::ranges::find(corpus.parts, Split::Validation, &Part::split) != corpus.parts.end())
        data.validationShare.reset();
    else if (!data.validationShare)
        data.validationShare = defaultValidationShare;
}

/// Finds one usable sample in each split, so that a shape that cannot fit is known before a run starts.
void probe(const Corpus& corpus, const Subset& subset, const Remarks& remarks, const Progress& progress)
{
    std::string firstFault;
    constexpr std::int64_t mostTries = 1000;
    for (std::int64_t at = 0; at < subset.size(); at += ceilDivide(subset.size(), mostTries)) {
        report(progress, "Reading samples", at, subset.size());
        try {
            corpus.load(subset.rows[at]);
            return;
        } catch (const InputError& error) {
            firstFault = firstFault.empty() ? error.what() : firstFault;
        }
    }
    // Where the labels do not suit the model, that is the cause.
    if (const std::vector<Finding> findings = remarks.findings();
        corpus.labelKind == LabelKind::Masks && !findings.empty() && findings.front().severity == Severity::Error)
        throw InputError("{}", findings.front().message);
    throw InputError("No sample of the {} split can be used. {}", subset.name,
                     fmt::join(subset.empty() ? remarks.leftOut() : std::vector{printable(firstFault)}, "\n"));
}

void remarkOnClasses(const Corpus& corpus, Remarks& remarks)
{
    const std::vector<std::string>& classes = corpus.resolved.classes;
    for (const Subset& subset : corpus.splits) {
        const std::vector<std::int64_t> counts =
            subset.empty() ? std::vector<std::int64_t>{} : corpus.classCounts(subset);
        for (std::size_t at = 0; at < counts.size(); ++at) {
            if (counts[at] == 0)
                remarks.list(Severity::Warning, fmt::format("Classes are missing from the {} split", subset.name),
                             inQuotes(classes[at]));
        }
    }

    constexpr int heavyRatio = 10;
    const std::vector<std::int64_t> counts = corpus.classCounts(corpus.split(Split::Train));
    const auto most = std::ranges::max_element(counts);
    const auto least =
        std::ranges::min_element(counts, {}, [](std::int64_t count) { return count > 0 ? count : INT64_MAX; });
    if (!counts.empty() && *most > 0 && *most >= heavyRatio * *least && !corpus.resolved.settings.flag("balance")) {
        remarks.add(Severity::Warning,
                    fmt::format(R"(The classes are heavily imbalanced: {} has {} to train on, and {} has {}. Consider )"
                                R"("balance": true, or class weights.)",
                                inQuotes(classes[most - counts.begin()]), counted(*most, "sample"),
                                inQuotes(classes[least - counts.begin()]), formatCount(*least)));
    }
}

void requireFitToSuit(const Data& data, const Task& task)
{
    if (data.takesPatches() && !task.type->takes(LabelKind::Masks))
        throw InputError("data.fit: patches need masks, as a piece of a sample need not show its label.");
    if (task.type->takes(LabelKind::Masks) && isForLines(fitNamed(data.settings.text("fit"))))
        throw InputError("data.fit: pad and mirror are for text lines. For masks, choose letterbox or patches.");
}

} // namespace

std::shared_ptr<Corpus> openCorpus(const Experiment& experiment, const Task& task, const Lineage& lineage,
                                   Remarks& remarks, const Progress& progress)
{
    const Data& data = experiment.data;
    if (const std::vector<DataProblem> problems = dataProblems(data); !problems.empty())
        throw InputError("data.{}: {}", problems.front().setting, problems.front().message);
    if (!data.train.isGiven())
        throw InputError("The experiment has no data. Give data.train: a folder, a manifest or a file of arrays.");
    if (task.input.empty() || task.input.size() > 4 || task.output.empty())
        throw InputError("The model's input and output must be known before its data can be read.");
    requireFitToSuit(data, task);

    auto corpus = std::make_shared<Corpus>(data, task);
    const Request request{.data = data,
                          .options = data.train.options,
                          .folder = experiment.folder,
                          .task = task,
                          .splits = {},
                          .remarks = remarks,
                          .progress = progress};
    if (lineage.only)
        addSource(*corpus, lineage.only == Split::Test ? data.test : data.validation, *lineage.only, request);
    else
        addSources(*corpus, request);
    if (!lineage.only)
        addCorrectedFiles(*corpus, request);
    gatherRows(*corpus, remarks);
    Division division(*corpus, lineage, remarks, progress);
    division.admitAddedRows();
    leaveOutRows(*corpus, remarks, "Files that do not exist (paths are relative to the manifest's folder)",
                 [&](std::uint32_t row) {
                     return corpus->storeOf(row).isMissing(corpus->rows[row].position) ? std::optional<std::string>("")
                                                                                       : std::nullopt;
                 });
    applyCorrections(*corpus, experiment.resolve("."), !lineage.only, remarks);
    resolveLabels(*corpus, remarks, progress);
    if (data.hasFormat1Conventions)
        corpus->fingerprint = format1Fingerprint(*corpus);
    division.conclude();
    if (!data.hasFormat1Conventions)
        corpus->fingerprint = corpus->record.fingerprint();
    if (!lineage.only)
        pickWatchedRows(*corpus, remarks);
    encodeTables(*corpus, progress);
    for (Part& part : corpus->parts) {
        part.table.reset();
        part.positions = {};
    }

    for (const Subset& subset : corpus->splits) {
        if (!subset.empty() || subset.name == splitName(lineage.only.value_or(Split::Train)))
            probe(*corpus, subset, remarks, progress);
    }
    measureTrainingSplit(*corpus, experiment.model, remarks, progress);
    if (data.settings.flag("balance") && corpus->labelKind != LabelKind::Classes)
        remarks.add(Severity::Warning, "data.balance does nothing, as the labels are not classes.");
    if (data.ignoredValue() && corpus->labelKind != LabelKind::Masks)
        remarks.add(Severity::Warning, "data.ignore does nothing, as the labels are not masks.");
    remarkOnClasses(*corpus, remarks);
    return corpus;
}

} // namespace strata::data

#include "runs/start/Preparation.h"

#include "compute/Devices.h"
#include "core/Error.h"
#include "core/Text.h"
#include "experiment/Doubts.h"
#include "runs/start/Lineage.h"
#include "runs/start/StartingScale.h"
#include "runs/store/RunFolder.h"
#include "runs/store/Weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <span>

namespace strata {
namespace {

using Level = RunMessage::Level;

/// Comes first, so that a slip in the settings is not told only after the data has been opened.
Plan soundPlan(const Experiment& experiment)
{
    Plan plan = analyse(experiment.model);
    requireSound(experiment.training, plan);
    return plan;
}

Experiment asItRuns(Experiment experiment, const Dataset& dataset)
{
    experiment.data = dataset.resolved();
    return withAbsolutePaths(std::move(experiment));
}

BackendOptions optionsFor(const RunRequest& request)
{
    const std::string& wish = request.experiment.training.settings.text("precision");
    BackendOptions options{.threads = request.threads};
    if (wish != "fp32")
        options.precision = wish == "mixed" ? Precision::Mixed : Precision::Tf32;
    if (request.origin && request.origin->way == Origin::Way::Resume)
        options.kernels = RunFolder(request.origin->run).record().kernels;
    return options;
}

std::vector<RunMessage> describe(const WeightMatch& match, const std::string& source)
{
    std::vector<RunMessage> messages;
    const auto note = [&](const std::vector<std::string>& names, std::string_view fate) {
        if (!names.empty())
            messages.push_back(
                {.text = fmt::format("{} {}: {}.", counted(names.size(), "tensor"), fate, listOfNames(names))});
    };
    if (match.loaded.empty())
        messages.push_back({.level = Level::Warning,
                            .text = fmt::format("Nothing was loaded from {}: tensors go by name and shape.", source)});
    note(match.loaded, "loaded from " + source);
    note(match.fresh, "left fresh");
    std::vector<std::string> unused = match.unused;
    std::erase_if(unused, [&](const std::string& name) { return std::ranges::count(match.fresh, name) > 0; });
    note(unused, "unused");
    for (const WeightMatch::Misfit& misfit : match.misfits) {
        messages.push_back(
            {.level = Level::Warning,
             .text = fmt::format("{} is {} in the starting weights but {} here, so its layer is left fresh.",
                                 misfit.name, formatShape(misfit.stored), formatShape(misfit.needed))});
    }
    return messages;
}

} // namespace

std::string listOfNames(const std::vector<std::string>& names)
{
    constexpr std::size_t mostListed = 4;
    if (names.size() <= mostListed)
        return fmt::format("{}", fmt::join(names, ", "));
    return fmt::format("{} and {} more", fmt::join(std::span(names).first(mostListed), ", "),
                       formatCount(names.size() - mostListed));
}

Preparation::Preparation(const RunRequest& request, const Progress& progress)
    : m_plan(soundPlan(request.experiment)),
      m_layout(request.device, optionsFor(request)),
      m_backend(openBackend(m_layout.devices.front(), m_layout.options)),
      m_dataset(openTrainingData(request, m_plan, progress)),
      m_experiment(asItRuns(request.experiment, m_dataset)),
      m_length(runLength(m_experiment.training, m_dataset.epochSize())),
      m_trainer(*m_backend, m_plan, m_experiment.training, m_length, m_layout.replicas)
{
    if (m_dataset.isSynthetic())
        m_start.messages.push_back({.text = syntheticDataNote});
    for (const std::string& warning : m_dataset.warnings())
        m_start.messages.push_back({.level = Level::Warning, .text = warning});
    for (const std::string& note : m_dataset.notes())
        m_start.messages.push_back({.text = note});
    for (const Split split : allSplits) {
        if (const Subset& subset = m_dataset.split(split); subset.alsoTrainedOn > 0)
            m_start.messages.push_back({.level = Level::Warning, .text = describeOverlap(subset)});
    }
    const Settings& settings = m_experiment.training.settings;
    if (settings.text("precision") != "fp32" && m_backend->precision() == Precision::Fp32)
        m_start.messages.push_back(
            {.text = fmt::format("training.precision is {}, but on this device Strata computes in fp32.",
                                 settings.text("precision"))});
    if (settings.has("patience") && m_dataset.split(Split::Validation).empty())
        m_start.messages.push_back(
            {.level = Level::Warning, .text = "training.patience has no effect, since there is no validation split."});
    for (const TrainingDoubt& doubt : trainingDoubts(m_experiment.training, m_plan, m_length)) {
        if (doubt.isCertain)
            m_start.messages.push_back(
                {.level = Level::Warning, .text = fmt::format("training.{}: {}", doubt.setting, doubt.message)});
    }
    if (!request.origin)
        applyStartingWeights();

    m_start.record = {.name = m_experiment.name,
                      .started = std::time(nullptr),
                      .version = STRATA_VERSION,
                      .device = request.device,
                      .deviceDescription =
                          m_backend->description() +
                          (m_layout.replicas > 1 ? fmt::format(", the first of {} replicas", m_layout.replicas) : ""),
                      .threads = m_layout.options.threads,
                      .replicas = m_layout.replicas,
                      .kernels = m_backend->kernels(),
                      .dataFingerprint = m_dataset.fingerprint(),
                      .syntheticData = m_dataset.isSynthetic(),
                      .trainingSamples = m_dataset.epochSize(),
                      .parameters = m_plan.totals.parameters(),
                      .trainable = m_plan.totals.trainable,
                      .stepsPerEpoch = m_length.stepsPerEpoch,
                      .plannedSteps = m_length.steps};
    m_start.splits = m_dataset.record();
    if (request.origin)
        m_start = restoreStart(*request.origin, *this);
}

void Preparation::applyStartingWeights()
{
    if (!m_experiment.training.settings.has("init"))
        return;
    const std::string& source = m_experiment.training.settings.text("init");
    const Tensors stored = loadScaledStartingWeights(m_experiment, m_plan);
    const WeightMatch match = m_trainer.startFrom(stored);
    for (const std::string& name : match.loaded) {
        if (!isFinite(stored.at(name).values))
            throw InputError("{}: {} holds values that are NaN or infinite.", source, name);
    }
    std::ranges::move(describe(match, source), std::back_inserter(m_start.messages));
}

} // namespace strata

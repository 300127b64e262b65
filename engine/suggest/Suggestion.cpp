#include "suggest/Suggestion.h"

#include "compute/Devices.h"
#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "runs/start/FrozenFront.h"
#include "suggest/Budget.h"

#include <algorithm>

namespace strata {
namespace {

using Start = SuggestionRequest::Start;

/// A machine is seldom as fast for minutes as for a second.
constexpr double plannedShare = 0.9;

struct Choice {
    Candidate candidate;
    Pace pace;
    Length length;
};

/// Measures candidates on one device, and fits them into one budget.
class Planner {
public:
    Planner(const SuggestionRequest& request, const DataFacts& facts, const Progress& progress)
        : m_facts(facts),
          m_progress(progress),
          m_seconds(60 * request.minutes * plannedShare),
          // Products as small as a table's gain nothing from 16 bits.
          m_backend(openBackend(
              request.device.substr(0, request.device.find(',')),
              {.threads = request.threads, .precision = facts.axes() > 1 ? Precision::Mixed : Precision::Fp32})),
          m_loadsMeanwhile(!request.device.starts_with("cpu"))
    {
    }

    /// The best that gets what it needs, or else the cheapest.
    Choice choose(const Candidates& candidates) const
    {
        const double glance = std::min(m_seconds / 400, 0.3);
        Choice best = measured(candidates.front(), glance);
        for (auto next = candidates.begin() + 1; next != candidates.end() && suffices(best.length, best.candidate);
             ++next) {
            if (!mayFit(*next, best))
                break;
            try {
                Choice tried = measured(*next, glance);
                if (!suffices(tried.length, tried.candidate))
                    break;
                best = std::move(tried);
            } catch (const InputError&) {
                break; // The device has no room for it.
            }
        }
        return best;
    }

    /// Measures it for longer, and with its data, which also proves that the two go together.
    Choice confirm(const Choice& chosen) const
    {
        const double seconds = std::min(chosen.length.seconds / 60, 3.0);
        Choice choice = measured(chosen.candidate, seconds);
        Experiment experiment = choice.candidate.experiment;
        experiment.data.settings.set("views", {});
        const Dataset dataset(experiment, analyse(experiment.model), m_progress);
        Pace& pace = choice.pace;
        pace = withLoading(pace, dataset, experiment.training, seconds / 4, m_progress);
        if (m_loadsMeanwhile) {
            for (double* loading : {&pace.firstLoading, &pace.loading})
                *loading = std::max(*loading - (pace.front > 0 ? pace.front : pace.training), 0.0);
        }
        choice.length = lengthWithin(m_seconds, choice.candidate, m_facts, pace);
        return choice;
    }

private:
    /// Spares the measuring of what is hopeless, even at twice the speed for each product that it trains with.
    bool mayFit(const Candidate& next, const Choice& last) const
    {
        const Plan plan = analyse(next.experiment.model);
        const auto macs =
            static_cast<double>(std::max<std::int64_t>(analyse(last.candidate.experiment.model).totals.macs, 1));
        const double forward = (last.pace.front + last.pace.scoring) * static_cast<double>(plan.totals.macs) / macs;
        const double passes = plan.totals.frozen > 0 ? next.neededViews : 3 * next.neededEpochs;
        return forward * passes * static_cast<double>(m_facts.trained) / 2 < m_seconds || macs < 1e6;
    }

    Choice measured(Candidate candidate, double seconds) const
    {
        Experiment& experiment = candidate.experiment;
        if (m_backend->precision() == Precision::Mixed)
            experiment.training.settings.set("precision", "mixed");
        // Fewer views are better than a front that runs in every epoch.
        std::optional<FrontAndRest> cached;
        for (int views = candidate.enoughViews; !cached && views >= candidate.neededViews; --views) {
            experiment.data.settings.set("views", views);
            cached = cachedFrontOf(experiment, m_facts.trained, m_facts.validated);
            candidate.enoughViews = views;
        }
        if (!cached) {
            experiment.data.settings.set("views", {});
            candidate.neededViews = 1;
        }
        const Pace pace = paceOfModel(*m_backend, experiment, cached, seconds, m_progress);
        constexpr double sparedForLoading = 0.9;
        const Length length = lengthWithin(m_seconds * sparedForLoading, candidate, m_facts, pace);
        return {std::move(candidate), pace, length};
    }

    const DataFacts& m_facts;
    const Progress& m_progress;
    double m_seconds;
    std::unique_ptr<Backend> m_backend;
    bool m_loadsMeanwhile;
};

bool suitsPretrained(const DataFacts& facts)
{
    const int channels = facts.task.input.back();
    return facts.axes() == 2 && (channels == 1 || channels == 3) && facts.survey.labels != LabelKind::Texts;
}

/// Many small pictures teach a small network as much in the same time, and grey ones are the least like photos.
bool isBetterFromScratch(const DataFacts& facts, const std::optional<Choice>& pretrained)
{
    constexpr std::int64_t manyPictures = 5000;
    const Shape& shape = facts.survey.shape;
    const int side = std::max(shape[0], shape[1]);
    if (facts.survey.labels == LabelKind::Masks) // Micrographs and scans need their own resolution more than anything.
        return shape.back() == 1 || side <= 64;
    constexpr int tinySide = 16;
    const bool areMany = facts.trained >= manyPictures;
    return side < tinySide ||
           (side <= 64 && areMany && (shape.back() == 1 || (pretrained && pretrained->length.epochs < 1)));
}

/// Returns none where the model should start from scratch. If that is for want of the weights, it says so.
std::optional<Choice> choosePretrained(const SuggestionRequest& request, const DataFacts& facts, const Planner& planner,
                                       Suggestion& suggestion, const Progress& progress)
{
    const bool isAsked = request.start == Start::Pretrained;
    if (isAsked && !suitsPretrained(facts))
        throw InputError("{} is for grey or colour pictures, each with a class, numbers or a mask. Start from scratch.",
                         request.pretrained->experiment.name);
    if (!isAsked && (request.start != Start::Automatic || !suitsPretrained(facts) || isBetterFromScratch(facts, {})))
        return std::nullopt;

    const PretrainedModel* model = request.pretrained;
    const bool hasMasks = facts.survey.labels == LabelKind::Masks;
    try {
        std::tie(model, suggestion.download) =
            isAsked ? std::pair(model, downloadOf(*model, progress))
                    : bestAvailable(hasMasks ? encodersForMasks() : modelsForPictures(), progress);
    } catch (const std::runtime_error& error) {
        if (isAsked)
            throw;
        suggestion.reasons.push_back(
            fmt::format("A pretrained model would do better, but none can be had. {}", error.what()));
        return std::nullopt;
    }
    Choice choice =
        planner.choose(hasMasks ? candidatesForMasks(facts, *model) : candidatesOnPretrained(facts, *model));
    if (!isAsked && isBetterFromScratch(facts, choice))
        return std::nullopt;
    suggestion.pretrained = model;
    return choice;
}

std::string describeLength(const Experiment& experiment, const Choice& choice)
{
    const Training& training = experiment.training;
    const bool isWhole = training.settings.has("epochs");
    const std::string length = isWhole ? counted(training.settings.integer("epochs"), "epoch")
                                       : counted(training.settings.integer("steps"), "step");
    const char* verdict =
        choice.length.epochs >= choice.candidate.enoughEpochs ? " By then it should have converged." : "";
    return fmt::format("{} in batches of {}, with AdamW from a rate of {}, will take about {} as measured here.{}",
                       length, training.batchSize(), training.learningRate.number("initial"),
                       formatDuration(std::max(choice.length.seconds, 1.0)),
                       suffices(choice.length, choice.candidate) ? verdict : " More time would give a better model.");
}

std::string nameOfData(const Experiment& experiment)
{
    const std::vector<std::string>& paths = experiment.data.train.paths;
    if (paths.empty())
        return "synthetic";
    const std::filesystem::path path = (experiment.resolve(paths.front()) / "").lexically_normal().parent_path();
    return data::printable(nameOfDataAt(path));
}

} // namespace

Suggestion suggest(const SuggestionRequest& request, const Progress& progress)
{
    const DataFacts facts = factsOf(request.experiment, progress);
    const Planner planner(request, facts, progress);
    Suggestion suggestion{.reasons = {facts.describe()}};
    std::optional<Choice> chosen = choosePretrained(request, facts, planner, suggestion, progress);
    if (!chosen) {
        suggestion.download = {};
        chosen = planner.choose(request.start == Start::OwnModel ? candidatesForOwnModel(facts, request.experiment)
                                                                 : candidatesFor(facts));
    }
    const Choice choice = planner.confirm(*chosen);

    Experiment& experiment = suggestion.experiment;
    experiment = withLength(choice.candidate, facts, choice.length);
    if (request.start != Start::OwnModel)
        experiment.name = nameOfData(experiment);
    if (const PretrainedModel* model = suggestion.pretrained)
        experiment.description = fmt::format("Starts from {}. Its licence is {}.", model->source, model->licence);
    std::ranges::copy(choice.candidate.reasons, std::back_inserter(suggestion.reasons));
    if (!experiment.data.augment.empty())
        suggestion.reasons.push_back(choice.candidate.augmenting);
    std::erase(suggestion.reasons, "");
    suggestion.reasons.push_back(describeLength(experiment, choice));
    suggestion.seconds = choice.length.seconds;
    return suggestion;
}

} // namespace strata

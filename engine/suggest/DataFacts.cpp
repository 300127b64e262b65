#include "suggest/DataFacts.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/Original.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata {
namespace {

/// A fifth of a few hundred is the least that gives a score worth reading. Of very many, a few thousand are plenty.
double validationShareFor(const Survey& survey)
{
    constexpr double plenty = 4000;
    const auto samples = static_cast<double>(survey.samples);
    if (survey.labels != LabelKind::Masks && (samples <= 2000 || survey.format == "series"))
        return 0.2;
    return std::clamp(std::round(plenty / samples * 100) / 100, 0.01, defaultValidationShare);
}

/// Another model or loss could lead the reader to other guesses.
Source spelledOut(Source source, const Survey& survey)
{
    if (survey.table.empty())
        return source;
    for (const char* key : {"label_column", "target_columns", "time_column", "series_column", "window", "horizon"})
        source.options.set(key, survey.options.value(key));
    if (survey.labels == LabelKind::Numbers && source.options.has("label_column")) {
        source.options.set("target_columns", std::vector{source.options.text("label_column")});
        source.options.set("label_column", {});
    }
    return source;
}

int outputsFor(const Survey& survey, const Data& resolved)
{
    if (survey.labels == LabelKind::Texts)
        return 1 + static_cast<int>(data::codePoints(resolved.alphabet).size());
    if (survey.labels == LabelKind::Classes && !survey.task.type->traits.predictsFlags)
        return static_cast<int>(resolved.classes.size());
    return std::max(survey.task.output.back(), static_cast<int>(resolved.classes.size()));
}

/// From the half percent at the bottom to that at the top, over a few samples, where the commonest class is background.
std::optional<std::array<double, 2>> foregroundRange(const Dataset& dataset, const Progress& progress)
{
    constexpr std::int64_t fewSamples = 6;
    constexpr std::size_t stride = 7;
    const Subset& train = dataset.split(Split::Train);
    std::map<PixelClass, std::vector<float>> values;
    for (std::int64_t at = 0; at < train.size(); at += ceilDivide(train.size(), fewSamples)) {
        report(progress, "Reading samples", at, train.size());
        try {
            const Original original = dataset.readOriginal(train.rows[at]);
            for (std::size_t cell = 0; cell < original.mask.size(); cell += stride)
                values[original.mask[cell]].push_back(original.grid.values[cell * original.grid.extent.channels]);
        } catch (const InputError&) {
            continue; // The loader tells of it.
        }
    }
    values.erase(ignoredPixel);
    if (values.size() < 2)
        return std::nullopt;
    values.erase(std::ranges::max_element(values, {}, [](const auto& entry) { return entry.second.size(); }));
    std::array<double, 2> range{HUGE_VAL, -HUGE_VAL};
    for (auto& [label, own] : values) {
        std::erase_if(own, [](float value) { return std::isnan(value); });
        std::ranges::sort(own);
        if (const std::size_t tail = own.size() / 200; !own.empty())
            range = {std::min<double>(range[0], own[tail]), std::max<double>(range[1], own[own.size() - 1 - tail])};
    }
    return range[0] <= range[1] ? std::optional(range) : std::nullopt;
}

std::string nounFor(const Survey& survey)
{
    if (survey.labels == LabelKind::Texts)
        return "line";
    if (survey.format == "series")
        return "window";
    constexpr std::array nouns{"row", "sequence", "picture", "volume"};
    return nouns.at(survey.task.input.size() - 1);
}

std::string aimOf(const DataFacts& facts)
{
    const Settings& options = facts.experiment.data.train.options;
    const int outputs = facts.task.output.back();
    const std::string targets = data::someOf(options.texts("target_columns"));
    if (facts.survey.format == "series") {
        return fmt::format("forecast {} for {} from the {} before, in the order of {}", targets,
                           counted(options.integer("horizon"), "step"), options.integer("window"),
                           data::inQuotes(options.text("time_column")));
    }
    if (facts.survey.labels == LabelKind::Texts)
        return fmt::format("read their text, which has {}", counted(outputs - 1, "different character"));
    if (facts.survey.labels == LabelKind::Masks)
        return fmt::format("give every pixel one of {}{}", counted(outputs, "class", "classes"),
                           facts.survey.ignored
                               ? fmt::format(", where {} counts as unlabelled", formatMaskValue(*facts.survey.ignored))
                               : "");
    if (facts.predictsQuantities())
        return "predict " + (targets.empty() ? counted(outputs, "number") : targets);
    if (facts.task.type->traits.predictsFlags)
        return fmt::format("say yes or no to each of {}", counted(outputs, "label"));
    return fmt::format("tell {} apart{}", counted(outputs, "class", "classes"),
                       options.has("label_column") ? ", as in " + data::inQuotes(options.text("label_column")) : "");
}

} // namespace

std::string DataFacts::describe() const
{
    return fmt::format("{} will train and {} validate. The model is to {}.", counted(trained, nounFor(survey)),
                       formatCount(validated), aimOf(*this));
}

DataFacts factsOf(const Experiment& experiment, const Progress& progress)
{
    if (!experiment.data.train.isGiven())
        throw InputError("There is no data to suggest an experiment for.");
    DataFacts facts{.survey = surveyAnyData(experiment.data, experiment.folder, progress),
                    .experiment = {.data = experiment.data, .folder = experiment.folder}};
    const Survey& survey = facts.survey;
    Data& data = facts.experiment.data;
    data.train = spelledOut(data.train, survey);
    const bool validates = data.validation.isGiven() || data.validationShare || data.folds ||
                           std::ranges::count(survey.splits, Split::Validation) > 0;
    if (!validates && validationShareFor(survey) != defaultValidationShare)
        data.validationShare = validationShareFor(survey);
    // They belong to a model, and the recipes choose them anew.
    data.augment.clear();
    data.scale = Data().scale;
    data.settings.set("views", {}).set("patches", {}).set("fit", survey.fit);
    facts.experiment.training.settings.set("loss", survey.task.type->traits.loss);

    if (survey.ignored)
        data.settings.set("ignore", std::int64_t{*survey.ignored});

    Experiment plain = facts.experiment;
    const bool outlinesScans = survey.labels == LabelKind::Masks && survey.areScans;
    if (outlinesScans)
        plain.data.settings.set("fit", "patches");
    plain.data.scale = Settings(*findSchema(scaleCatalogue(), "unit")); // It takes no pass over the samples.
    const Dataset dataset(plain, roomyTaskOf(survey), progress);
    facts.task = survey.task;
    facts.task.output.back() = outputsFor(survey, dataset.resolved());
    facts.trained = dataset.split(Split::Train).size();
    facts.validated = dataset.split(Split::Validation).size();
    if (outlinesScans) {
        facts.spacing = dataset.resolved().settings.numbers("spacing");
        facts.foreground = foregroundRange(dataset, progress);
    }
    facts.holdsBytes = dataset.resolved().settings.number("white") == 255;
    if (survey.task.type->takes(LabelKind::Classes) && facts.task.output.back() < 2) {
        throw InputError("All samples have the class {}, so there is nothing to tell apart. Give a folder for each "
                         "class, or name the column of labels.",
                         data::someOf(dataset.resolved().classes));
    }
    return facts;
}

} // namespace strata

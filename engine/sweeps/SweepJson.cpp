#include "sweeps/SweepJson.h"

#include "experiment/Migration.h"
#include "sweeps/Results.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace strata {
namespace {

constexpr Range fromZero{.low = 0};

std::string dump(const Json& json, int indent)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json writeVariant(const Variant& variant)
{
    Json json = Json::object();
    for (const auto& [key, value] : variant)
        json[key] = jsonOfValue(value);
    return json;
}

Json writeTrial(const Trial& trial)
{
    Json json{{"settings", writeVariant(trial.variant)}};
    if (trial.seed)
        json["seed"] = *trial.seed;
    if (trial.fold)
        json["fold"] = *trial.fold;
    json["state"] = stateName(trial.state);
    if (!trial.run.empty())
        json["run"] = trial.run;
    if (!trial.failure.empty())
        json["failure"] = trial.failure;
    if (trial.isOver())
        json.update({{"parameters", trial.parameters}, {"seconds", trial.seconds}, {"scores", trial.scores}});
    if (!trial.course.empty())
        json["course"] = trial.course;
    return json;
}

Json writeSweep(const Sweep& sweep)
{
    Json trials = Json::array();
    for (const Trial& trial : sweep.trials)
        trials.push_back(writeTrial(trial));
    return {{"title", sweep.title},
            {"folds", sweep.folds},
            {"stop_poor", sweep.stopsPoorTrials},
            {"trials", trials},
            {"experiment_folder", sweep.experiment.folder.string()},
            {"experiment", parseJson(formatExperiment(sweep.experiment), {})}};
}

/// The keys of an object, which may be absent.
std::vector<std::string> keysOf(const std::optional<JsonNode>& node)
{
    std::vector<std::string> keys;
    if (!node)
        return keys;
    if (!node->json().is_object())
        node->fail("must be an object.");
    for (const auto& item : node->json().items())
        keys.push_back(item.key());
    return keys;
}

TrialState readState(const JsonNode& node)
{
    std::vector<std::string> names;
    for (int state = 0; state <= static_cast<int>(TrialState::Failed); ++state)
        names.emplace_back(stateName(static_cast<TrialState>(state)));
    return static_cast<TrialState>(std::ranges::find(names, node.choice(names)) - names.begin());
}

Trial readTrial(const JsonNode& node)
{
    Trial trial{.state = readState(node.at("state"))};
    for (const std::string& key : keysOf(node.at("settings")))
        trial.variant.emplace_back(key, textOfValue(node.json()["settings"][key]));
    if (const auto seed = node.find("seed"))
        trial.seed = seed->integer(fromZero);
    if (const auto fold = node.find("fold"))
        trial.fold = static_cast<int>(fold->integer({.low = 0, .high = maxTrials}));
    if (const auto run = node.find("run"))
        trial.run = run->text();
    if (const auto failure = node.find("failure"))
        trial.failure = failure->text();
    if (trial.isOver()) {
        trial.parameters = node.at("parameters").integer(fromZero);
        trial.seconds = node.at("seconds").number(fromZero);
    }
    for (const std::string& metric : keysOf(node.find("scores")))
        trial.scores[metric] = node.at("scores").at(metric).number();
    if (const auto course = node.find("course")) {
        for (const JsonNode& value : course->items())
            trial.course.push_back(value.number());
    }
    return trial;
}

bool haveSameColumns(const Trial& one, const Trial& other)
{
    return one.variant.size() == other.variant.size() && one.seed.has_value() == other.seed.has_value() &&
           one.fold.has_value() == other.fold.has_value();
}

Sweep readSweep(const JsonNode& node, std::int64_t format, const std::string& source)
{
    Sweep sweep{.title = node.at("title").text(),
                .experiment = parseExperiment(node.at("experiment").json().dump(), source),
                .folds = static_cast<int>(node.at("folds").integer({.low = 0, .high = maxTrials})),
                .stopsPoorTrials = node.at("stop_poor").flag()};
    sweep.experiment.folder = node.at("experiment_folder").text();
    for (const JsonNode& trial : node.at("trials").items()) {
        sweep.trials.push_back(readTrial(trial));
        if (!haveSameColumns(sweep.trials.front(), sweep.trials.back()))
            trial.fail("must vary what the first trial varies.");
    }
    if (sweep.trials.empty())
        node.at("trials").fail("must hold a trial.");

    // Trials can only be compared if all are trained alike, so a sweep that has begun keeps the defaults that it had.
    if (format == 1 && sweep.trials.size() > 1 && sweep != sweep.afresh())
        sweep.experiment = withFormat1Defaults(sweep.experiment);
    return sweep;
}

} // namespace

std::string formatSweep(const Sweep& sweep)
{
    Json json{{"format", sweepFormat}};
    json.update(writeSweep(sweep));
    return dump(json, 2);
}

Sweep parseSweep(std::string_view text, const std::string& source)
{
    const Json json = parseJson(text, source);
    const JsonNode root(json, source);
    root.requireFormat(sweepFormat);
    return readSweep(root, root.at("format").integer(), source);
}

std::string formatQueue(const std::vector<Sweep>& sweeps)
{
    Json json{{"format", sweepFormat}, {"sweeps", Json::array()}};
    for (const Sweep& sweep : sweeps)
        json["sweeps"].push_back(writeSweep(sweep));
    return dump(json, 2);
}

std::vector<Sweep> parseQueue(std::string_view text, const std::string& source)
{
    const Json json = parseJson(text, source);
    const JsonNode root(json, source);
    root.requireFormat(sweepFormat);
    std::vector<Sweep> sweeps;
    for (const JsonNode& sweep : root.at("sweeps").items())
        sweeps.push_back(readSweep(sweep, root.at("format").integer(), source));
    return sweeps;
}

std::string formatResults(const Sweep& sweep)
{
    const SweepResults results = resultsOf(sweep);
    Json json{{"metric", results.metric.empty() ? Json() : Json(results.metric)},
              {"best", results.best ? Json(*results.best) : Json()}};
    for (const VariantResult& variant : results.variants) {
        Json scores = Json::object();
        for (const auto& [metric, score] : variant.scores) {
            scores[metric] = {{"mean", score.mean},
                              {"deviation", score.count > 1 ? Json(score.deviation) : Json()},
                              {"count", score.count}};
        }
        json["variants"].push_back(
            {{"settings", writeVariant(sweep.trials[variant.begin].variant)}, {"scores", scores}});
        for (std::size_t at = variant.begin; at < variant.end; ++at) {
            Json trial = writeTrial(sweep.trials[at]);
            trial.erase("course");
            trial["variant"] = json["variants"].size() - 1;
            json["trials"].push_back(trial);
        }
    }
    return dump(json, -1);
}

} // namespace strata

#include "runs/store/RunJson.h"

#include "core/Parsing.h"
#include "runs/store/Checkpoint.h"
#include "settings/Json.h"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace strata {
namespace {

constexpr std::array states{RunState::Running, RunState::Finished, RunState::Stopped, RunState::Diverged,
                            RunState::Failed};
const std::vector<std::string> levelNames{"note", "warning", "error"};
constexpr Range fromZero{.low = 0};

/// A file's name may be in any encoding, and must not keep a run from being recorded.
std::string dump(const Json& json, int indent = -1)
{
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

int indexOf(const JsonNode& node, const std::vector<std::string>& names)
{
    return static_cast<int>(std::ranges::find(names, node.choice(names)) - names.begin());
}

RunState readState(const JsonNode& node)
{
    std::vector<std::string> names(states.size());
    std::ranges::transform(states, names.begin(), stateName);
    return states.at(indexOf(node, names));
}

std::int64_t readTime(const JsonNode& node)
{
    std::tm time{};
    std::istringstream stream(node.text());
    stream.imbue(std::locale::classic());
    if (!(stream >> std::get_time(&time, "%Y-%m-%dT%H:%M:%SZ")))
        node.fail("must be a time such as 2026-01-31T09:30:00Z.");
    return timegm(&time);
}

/// JSON has no NaN or infinity, so those are texts, spelled as in metrics.csv.
Json writeMetric(double value)
{
    if (std::isfinite(value))
        return value;
    return std::isnan(value) ? "nan" : fmt::format("{}", value);
}

double readMetric(const JsonNode& node)
{
    constexpr std::array<double, 3> special{NAN, INFINITY, -INFINITY};
    return node.json().is_string() ? special.at(indexOf(node, {"nan", "inf", "-inf"})) : node.number();
}

Json writeMetrics(const std::map<std::string, double>& values)
{
    Json json = Json::object();
    for (const auto& [metric, value] : values)
        json[metric] = writeMetric(value);
    return json;
}

std::map<std::string, double> readMetrics(const JsonNode& node)
{
    std::map<std::string, double> values;
    for (const auto& item : node.json().items())
        values[item.key()] = readMetric(node.at(item.key()));
    return values;
}

Scores readScores(const JsonNode& node)
{
    return {.step = node.at("step").integer(fromZero), .values = readMetrics(node.at("metrics"))};
}

std::string optionalText(const JsonNode& node, const char* key)
{
    const auto found = node.find(key);
    return found ? found->text() : "";
}

std::vector<RateChange> readRateChanges(const JsonNode& node)
{
    std::vector<RateChange> changes;
    for (const JsonNode& item : node.items()) {
        const Range later{.low = changes.empty() ? 0.0 : static_cast<double>(changes.back().step + 1)};
        changes.push_back({.step = item.at("step").integer(later), .factor = item.at("factor").number(fromZero)});
    }
    return changes;
}

} // namespace

std::string formatRunRecord(const RunRecord& record)
{
    Json json{{"format", runFormat}, {"state", stateName(record.state)}};
    if (!record.failure.empty())
        json["failure"] = record.failure;
    json["name"] = record.name;
    json["started"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(static_cast<std::time_t>(record.started)));
    json["version"] = record.version;
    json["device"] = record.device;
    json["device_description"] = record.deviceDescription;
    json["threads"] = record.threads;
    if (record.replicas > 1)
        json["replicas"] = record.replicas;
    if (!record.kernels.empty())
        json["kernels"] = record.kernels;
    json["data_fingerprint"] = record.dataFingerprint;
    json["synthetic_data"] = record.syntheticData;
    json["training_samples"] = record.trainingSamples;
    json["parameters"] = record.parameters;
    json["trainable"] = record.trainable;
    json["steps_per_epoch"] = record.stepsPerEpoch;
    json["planned_steps"] = record.plannedSteps;
    json["steps"] = record.steps;
    json["seconds"] = record.seconds;
    for (const RateChange& change : record.rateChanges)
        json["rate_changes"].push_back({{"step", change.step}, {"factor", change.factor}});
    if (!record.formerBests.empty())
        json["former_bests"] = record.formerBests;
    if (!record.parent.empty())
        json["parent"] = {{"run", record.parent}, {"step", record.parentStep}};
    for (const auto& [key, scores] : {std::pair("best", &record.best), std::pair("last", &record.last)}) {
        if (!scores->values.empty())
            json[key] = {{"step", scores->step}, {"metrics", writeMetrics(scores->values)}};
    }
    if (!record.baseline.metrics.empty())
        json["baseline"] = {{"rule", record.baseline.rule}, {"metrics", writeMetrics(record.baseline.metrics)}};
    return dump(json, 2) + '\n';
}

RunRecord parseRunRecord(std::string_view text, const std::string& source)
{
    const Json json = parseJson(text, source);
    const JsonNode root(json, source);
    root.requireFormat(runFormat);

    RunRecord record{.format = static_cast<int>(root.at("format").integer())};
    record.state = readState(root.at("state"));
    record.failure = optionalText(root, "failure");
    record.name = root.at("name").text();
    record.started = readTime(root.at("started"));
    record.version = root.at("version").text();
    record.device = root.at("device").text();
    record.deviceDescription = root.at("device_description").text();
    record.threads = static_cast<int>(root.at("threads").integer(fromZero));
    if (const auto replicas = root.find("replicas"))
        record.replicas = static_cast<int>(replicas->integer({.low = 1}));
    record.kernels = optionalText(root, "kernels");
    record.dataFingerprint = root.at("data_fingerprint").text();
    record.syntheticData = root.at("synthetic_data").flag();
    record.trainingSamples = root.at("training_samples").integer(fromZero);
    record.parameters = root.at("parameters").integer(fromZero);
    record.trainable = root.at("trainable").integer(fromZero);
    record.stepsPerEpoch = root.at("steps_per_epoch").integer({.low = 1});
    record.plannedSteps = root.at("planned_steps").integer(fromZero);
    record.steps = root.at("steps").integer(fromZero);
    record.seconds = root.at("seconds").number(fromZero);
    if (const auto changes = root.find("rate_changes"))
        record.rateChanges = readRateChanges(*changes);
    if (const auto parent = root.find("parent")) {
        record.parent = parent->at("run").text();
        record.parentStep = parent->at("step").integer(fromZero);
    }
    if (const auto best = root.find("best"))
        record.best = readScores(*best);
    if (const auto steps = root.find("former_bests")) {
        for (const JsonNode& step : steps->items())
            record.formerBests.push_back(step.integer(fromZero));
    }
    if (const auto last = root.find("last"))
        record.last = readScores(*last);
    if (const auto baseline = root.find("baseline"))
        record.baseline = {baseline->at("rule").text(), readMetrics(baseline->at("metrics"))};
    return record;
}

std::string formatMessage(const RunMessage& message)
{
    const std::string& level = levelNames.at(static_cast<int>(message.level));
    Json json{{"step", message.step}, {"level", level}, {"text", message.text}};
    for (const auto& [key, text] : {std::pair("topic", &message.topic), std::pair("evidence", &message.evidence),
                                    std::pair("advice", &message.advice)}) {
        if (!text->empty())
            json[key] = *text;
    }
    return dump(json) + '\n';
}

RunMessage parseMessage(std::string_view line, const std::string& source)
{
    const Json json = parseJson(line, source);
    const JsonNode root(json, source);
    return {.level = static_cast<RunMessage::Level>(indexOf(root.at("level"), levelNames)),
            .step = root.at("step").integer(fromZero),
            .text = root.at("text").text(),
            .topic = optionalText(root, "topic"),
            .evidence = optionalText(root, "evidence"),
            .advice = optionalText(root, "advice")};
}

std::vector<RunMessage> parseMessages(std::string_view text, const std::string& source)
{
    std::vector<RunMessage> messages;
    for (text = wholeLines(text); !text.empty();)
        messages.push_back(parseMessage(takeUntil(text, '\n'), source));
    return messages;
}

std::string formatCheckpointNote(const RunPosition& position, const Scores& scores)
{
    Json json{{"format", runFormat},
              {"step", position.step},
              {"seconds", position.seconds},
              {"epochs_closed", position.epochsClosed},
              {"loss_sum", writeMetric(position.lossSum)},
              {"loss_samples", position.lossSamples},
              {"validations_waited", position.validationsWaited},
              {"metrics", writeMetrics(scores.values)}};
    if (position.closedLoss)
        json["closed_loss"] = writeMetric(*position.closedLoss);
    return dump(json);
}

std::pair<RunPosition, Scores> parseCheckpointNote(std::string_view text, const std::string& source)
{
    const Json json = parseJson(text, source);
    const JsonNode root(json, source);
    root.requireFormat(runFormat);
    RunPosition position{.step = root.at("step").integer(fromZero),
                         .seconds = root.at("seconds").number(fromZero),
                         .epochsClosed = root.at("epochs_closed").integer(fromZero),
                         .lossSum = readMetric(root.at("loss_sum")),
                         .lossSamples = root.at("loss_samples").integer(fromZero)};
    if (const auto loss = root.find("closed_loss"))
        position.closedLoss = readMetric(*loss);
    if (const auto waited = root.find("validations_waited"))
        position.validationsWaited = waited->integer(fromZero);
    return {position, readScores(root)};
}

} // namespace strata

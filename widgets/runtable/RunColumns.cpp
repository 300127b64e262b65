#include "runtable/RunColumns.h"

#include "common/Numbers.h"
#include "runtable/LoggedRuns.h"
#include "session/RunText.h"

#include <set>

namespace strata {
namespace {

RunColumn::Cell scoreCell(const Scores& scores, const std::string& metric)
{
    const std::optional<double> value = scores.find(metric);
    return {value ? RunText::value(MetricName(metric).measure, *value) : QString(), value};
}

RunColumn::Cell settingCell(const ComparedRun& run, const std::string& key)
{
    const auto* values = run.log ? &run.log->hyperparameters : run.settings ? &run.settings->values : nullptr;
    if (!values || !values->contains(key))
        return {};
    const QString text = QString::fromStdString(values->at(key));
    bool isNumber = false;
    const double number = text.toDouble(&isNumber);
    return {text, isNumber ? std::optional(number) : std::nullopt};
}

/// Logged runs are compared among themselves, as they share no setting with Strata's.
std::vector<std::string> differingSettings(const std::vector<ComparedRun>& runs)
{
    std::vector<const RunSettings*> settings;
    const TensorBoardLog* firstLog = nullptr;
    std::map<std::string, std::string> unlike;
    for (const ComparedRun& run : runs) {
        if (run.settings)
            settings.push_back(run.settings.get());
        if (run.log) {
            firstLog = firstLog ? firstLog : run.log.get();
            std::ranges::set_symmetric_difference(firstLog->hyperparameters, run.log->hyperparameters,
                                                  std::inserter(unlike, unlike.end()));
        }
    }
    std::vector<std::string> keys = differingKeys(settings);
    for (const auto& [key, value] : unlike)
        keys.push_back(key);
    return keys;
}

} // namespace

std::vector<RunColumn> RunColumn::columnsFor(const std::vector<ComparedRun>& runs)
{
    std::set<std::string> metrics;
    for (const ComparedRun& run : runs)
        metrics.insert(run.record.best.decidingMetric());
    metrics.erase("");

    std::vector<RunColumn> columns{{Kind::Name}};
    for (const std::string& metric : metrics)
        columns.insert(columns.end(), {{Kind::Best, metric, true}, {Kind::Last, metric, true}});
    if (metrics.empty())
        columns.push_back({Kind::Last, "train/loss", true});
    const bool onlyLogs = std::ranges::all_of(runs, [](const ComparedRun& run) { return run.log != nullptr; });
    for (const Kind cost : {Kind::Parameters, Kind::Time, Kind::Speed}) {
        if (cost == Kind::Time || !onlyLogs)
            columns.push_back({cost, {}, true});
    }
    columns.push_back({Kind::State});
    for (const std::string& setting : differingSettings(runs)) {
        const bool numbers = std::ranges::all_of(runs, [&](const ComparedRun& run) {
            const Cell value = settingCell(run, setting);
            return value.number || value.text.isEmpty();
        });
        columns.push_back({Kind::Setting, setting, numbers});
    }
    columns.push_back({Kind::Note});
    return columns;
}

QString RunColumn::title() const
{
    const std::string name = MetricName(key).measure;
    const QString measure = name == "cer" ? tr("CER") : RunText::measure(name).toLower();
    switch (kind) {
    case Kind::Name: return tr("Run");
    case Kind::State: return tr("State");
    case Kind::Best: return tr("Best %1").arg(measure);
    case Kind::Last: return tr("Last %1").arg(measure);
    case Kind::Parameters: return tr("Parameters");
    case Kind::Time: return tr("Time");
    case Kind::Speed: return tr("Samples/s");
    case Kind::Setting: return QString::fromStdString(shortKey(key));
    case Kind::Note: break;
    }
    return tr("Note");
}

QString RunColumn::explanation() const
{
    if (kind == Kind::Name || kind == Kind::Note)
        return tr("Double-click a cell to change it.");
    return QString::fromStdString(key);
}

RunColumn::Cell RunColumn::cell(const ComparedRun& run) const
{
    const RunRecord& record = run.record;
    switch (kind) {
    case Kind::Name: return {run.name()};
    case Kind::State:
        if (run.log)
            return {tr("TensorBoard log")};
        return {record.state == RunState::Running ? tr("Running") : RunText::state(record, {})};
    case Kind::Best: return scoreCell(record.best, key);
    case Kind::Last: return scoreCell(record.last, key);
    case Kind::Parameters: return run.log ? Cell() : Cell{RunText::count(record.parameters), record.parameters};
    case Kind::Time: return {RunText::duration(record.seconds), record.seconds};
    case Kind::Speed: {
        const std::optional<double> speed = record.last.find("speed/samples_per_second");
        return {speed ? formatMeasure(*speed, 3) : QString(), speed};
    }
    case Kind::Setting: return settingCell(run, key);
    case Kind::Note: break;
    }
    return {QString::fromStdString(run.label.note)};
}

} // namespace strata

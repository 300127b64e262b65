#include "session/Projects.h"

#include "core/Error.h"
#include "core/Files.h"
#include "data/formats/Unicode.h"
#include "settings/Json.h"
#include "sweeps/SweepJson.h"

#include <nlohmann/json.hpp>

namespace strata {
namespace {

constexpr auto projectsFile = "projects.json";
constexpr int projectsFormat = 1;

/// A sweep's key is its title and its first run on two lines, and any other is a path.
std::string usualName(const std::string& key)
{
    if (key.find('\n') != std::string::npos)
        return key.substr(0, key.find('\n'));
    if (key.empty())
        return Projects::tr("Other runs").toStdString();
    return nameOfDataAt(key);
}

} // namespace

std::string projectOf(const Experiment& experiment)
{
    const Source& source = experiment.data.train;
    if (source.paths.empty())
        return source.isSynthetic() ? "Synthetic " + source.options.text("synthetic") : "";
    return data::printable((experiment.resolve(source.paths.front()) / "").parent_path().string());
}

Projects::Projects(const std::filesystem::path& runsFolder, QObject* parent) : QObject(parent), m_folder(runsFolder)
{
    try {
        load();
    } catch (const std::runtime_error&) {
        m_labels.clear(); // Renaming tells what is wrong, and the file is left as it is.
    }
}

void Projects::load()
{
    const std::filesystem::path file = m_folder / projectsFile;
    if (std::error_code absent; !std::filesystem::exists(file, absent))
        return;
    const Json json = parseJson(readFile(file), file.string());
    const JsonNode root(json, file.string());
    root.requireFormat(projectsFormat);
    for (const JsonNode& label : root.at("labels").items())
        m_labels[label.at("key").text()] = {label.at("name").text(), label.at("note").text()};
    for (const JsonNode& run : root.at("sweeps").items())
        m_sweeps.try_emplace(run.at("run").text(), run.at("sweep").text());
}

void Projects::store() const
{
    Json json{{"format", projectsFormat}, {"labels", Json::array()}, {"sweeps", Json::array()}};
    for (const auto& [key, label] : m_labels)
        json["labels"].push_back({{"key", key}, {"name", label.name}, {"note", label.note}});
    for (const auto& [run, sweep] : m_sweeps)
        json["sweeps"].push_back({{"run", run}, {"sweep", sweep}});
    std::filesystem::create_directories(m_folder);
    writeFileAtomically(m_folder / projectsFile, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

RunLabel Projects::labelOf(const std::string& key) const
{
    RunLabel label = m_labels.contains(key) ? m_labels.at(key) : RunLabel();
    if (label.name.empty())
        label.name = usualName(key);
    return label;
}

void Projects::setLabel(const std::string& key, const RunLabel& label)
{
    load();
    m_labels[key] = label;
    store();
    emit changed();
}

std::string Projects::sweepOf(const std::filesystem::path& run) const
{
    const std::filesystem::path parent = run.parent_path();
    if (std::error_code absent; parent != m_folder && !std::filesystem::equivalent(parent, m_folder, absent))
        return std::filesystem::exists(parent / sweepFile, absent) ? parent.filename().string() + '\n' + parent.string()
                                                                   : "";
    const auto found = m_sweeps.find(run.filename());
    return found == m_sweeps.end() ? "" : found->second;
}

void Projects::noteSweeps(const std::vector<Sweep>& sweeps)
{
    const auto before = m_sweeps;
    for (const Sweep& sweep : sweeps) {
        for (const Trial& trial : sweep.trials) {
            if (sweep.trials.size() > 1 && !trial.run.empty())
                m_sweeps[trial.run] = sweep.title + '\n' + sweep.trials.front().run;
        }
    }
    if (m_sweeps == before)
        return;
    emit changed();
    try {
        load();
        store();
    } catch (const std::runtime_error&) {
        return; // The queue, which lies beside it, tells of a folder that cannot be written.
    }
}

} // namespace strata

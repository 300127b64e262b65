#include "experiment/InitPaths.h"

namespace strata {

std::string storedName(const std::string& name, const std::vector<std::string>& initPaths)
{
    // The entry for the innermost container counts.
    std::string stored = name;
    std::size_t matched = 0;
    for (const std::string& entry : initPaths) {
        const std::size_t length = entry.find('/');
        if (length > matched && length <= name.size() && name.compare(0, length, entry, 0, length) == 0 &&
            (length == name.size() || name[length] == '.')) {
            stored = entry.substr(length + 1) + name.substr(length);
            matched = length;
        }
    }
    return stored;
}

Experiment withEdit(Experiment experiment, const EditedModel& edited)
{
    experiment.model = edited.model;
    Settings& settings = experiment.training.settings;
    if (!settings.has("init") || edited.formerPaths.empty())
        return experiment;
    const std::vector<std::string> before = settings.texts("init_paths");
    std::vector<std::string> after;
    for (const auto& [path, formerPath] : edited.formerPaths) {
        if (const std::string stored = storedName(formerPath, before); stored != storedName(path, after))
            after.push_back(std::string(path).append("/").append(stored));
    }
    settings.set("init_paths", after.empty() ? Value() : Value(after));
    return experiment;
}

} // namespace strata

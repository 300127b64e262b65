#include "exchange/tensorboard/Runs.h"

#include "core/Error.h"
#include "exchange/tensorboard/Folders.h"

namespace strata::tensorboard {
namespace {

namespace fs = std::filesystem;

fs::path rootOf(const fs::path& path)
{
    std::error_code error;
    fs::path whole = fs::canonical(path, error);
    if (error)
        throw InputError("{} cannot be opened: {}.", path.string(), error.message());
    if (fs::is_directory(whole, error))
        return whole;
    if (!looksLikeLog(path))
        throw InputError("{} is not a TensorBoard event file. Those have \"tfevents\" in their names.", path.string());
    return fs::canonical(fs::absolute(path).parent_path());
}

Run runOf(const fs::path& root, const fs::path& folder, const std::map<std::string, Events>& parts)
{
    Run run{.folder = folder, .name = folder.lexically_relative(root.parent_path()).string()};
    for (const auto& [part, events] : parts) {
        if (events.started > 0 && (run.started == 0 || events.started < run.started))
            run.started = events.started;
        run.hyperparameters.insert(events.hyperparameters.begin(), events.hyperparameters.end());
    }
    run.metrics = metricsOf(parts, run.started);
    return run;
}

} // namespace

Log readLog(const fs::path& path, const std::stop_token& stop)
{
    const fs::path root = rootOf(path);
    Log log;
    std::map<fs::path, std::map<std::string, Events>> partsByRun;
    for (const fs::path& folder : eventFolders(root, stop)) {
        Events events = readEvents(folder, stop);
        log.faults.insert(log.faults.end(), events.faults.begin(), events.faults.end());
        const std::string name = folder.filename().string();
        const bool isPart = folder != root && !splitNamed(name).empty();
        partsByRun[isPart ? folder.parent_path() : folder][isPart ? name : ""] = std::move(events);
    }
    for (const auto& [folder, parts] : partsByRun) {
        if (Run run = runOf(root, folder, parts); !run.metrics.empty())
            log.runs.push_back(std::move(run));
    }

    if (partsByRun.empty())
        throw InputError("{} holds no TensorBoard event files. Those have \"tfevents\" in their names.", root.string());
    if (log.runs.empty() && !log.faults.empty())
        throw InputError("{}", log.faults.front());
    if (log.runs.empty())
        throw InputError("The event files in {} hold no scalars, so there is nothing to draw.", root.string());
    return log;
}

} // namespace strata::tensorboard

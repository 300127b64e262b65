#include "runs/Overwriting.h"

#include "core/Error.h"
#include "core/Files.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunLabel.h"
#include "runs/store/RunLock.h"

#include <algorithm>
#include <array>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// Whether `outer` is that file, or a folder above it.
bool covers(const fs::path& outer, const fs::path& realFile)
{
    std::error_code absent;
    for (fs::path path = realFile; path.has_relative_path(); path = path.parent_path()) {
        if (fs::equivalent(path, outer, absent))
            return true;
    }
    return false;
}

bool holdsLinkTo(const fs::path& folder, const fs::path& realFile)
{
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         !error && entry != end(entry); entry.increment(error)) {
        if (std::error_code ignored; entry->is_symlink(ignored) && covers(entry->path(), realFile))
            return true;
    }
    return false;
}

bool isExperimentFile(const fs::path& file)
{
    try {
        if (targetOf(file).extension() != ".json")
            loadExperiment(file);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

void requireNoFileOfARun(const fs::path& file)
{
    const std::array<fs::path, 8> ownFiles{
        RunFolder::recordFile,    RunFolder::experimentFile, RunFolder::metricsFile, RunFolder::messagesFile,
        RunFolder::snapshotsFile, RunFolder::samplesFile,    runLabelFile,           RunLock::fileName};
    const fs::path target = targetOf(file);
    const fs::path folder = target.parent_path();
    const bool isCheckpoint = folder.filename() == RunFolder::checkpointsFolder;
    const fs::path run = isCheckpoint ? folder.parent_path() : folder;
    if (isRunFolder(run) && (isCheckpoint || std::ranges::count(ownFiles, target.filename()) > 0))
        throw InputError("{} belongs to the run {}, and a run is never overwritten. Choose another name.",
                         file.string(), run.string());
}

void requireNotInput(const fs::path& file, const fs::path& input)
{
    std::error_code absent;
    const fs::path target = fs::canonical(file, absent);
    if (absent)
        return;
    if (fs::equivalent(target, input, absent))
        throw InputError("{} is an input, and an input is never overwritten. Choose another name.", file.string());
    // A link in the input's folder is a part of the input, wherever it leads.
    if (covers(input, target) || holdsLinkTo(input, target))
        throw InputError("{} is part of the input {}, and an input is never overwritten. Choose another name.",
                         file.string(), input.string());
}

void requireNoInputOf(const fs::path& file, const Experiment& experiment)
{
    requireNoFileOfARun(file);
    Data data = experiment.data;
    forEachPath(data, [&](const std::string& path) { requireNotInput(file, experiment.resolve(path)); });
    if (const Settings& settings = experiment.training.settings; settings.has("init")) {
        if (const fs::path weights = experiment.resolve(settings.text("init")); !isRunFolder(weights))
            requireNotInput(file, weights);
    }
}

void requireRoomForExperiment(const fs::path& file, bool force)
{
    requireNoFileOfARun(file);
    if (std::error_code absent; !fs::is_regular_file(file, absent))
        return;
    if (!isExperimentFile(file))
        throw InputError("{} already exists, and is no experiment. Choose another name.", file.string());
    if (!force)
        throw InputError("{} already exists. Choose another name, or give --force to replace it.", file.string());
}

} // namespace strata

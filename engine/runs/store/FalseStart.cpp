#include "runs/store/FalseStart.h"

#include "core/Draft.h"
#include "core/Error.h"
#include "core/Files.h"
#include "runs/store/RunFolder.h"

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// It tells a fork's copy of a checkpoint from the work of a run that has lost its run.json.
constexpr const char* startingMark = ".starting";

bool isEventFile(const fs::path& file)
{
    return file.filename().string().starts_with("events.out.tfevents.");
}

bool holdsOnlyDrafts(const fs::path& folder)
{
    std::error_code error;
    return std::ranges::all_of(fs::directory_iterator(folder, error), isDraft) && !error;
}

bool isWrittenAtTheStart(const fs::path& entry)
{
    const fs::path name = entry.filename();
    if (name == RunFolder::checkpointsFolder)
        return holdsOnlyDrafts(entry);
    return name == RunLock::fileName || name == RunFolder::experimentFile || name == RunFolder::metricsFile ||
           name == RunFolder::messagesFile || name == RunFolder::snapshotsFile || name == RunFolder::samplesFile ||
           isEventFile(entry) || isDraft(entry);
}

bool isEmptyOrFalseStart(const fs::path& folder)
{
    std::error_code error;
    if (fs::exists(folder / RunFolder::recordFile, error) || error)
        return false;
    // The lock is made before any file, so without it a file is the user's.
    if (!fs::exists(folder / RunLock::fileName, error)) {
        const auto isBare = [](const fs::path& entry) {
            return entry.filename() == RunFolder::checkpointsFolder && holdsOnlyDrafts(entry);
        };
        return std::ranges::all_of(fs::directory_iterator(folder, error), isBare) && !error;
    }
    return fs::exists(folder / startingMark, error) ||
           (std::ranges::all_of(fs::directory_iterator(folder, error), isWrittenAtTheStart) && !error);
}

} // namespace

void requireFreeFolder(const fs::path& folder)
{
    if (folder.empty())
        throw InputError("The run's folder has no name.");
    if (isRunFolder(folder))
        throw InputError("{} already holds a run, and a run is never overwritten. Choose another folder.",
                         folder.string());
    if (std::error_code absent; fs::exists(folder, absent) && !isEmptyOrFalseStart(folder))
        throw InputError("{} already exists. A run needs a new folder or an empty one.", folder.string());
}

RunLock claimFolder(const fs::path& folder)
{
    requireFreeFolder(folder);
    if (std::error_code error; !fs::create_directories(folder, error) && error)
        throw std::system_error(error, folder.string() + " cannot be made");
    RunLock lock(folder);
    requireFreeFolder(folder); // Another process may have had it until just now.
    writeFileAtomically(folder / startingMark, std::string_view());

    const fs::path checkpoints = folder / RunFolder::checkpointsFolder;
    fs::create_directory(checkpoints);
    for (const auto& [step, file] : checkpointFiles(checkpoints))
        fs::remove(file);
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(folder), fs::directory_iterator())) {
        if (isEventFile(entry))
            fs::remove(entry);
    }
    return lock;
}

void completeStart(const fs::path& folder)
{
    fs::remove(folder / startingMark);
}

} // namespace strata

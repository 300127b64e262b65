#include "exchange/tensorboard/Folders.h"

#include <deque>
#include <functional>
#include <set>

namespace strata::tensorboard {
namespace {

namespace fs = std::filesystem;

bool isEventFile(const fs::directory_entry& entry)
{
    std::error_code ignored;
    return entry.path().filename().native().find("tfevents") != std::string::npos && entry.is_regular_file(ignored);
}

/// Shows `goOn` the entries of a folder, and says whether it asked for them all.
bool visit(const fs::path& folder, const std::function<bool(const fs::directory_entry&)>& goOn)
{
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (!goOn(*entry))
            return false;
    }
    return true;
}

/// The same for a whole tree, level by level.
void visitTree(const fs::path& root, const std::function<bool(const fs::directory_entry&)>& goOn)
{
    std::error_code ignored;
    std::deque<fs::path> waiting{root};
    std::set<fs::path> seen{fs::canonical(root, ignored)};
    const auto noteFolders = [&](const fs::directory_entry& entry) {
        if (entry.is_directory(ignored) && seen.insert(fs::canonical(entry.path(), ignored)).second)
            waiting.push_back(entry.path());
        return goOn(entry);
    };
    while (!waiting.empty() && visit(waiting.front(), noteFolders))
        waiting.pop_front();
}

} // namespace

std::vector<fs::path> eventFiles(const fs::path& folder)
{
    std::set<fs::path> files;
    visit(folder, [&](const fs::directory_entry& entry) {
        if (isEventFile(entry))
            files.insert(entry.path());
        return true;
    });
    return {files.begin(), files.end()};
}

std::vector<fs::path> eventFolders(const fs::path& root, const std::stop_token& stop)
{
    std::set<fs::path> folders;
    visitTree(root, [&](const fs::directory_entry& entry) {
        if (isEventFile(entry))
            folders.insert(entry.path().parent_path());
        return !stop.stop_requested();
    });
    return {folders.begin(), folders.end()};
}

bool looksLikeLog(const fs::path& path)
{
    std::error_code ignored;
    bool found = isEventFile(fs::directory_entry(path, ignored));
    int entriesLeft = 2000;
    visitTree(path, [&](const fs::directory_entry& entry) {
        found = isEventFile(entry);
        return !found && --entriesLeft > 0;
    });
    return found;
}

} // namespace strata::tensorboard

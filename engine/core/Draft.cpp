#include "core/Draft.h"

#include "core/Parsing.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// A name may have 255 bytes, and a draft's is longer than its target's.
constexpr std::size_t longestDraftStem = 230;

bool stillNames(const fs::path& path, int descriptor)
{
    struct stat named{};
    struct stat opened{};
    return ::stat(path.c_str(), &named) == 0 && ::fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

int createDraft(const fs::path& path, Draft::Kind kind)
{
    if (kind == Draft::Kind::File)
        return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return ::mkdir(path.c_str(), 0777) == 0 ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
}

/// Listing a folder before each of many files that are written into it would take quadratic time.
void tidyOnce(const fs::path& folder)
{
    thread_local fs::path tidied;
    if (std::exchange(tidied, folder) != folder)
        removeAbandonedDrafts(folder);
}

} // namespace

Draft::Draft(const fs::path& target, Kind kind)
    : m_path(fs::absolute(target).replace_filename(
          fmt::format(".{}.{}.part", target.filename().string().substr(0, longestDraftStem), ::getpid())))
{
    tidyOnce(m_path.parent_path());
    // Until it is locked, another process may take it for abandoned.
    for (int triesLeft = 3; triesLeft > 0; --triesLeft) {
        if (m_descriptor >= 0)
            ::close(m_descriptor);
        m_descriptor = createDraft(m_path, kind);
        if (m_descriptor < 0)
            throw std::system_error(errno, std::generic_category(), target.string() + " cannot be written");
        if (::flock(m_descriptor, LOCK_EX) != 0 || stillNames(m_path, m_descriptor))
            break; // Where there are no locks, nothing is taken for abandoned.
    }
}

Draft::~Draft()
{
    std::error_code ignored;
    if (stillNames(m_path, m_descriptor))
        fs::remove_all(m_path, ignored);
    ::close(m_descriptor);
}

bool isDraft(const fs::path& path)
{
    const std::string process = path.stem().extension().string();
    return path.filename().string().starts_with('.') && path.extension() == ".part" && !process.empty() &&
           parseNumber<int>(std::string_view(process).substr(1)).has_value();
}

void removeAbandonedDrafts(const fs::path& folder)
{
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
        const fs::path& path = entry->path();
        if (!isDraft(path))
            continue;
        // NFS locks only what is open for writing, which a folder cannot be.
        std::error_code ignored;
        const int access = entry->is_directory(ignored) ? O_RDONLY : O_WRONLY;
        const int descriptor = ::open(path.c_str(), access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 && stillNames(path, descriptor))
            fs::remove_all(path, ignored);
        ::close(descriptor);
    }
}

} // namespace strata

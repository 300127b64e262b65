#include "core/Places.h"

#include <cstdlib>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// The XDG specification has a relative path count as none.
fs::path xdgFolder(const char* variable, const char* withinHome)
{
    if (const char* given = std::getenv(variable); given != nullptr && fs::path(given).is_absolute())
        return fs::path(given) / "strata";
    if (const char* home = std::getenv("HOME"); home != nullptr && fs::path(home).is_absolute())
        return fs::path(home) / withinHome / "strata";
    return {};
}

} // namespace

fs::path installedFile(const fs::path& withinPrefix)
{
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / withinPrefix;
}

fs::path userDataFolder()
{
    return xdgFolder("XDG_DATA_HOME", ".local/share");
}

fs::path userCacheFolder()
{
    return xdgFolder("XDG_CACHE_HOME", ".cache");
}

fs::path orBundledDataset(const fs::path& path)
{
    std::error_code unreadable;
    if (!path.native().starts_with("/usr/share/datasets/") || fs::exists(path, unreadable))
        return path;
    const fs::path bundled = installedFile(path.lexically_relative("/usr"));
    return fs::exists(bundled, unreadable) ? bundled : path;
}

} // namespace strata

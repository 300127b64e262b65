#pragma once

#include <filesystem>

/// Where Strata's own files and the user's lie.
namespace strata {

/// What was installed with the running program, as in installedFile("share/strata"). A build folder has the same
/// layout.
std::filesystem::path installedFile(const std::filesystem::path& withinPrefix);

/// $XDG_DATA_HOME/strata and $XDG_CACHE_HOME/strata. They need not exist, and are empty for a user with no home.
std::filesystem::path userDataFolder();
std::filesystem::path userCacheFolder();

/// The templates name Debian's folder of data sets. Where that lacks the path, this gives the copy that came with the
/// program, so that an experiment or a run reads the same under every kind of installation.
std::filesystem::path orBundledDataset(const std::filesystem::path& path);

} // namespace strata

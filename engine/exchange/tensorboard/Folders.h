#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

/// Finds event files. As in TensorBoard, they are the files with "tfevents" in their names. Nothing here throws.
namespace strata::tensorboard {

/// Those directly in `folder`, in the order in which they are read: by name.
std::vector<std::filesystem::path> eventFiles(const std::filesystem::path& folder);

/// The folders in and under `root` that hold any, by path. Links are followed, and each folder is visited once.
std::vector<std::filesystem::path> eventFolders(const std::filesystem::path& root, const std::stop_token& stop = {});

/// Whether it is an event file, or a folder with one near its top. It is quick whatever the folder holds.
bool looksLikeLog(const std::filesystem::path& path);

} // namespace strata::tensorboard

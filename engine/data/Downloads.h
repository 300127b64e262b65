#pragma once

#include "core/Progress.h"

#include <filesystem>
#include <string>
#include <vector>

namespace strata {

struct RemoteFile {
    /// What it is called on disk. A name that ends in ".tar.gz" is unpacked.
    std::string name;
    /// The makers' own address, then mirrors to try if that fails.
    std::vector<std::string> urls;
    /// A download that grows past this can be dropped at once.
    std::int64_t bytes = 0;
    std::string sha256;
};

struct PublicDataset {
    /// A name for its folder: "fashion-mnist".
    std::string key;
    std::string title;
    /// What it holds, and who made it.
    std::string description;
    std::vector<RemoteFile> files;
    /// Lies in its folder once every file is installed.
    std::string lastFile;
};

/// MNIST, Fashion-MNIST and CIFAR-10.
const std::vector<PublicDataset>& publicDatasets();

/// Verifies the checksum of `downloaded`, then copies or unpacks it into `folder`, which it makes. Throws InputError,
/// and leaves nothing behind, on a wrong checksum or an unsafe archive. Once all of a data set's files are installed,
/// in order, the folder is a source with its own train and test splits.
void installDownload(const RemoteFile& file, const std::filesystem::path& downloaded,
                     const std::filesystem::path& folder, const Progress& progress = {});

bool isInstalled(const PublicDataset& dataset, const std::filesystem::path& folder);

} // namespace strata

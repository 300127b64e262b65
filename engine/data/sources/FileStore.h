#pragma once

#include "data/sources/SamplePaths.h"

namespace strata::data {

/// A file, or the files of a DICOM series, for each sample.
class FileStore : public Store {
public:
    /// Paths start at `root`. `manifest` names the file that lists them, if there is one.
    FileStore(std::filesystem::path root, std::string manifest, const Request& request);

    /// Looks whether the file exists, and returns that.
    bool add(SamplePath sample, int line = 0);
    const std::string& pathOf(std::uint32_t position) const { return m_files[position].path; }
    void removeLast() { m_files.pop_back(); }
    std::filesystem::path fileOf(std::uint32_t position) const { return m_root / pathOf(position); }
    /// See data.channel_files.
    int channelFiles() const { return m_channelFiles; }
    void setChannelFiles(int count) { m_channelFiles = count; }

    std::uint32_t size() const override { return m_files.size(); }
    Sample read(std::uint32_t position, int enoughSide) const override;
    Mask readMask(std::uint32_t position) const override;
    Geometry geometry(std::uint32_t position) const override;
    Patient patient(std::uint32_t position) const override;
    std::string name(std::uint32_t position) const override;
    std::uint64_t stamp() const override;
    std::uint64_t probe(std::uint32_t position) const override;
    std::int64_t readingCost(std::uint32_t position) const override;
    bool isCostly() const override { return true; }
    bool isMissing(std::uint32_t position) const override { return m_files[position].bytes < 0; }

private:
    struct File {
        std::string path;
        std::int64_t bytes;
        int line;
        std::vector<std::filesystem::path> slices;
    };

    std::filesystem::path m_root;
    std::string m_manifest;
    bool m_channelsFirst;
    bool m_hasFormat1Conventions;
    int m_channelFiles;
    std::vector<File> m_files;
};

struct Listing {
    std::vector<std::string> folders;
    std::vector<std::string> files;
};

/// Names in order, without hidden and system files. Throws InputError.
Listing listFolder(const std::filesystem::path& folder);

/// The files at any depth, by their paths within `folder`, in order.
std::vector<std::string> filesUnder(const std::filesystem::path& folder, const Progress& progress);

} // namespace strata::data

#include "data/sources/FileStore.h"

#include "core/Error.h"
#include "core/Random.h"
#include "data/formats/Array.h"
#include "data/formats/ChannelFiles.h"
#include "data/formats/DicomSeries.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace strata::data {

namespace fs = std::filesystem;

namespace {

bool isHidden(const std::string& name)
{
    static const std::set<std::string> system{"thumbs.db",  "ehthumbs.db", "desktop.ini",  "__macosx",
                                              "@eadir",     "icon\r",      "$recycle.bin", "system volume information",
                                              "lost+found", "__pycache__"};
    return name.starts_with('.') || name.starts_with("~$") || name.ends_with(":Zone.Identifier") ||
           system.contains(lowerAscii(name));
}

struct Walk {
    const fs::path& root;
    const Progress& progress;
    std::vector<std::string> files;
    /// Links can lead to a folder twice, or for ever.
    std::set<fs::path> visited;

    void enter(const std::string& prefix, int depth)
    {
        std::error_code ignored;
        if (!visited.insert(fs::canonical(root / prefix, ignored)).second)
            return;
        if (depth > maxFolderDepth)
            throw InputError("{}: folders are nested past the limit of {}.", (root / prefix).string(), maxFolderDepth);
        report(progress, "Listing files", std::ssize(files));
        const Listing listing = listFolder(root / prefix);
        for (const std::string& file : listing.files)
            files.push_back(prefix + file);
        for (const std::string& folder : listing.folders)
            enter(prefix + folder + '/', depth + 1);
    }
};

} // namespace

FileStore::FileStore(fs::path root, std::string manifest, const Request& request)
    : m_root(std::move(root)),
      m_manifest(std::move(manifest)),
      m_channelsFirst(request.options.flag("channels_first")),
      m_hasFormat1Conventions(request.data.hasFormat1Conventions),
      m_channelFiles(request.data.channelFiles())
{
}

bool FileStore::add(SamplePath sample, int line)
{
    std::error_code error;
    File& file = m_files.emplace_back(File{std::move(sample.path), 0, line});
    if (sample.slices.empty())
        file.bytes = static_cast<std::int64_t>(fs::file_size(m_root / file.path, error));
    for (const std::string& slice : sample.slices)
        file.bytes += static_cast<std::int64_t>(fs::file_size(file.slices.emplace_back(m_root / slice), error));
    file.bytes = error ? -1 : file.bytes;
    return !error;
}

Sample FileStore::read(std::uint32_t position, int enoughSide) const
{
    if (!m_files[position].slices.empty())
        return dicomSeriesOf(m_files[position].slices, fileOf(position)).read();
    Sample sample = readChannelFiles(fileOf(position), m_channelFiles, {enoughSide, m_hasFormat1Conventions});
    if (m_channelsFirst && !sample.endsInChannels)
        return channelsLast(std::move(sample));
    return sample;
}

Mask FileStore::readMask(std::uint32_t position) const
{
    return m_files[position].slices.empty() ? readMaskFile(fileOf(position)) : Store::readMask(position);
}

Geometry FileStore::geometry(std::uint32_t position) const
{
    const File& file = m_files[position];
    return file.slices.empty() ? readSampleGeometry(fileOf(position))
                               : dicomSeriesOf(file.slices, fileOf(position)).geometry();
}

Patient FileStore::patient(std::uint32_t position) const
try {
    const File& file = m_files[position];
    if (file.slices.empty() && hasSampleEnding(file.path) && !hasEndingOf(file.path, "DICOM"))
        return {};
    const auto isDicomFile = [](const fs::path& path) { return isDicom(headOf(path, formatHeadBytes)); };
    const auto slice = std::ranges::find_if(file.slices, isDicomFile);
    const fs::path path = slice == file.slices.end() ? fileOf(position) : *slice;
    return isDicomFile(path) ? openDicom(path)->header.patient : Patient();
} catch (const InputError&) {
    return {}; // The loader tells of it.
}

std::string FileStore::name(std::uint32_t position) const
{
    const File& file = m_files[position];
    if (m_manifest.empty())
        return (m_root / file.path).string();
    return fmt::format("{}, line {}: {}", m_manifest, file.line, inQuotes(file.path));
}

std::uint64_t FileStore::stamp() const
{
    std::uint64_t hash = 0;
    for (const File& file : m_files)
        hash = hashed(hashed(hash, stableHash(file.path.substr(file.path.rfind('/') + 1))), file.bytes);
    return hash;
}

std::uint64_t FileStore::probe(std::uint32_t position) const
{
    const auto probeFile = [](const fs::path& file) {
        const Bytes bytes = Bytes::plain(file);
        return probeBytes(bytes, 0, bytes.size());
    };
    const std::vector<fs::path>& slices = m_files[position].slices;
    // A sum does not depend on how the slices are named.
    return slices.empty()
               ? probeFile(fileOf(position))
               : std::transform_reduce(slices.begin(), slices.end(), std::uint64_t{0}, std::plus(), probeFile);
}

std::int64_t FileStore::readingCost(std::uint32_t position) const
{
    constexpr std::int64_t opening = 8000;
    constexpr std::int64_t decodingFactor = 8;
    return opening + decodingFactor * m_files[position].bytes;
}

Listing listFolder(const fs::path& folder)
{
    Listing listing;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code ignored;
        if (std::string name = entry->path().filename().string(); !isHidden(name))
            (entry->is_directory(ignored) ? listing.folders : listing.files).push_back(std::move(name));
    }
    if (error)
        throw InputError("{}: {}.", folder.string(), error.message());
    std::ranges::sort(listing.folders);
    std::ranges::sort(listing.files);
    return listing;
}

std::vector<std::string> filesUnder(const fs::path& folder, const Progress& progress)
{
    Walk walk{folder, progress};
    walk.enter({}, 0);
    std::ranges::sort(walk.files);
    return std::move(walk.files);
}

} // namespace strata::data

#include "data/Downloads.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Bytes.h"
#include "data/formats/ScratchFolder.h"
#include "data/formats/Unicode.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace strata {
namespace {

namespace fs = std::filesystem;
using namespace data;

constexpr std::int64_t chunkBytes = 1 << 20;

std::string sha256Of(const fs::path& file, const Progress& progress)
{
    const Bytes bytes = Bytes::plain(file);
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!context || EVP_DigestInit(context.get(), EVP_sha256()) != 1)
        throw std::runtime_error("OpenSSL offers no SHA-256.");
    for (std::int64_t at = 0; at < bytes.size(); at += chunkBytes) {
        report(progress, "Verifying", at, bytes.size());
        const std::string chunk = bytes.read(at, std::min(chunkBytes, bytes.size() - at));
        EVP_DigestUpdate(context.get(), chunk.data(), chunk.size());
    }
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal(context.get(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Writes only plain files, and only inside its folder. No link is ever made, so none can lead outside.
class Unpacker {
public:
    Unpacker(const fs::path& file, std::string name, const Progress& progress)
        : m_archive(archive_read_new(), archive_read_free), m_name(std::move(name)), m_progress(progress)
    {
        archive_read_support_filter_gzip(m_archive.get());
        archive_read_support_format_tar(m_archive.get());
        require(archive_read_open_filename(m_archive.get(), file.c_str(), chunkBytes) == ARCHIVE_OK);
    }

    void unpackInto(const fs::path& folder)
    {
        archive_entry* entry = nullptr;
        for (std::int64_t entries = 1;; ++entries) {
            const int status = archive_read_next_header(m_archive.get(), &entry);
            if (status == ARCHIVE_EOF)
                return;
            require(status == ARCHIVE_OK);
            if (entries > maxArchiveEntries)
                throw InputError("{}: it is past the limit of {}.", m_name, counted(maxArchiveEntries, "file"));
            const fs::path path = safePath(entry);
            if (archive_entry_filetype(entry) == AE_IFREG)
                write(folder / path, archive_entry_size(entry));
        }
    }

private:
    void require(bool holds) const
    {
        const char* cause = archive_error_string(m_archive.get());
        if (!holds)
            throw InputError("{}: the archive is damaged: {}", m_name, printable(cause ? cause : "it cannot be read."));
    }

    fs::path safePath(archive_entry* entry) const
    {
        const char* stored = archive_entry_pathname(entry);
        fs::path path = stored ? stored : "";
        const auto type = archive_entry_filetype(entry);
        if (path.empty() || path.is_absolute() || std::ranges::find(path, "..") != path.end())
            throw InputError("{}: its entry {} leads outside the folder.", m_name, inQuotes(path.native()));
        if ((type != AE_IFREG && type != AE_IFDIR) || archive_entry_hardlink(entry))
            throw InputError("{}: its entry {} is a link or a device.", m_name, inQuotes(path.native()));
        return path;
    }

    void write(const fs::path& file, std::int64_t size)
    {
        if (size > maxUnpackedBytes - m_written)
            throw InputError("{}: it expands to more than the limit of {}.", m_name, formatBytes(maxUnpackedBytes));
        fs::create_directories(file.parent_path());
        std::ofstream stream(file, std::ios::binary);
        std::string chunk(chunkBytes, '\0');
        while (const la_ssize_t count = archive_read_data(m_archive.get(), chunk.data(), chunk.size())) {
            require(count > 0);
            stream.write(chunk.data(), count);
            report(m_progress, "Unpacking", m_written += count);
        }
        stream.close();
        if (!stream)
            throw std::runtime_error(fmt::format("{} cannot be written. Is the disk full?", file.string()));
    }

    std::unique_ptr<archive, int (*)(archive*)> m_archive;
    std::string m_name;
    const Progress& m_progress;
    std::int64_t m_written = 0;
};

/// An archive that wraps everything in one folder is taken without it.
fs::path contentOf(const fs::path& unpacked)
{
    const std::vector<fs::path> entries(fs::directory_iterator(unpacked), fs::directory_iterator{});
    return entries.size() == 1 && fs::is_directory(entries.front()) ? entries.front() : unpacked;
}

std::vector<RemoteFile> servedFrom(const std::vector<std::string>& sites, std::vector<RemoteFile> files)
{
    for (RemoteFile& file : files) {
        for (const std::string& site : sites)
            file.urls.push_back(site + file.name);
    }
    return files;
}

} // namespace

const std::vector<PublicDataset>& publicDatasets()
{
    static const std::vector<PublicDataset> datasets{
        {"mnist", "MNIST",
         "70,000 handwritten digits, 28×28 grey. By Yann LeCun, Corinna Cortes and Christopher Burges.",
         servedFrom({"http://yann.lecun.com/exdb/mnist/", "https://ossci-datasets.s3.amazonaws.com/mnist/"},
                    {{"train-images-idx3-ubyte.gz",
                      {},
                      9'912'422,
                      "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"},
                     {"train-labels-idx1-ubyte.gz",
                      {},
                      28'881,
                      "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"},
                     {"t10k-images-idx3-ubyte.gz",
                      {},
                      1'648'877,
                      "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"},
                     {"t10k-labels-idx1-ubyte.gz",
                      {},
                      4'542,
                      "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"}}),
         "t10k-labels-idx1-ubyte.gz"},
        {"fashion-mnist", "Fashion-MNIST", "70,000 pictures of clothes in 10 classes, 28×28 grey. By Zalando Research.",
         servedFrom({"https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
                     "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"},
                    {{"train-images-idx3-ubyte.gz",
                      {},
                      26'421'880,
                      "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"},
                     {"train-labels-idx1-ubyte.gz",
                      {},
                      29'515,
                      "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"},
                     {"t10k-images-idx3-ubyte.gz",
                      {},
                      4'422'102,
                      "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"},
                     {"t10k-labels-idx1-ubyte.gz",
                      {},
                      5'148,
                      "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"}}),
         "t10k-labels-idx1-ubyte.gz"},
        {"cifar-10", "CIFAR-10",
         "60,000 photographs in 10 classes, 32×32 colour. By Alex Krizhevsky, Vinod Nair and Geoffrey Hinton.",
         servedFrom({"https://www.cs.toronto.edu/~kriz/"},
                    {{"cifar-10-binary.tar.gz",
                      {},
                      170'052'171,
                      "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"}}),
         "test_batch.bin"}};
    return datasets;
}

void installDownload(const RemoteFile& file, const fs::path& downloaded, const fs::path& folder,
                     const Progress& progress)
{
    if (sha256Of(downloaded, progress) != file.sha256)
        throw InputError("{}: its checksum is wrong, so the download is damaged or is another file. Try again.",
                         file.name);

    // Beside the folder, so that nothing appears in it until all is sound, and then by renaming.
    const ScratchFolder scratch(fs::absolute(folder / "").parent_path().parent_path());
    if (file.name.ends_with(".tar.gz"))
        Unpacker(downloaded, file.name, progress).unpackInto(scratch.path());
    else
        fs::copy_file(downloaded, scratch.path() / file.name);

    std::vector<fs::path> entries(fs::directory_iterator(contentOf(scratch.path())), fs::directory_iterator{});
    std::ranges::sort(entries);
    fs::create_directories(folder);
    for (const fs::path& entry : entries)
        fs::rename(entry, folder / entry.filename());
}

bool isInstalled(const PublicDataset& dataset, const fs::path& folder)
{
    std::error_code ignored;
    return fs::is_regular_file(folder / dataset.lastFile, ignored);
}

} // namespace strata

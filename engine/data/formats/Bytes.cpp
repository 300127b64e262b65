#include "data/formats/Bytes.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/Text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace strata::data {

namespace fs = std::filesystem;

struct Bytes::Storage {
    Storage() = default;
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage()
    {
        for (const int opened : {descriptor, directDescriptor}) {
            if (opened >= 0)
                ::close(opened);
        }
    }

    std::string memory;
    int descriptor = -1;
    /// For reads past the page cache. Only a large file has one, where its file system allows it.
    int directDescriptor = -1;
};

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

std::string lastError()
{
    return std::generic_category().message(errno);
}

class GzipFile {
public:
    explicit GzipFile(const fs::path& file) : m_file(gzopen(file.c_str(), "rbe"), gzclose), m_name(file.string())
    {
        if (!m_file)
            throw InputError("{}: {}.", m_name, lastError());
    }

    std::size_t read(std::span<char> into)
    {
        const int count = gzread(m_file.get(), into.data(), into.size());
        int status = Z_OK;
        gzerror(m_file.get(), &status);
        if (count < 0 || (count == 0 && status != Z_OK))
            throw InputError("{}: this gzip file is {}.", m_name, status == Z_BUF_ERROR ? "truncated" : "damaged");
        return count;
    }

private:
    std::unique_ptr<gzFile_s, int (*)(gzFile)> m_file;
    std::string m_name;
};

bool isGzip(const Bytes& bytes)
{
    return bytes.size() >= 3 && bytes.read(0, 3) == "\x1F\x8B\x08";
}

/// From the trailer, which holds it modulo 4 GiB, and is garbage in a truncated file.
std::int64_t likelyInflatedSize(const Bytes& gzip)
{
    constexpr std::int64_t bestRatio = 1032;
    std::int64_t size = 0;
    const std::string trailer = gzip.read(std::max<std::int64_t>(gzip.size() - 4, 0), 4);
    for (int at = 3; at >= 0; --at)
        size = size << 8 | static_cast<unsigned char>(trailer[at]);
    return std::min(size, gzip.size() * bestRatio);
}

std::int64_t roomInMemory(std::int64_t expected)
{
    constexpr std::int64_t always = 128 * mebibyte;
    return expected <= always ? always : std::clamp(availableMemory() / 4, always, 4096 * mebibyte);
}

/// Not under /tmp unless TMPDIR says so: that is often memory itself.
const char* temporaryFolder()
{
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

int openTemporaryFile(const std::string& name)
{
    std::string path = fmt::format("{}/strata-XXXXXX", temporaryFolder());
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0)
        throw InputError("{}: it cannot be unpacked to {}: {}. Set TMPDIR.", name, path, lastError());
    ::unlink(path.c_str());
    return descriptor;
}

void append(int descriptor, std::string_view bytes, const std::string& name)
{
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            throw InputError("{}: it cannot be unpacked: {}. Set TMPDIR to a larger disk.", name, lastError());
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

} // namespace

Bytes::Bytes(std::shared_ptr<const Storage> storage, std::int64_t size, std::string name)
    : m_storage(std::move(storage)), m_size(size), m_name(std::move(name))
{
}

Bytes Bytes::plain(const fs::path& file)
{
    auto storage = std::make_shared<Storage>();
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    storage->descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status{};
    if (storage->descriptor < 0 || ::fstat(storage->descriptor, &status) != 0)
        throw InputError("{}: {}.", file.string(), errno == ENOENT ? "this file does not exist" : lastError());
    if (!S_ISREG(status.st_mode))
        throw InputError("{}: this is not a file.", file.string());
    if (status.st_size > 1024 * mebibyte)
        storage->directDescriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECT);
    return {std::move(storage), status.st_size, file.string()};
}

Bytes Bytes::open(const fs::path& file, const Progress& progress, std::int64_t limit)
{
    Bytes bytes = plain(file);
    if (!isGzip(bytes))
        return bytes;
    GzipFile gzip(file);
    return unpack([&](std::span<char> into) { return gzip.read(into); }, bytes.name(),
                  std::min(likelyInflatedSize(bytes), limit), limit, progress);
}

Bytes Bytes::unpack(const Stream& stream, std::string name, std::int64_t expected, std::int64_t limit,
                    const Progress& progress)
{
    const std::int64_t room = roomInMemory(expected);
    auto storage = std::make_shared<Storage>();
    storage->memory.reserve(expected <= room ? expected : 0);
    std::string chunk(std::clamp<std::int64_t>(expected, 4096, mebibyte), '\0');
    std::int64_t size = 0;
    while (const std::size_t count = stream(chunk)) {
        size += static_cast<std::int64_t>(count);
        if (size > limit)
            throw InputError("{}: it expands to more than the limit of {}.", name, formatBytes(limit));
        if (storage->descriptor < 0 && std::max(size, expected) > room) {
            storage->descriptor = openTemporaryFile(name);
            append(storage->descriptor, storage->memory, name);
            std::string().swap(storage->memory);
        }
        if (storage->descriptor < 0)
            storage->memory.append(chunk, 0, count);
        else
            append(storage->descriptor, {chunk.data(), count}, name);
        report(progress, "Unpacking", size, std::max(size, expected));
    }
    return {std::move(storage), size, std::move(name)};
}

Bytes Bytes::inMemory(std::string bytes, std::string name)
{
    auto storage = std::make_shared<Storage>();
    const std::int64_t size = std::ssize(bytes);
    storage->memory = std::move(bytes);
    return {std::move(storage), size, std::move(name)};
}

Bytes Bytes::slice(std::int64_t offset, std::int64_t size, std::string name) const
{
    require(offset, size);
    Bytes part(m_storage, size, std::move(name));
    part.m_offset = m_offset + offset;
    return part;
}

void Bytes::require(std::int64_t offset, std::int64_t size) const
{
    if (offset < 0 || size < 0 || size > m_size - offset)
        throw InputError("{}: the file is truncated. It ends after {}.", m_name, counted(m_size, "byte"));
}

void Bytes::read(std::int64_t offset, std::span<char> into) const
{
    require(offset, std::ssize(into));
    offset += m_offset;
    if (m_storage->descriptor < 0) {
        m_storage->memory.copy(into.data(), into.size(), offset);
        return;
    }
    while (!into.empty()) {
        const ssize_t count = ::pread(m_storage->descriptor, into.data(), into.size(), offset);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            throw InputError("{}: {}.", m_name, count == 0 ? "the file has been truncated" : lastError());
        offset += count;
        into = into.subspan(count);
    }
}

std::string Bytes::read(std::int64_t offset, std::int64_t size) const
{
    require(offset, size);
    std::string bytes(size, '\0');
    read(offset, bytes);
    return bytes;
}

std::string Bytes::peek(std::int64_t offset, std::int64_t size) const
{
    require(offset, size);
    constexpr std::int64_t page = 4096;
    alignas(page) std::array<char, 2 * page> pages;
    const std::int64_t within = (m_offset + offset) % page;
    const std::int64_t length = (within + size + page - 1) / page * page;
    if (m_storage->directDescriptor < 0 || length > std::ssize(pages) ||
        ::pread(m_storage->directDescriptor, pages.data(), length, m_offset + offset - within) < within + size)
        return read(offset, size);
    return {pages.data() + within, static_cast<std::size_t>(size)};
}

std::int64_t temporarySpace()
{
    std::error_code error;
    const fs::space_info space = fs::space(temporaryFolder(), error);
    return error ? 0 : static_cast<std::int64_t>(space.available);
}

std::string headOf(const fs::path& file, int size)
{
    const Bytes bytes = Bytes::plain(file);
    if (!isGzip(bytes))
        return bytes.read(0, std::min<std::int64_t>(size, bytes.size()));
    std::string head(size, '\0');
    head.resize(GzipFile(file).read(head));
    return head;
}

} // namespace strata::data

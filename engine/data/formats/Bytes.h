#pragma once

#include "core/Progress.h"
#include "data/formats/Limits.h"

#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace strata::data {

/// Bytes that any number of threads read at any offset. A plain file is read where it lies, not mapped, so its size
/// costs no memory, and cutting it short under a run is an error rather than a signal.
/// Every failure is an InputError that names the file.
class Bytes {
public:
    /// Fills some of the span and returns how much: 0 at the end.
    using Stream = std::function<std::size_t(std::span<char>)>;

    static Bytes plain(const std::filesystem::path& file);
    /// Inflates the file if it is gzip, up to `limit` bytes.
    static Bytes open(const std::filesystem::path& file, const Progress& progress = {},
                      std::int64_t limit = maxUnpackedBytes);
    /// Keeps a stream in memory or, if it is large, in a nameless temporary file. `expected` may be wrong.
    static Bytes unpack(const Stream& stream, std::string name, std::int64_t expected, std::int64_t limit,
                        const Progress& progress);
    static Bytes inMemory(std::string bytes, std::string name);

    /// A part of these, under a name of its own.
    Bytes slice(std::int64_t offset, std::int64_t size, std::string name) const;

    const std::string& name() const { return m_name; }
    std::int64_t size() const { return m_size; }
    void read(std::int64_t offset, std::span<char> into) const;
    std::string read(std::int64_t offset, std::int64_t size) const;
    /// The same for a few bytes that will not be needed again, so that a million such reads do not fill the page cache.
    std::string peek(std::int64_t offset, std::int64_t size) const;

private:
    struct Storage;

    Bytes(std::shared_ptr<const Storage> storage, std::int64_t size, std::string name);
    void require(std::int64_t offset, std::int64_t size) const;

    std::shared_ptr<const Storage> m_storage;
    std::int64_t m_offset = 0;
    std::int64_t m_size;
    std::string m_name;
};

/// The free bytes where Bytes::unpack() keeps its temporary files.
std::int64_t temporarySpace();

/// Up to `size` bytes from the start of a file, inflated if it is gzip.
std::string headOf(const std::filesystem::path& file, int size);

} // namespace strata::data

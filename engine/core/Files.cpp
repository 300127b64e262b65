#include "core/Files.h"

#include "core/Error.h"
#include "core/Text.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace strata {
namespace {

namespace fs = std::filesystem;

std::error_code lastError()
{
    return {errno, std::generic_category()};
}

std::error_code writeAll(int descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(written);
        else if (errno != EINTR)
            return lastError();
    }
    return {};
}

std::error_code writeSynced(const fs::path& file, std::span<const std::string_view> parts)
{
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return lastError();
    std::error_code error;
    for (auto part = parts.begin(); part != parts.end() && !error; ++part)
        error = writeAll(descriptor, *part);
    if (!error && ::fsync(descriptor) != 0)
        error = lastError();
    ::close(descriptor);
    return error;
}

/// Makes a rename last. Some file systems cannot, and the file is whole either way, so a failure is no error.
void syncFolder(const fs::path& folder)
{
    if (const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        ::fsync(descriptor);
        ::close(descriptor);
    }
}

} // namespace

std::string readFile(const fs::path& file, std::int64_t limit)
{
    std::error_code unknown;
    if (fs::is_directory(file, unknown))
        throw InputError("{} is a folder, not a file.", file.string());
    std::ifstream stream(file, std::ios::binary);
    if (!stream && errno == ENOENT)
        throw InputError("{} does not exist.", file.string());
    if (!stream)
        throw InputError("{} cannot be read: {}.", file.string(), lastError().message());

    const auto requireWithinLimit = [&](std::uintmax_t size) {
        if (size > static_cast<std::uintmax_t>(limit))
            throw InputError("{} is larger than {}, the limit for such a file.", file.string(), formatBytes(limit));
    };
    std::string bytes;
    if (const std::uintmax_t size = fs::file_size(file, unknown); !unknown) { // A pipe has no size.
        requireWithinLimit(size);
        bytes.reserve(size);
    }
    std::array<char, 1 << 16> chunk{};
    while (stream.read(chunk.data(), chunk.size()) || stream.gcount() > 0) {
        requireWithinLimit(bytes.size() + stream.gcount());
        bytes.append(chunk.data(), stream.gcount());
    }
    if (stream.bad())
        throw InputError("{} cannot be read: {}.", file.string(), lastError().message());
    return bytes;
}

void writeFileAtomically(const fs::path& file, std::string_view bytes)
{
    writeFileAtomically(file, std::span(&bytes, 1));
}

void writeFileAtomically(const fs::path& file, std::span<const std::string_view> parts)
{
    std::error_code ignored;
    // Through a link and with the old permissions, as if the file had been written in place.
    const fs::path target = fs::is_symlink(file, ignored) ? fs::weakly_canonical(file) : fs::absolute(file);
    const fs::path draft = target.parent_path() / fmt::format(".{}.{}.part", target.filename().string(), ::getpid());
    std::error_code error = writeSynced(draft, parts);
    if (const fs::file_status old = fs::status(target, ignored); !error && fs::exists(old))
        fs::permissions(draft, old.permissions(), ignored);
    if (!error)
        fs::rename(draft, target, error);
    if (error) {
        fs::remove(draft, ignored);
        throw std::system_error(error, file.string() + " cannot be written");
    }
    syncFolder(target.parent_path());
}

} // namespace strata

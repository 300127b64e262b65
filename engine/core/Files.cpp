#include "core/Files.h"

#include "core/Draft.h"
#include "core/ReadError.h"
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

std::error_code writeSynced(int descriptor, std::span<const std::string_view> parts)
{
    for (const std::string_view part : parts) {
        if (const std::error_code error = writeAll(descriptor, part))
            return error;
    }
    return ::fsync(descriptor) == 0 ? std::error_code() : lastError();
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
        throw ReadError(file, lastError());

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
        throw ReadError(file, lastError());
    return bytes;
}

fs::path targetOf(const fs::path& file)
{
    constexpr int mostLinks = 40;
    std::error_code error;
    fs::path target = fs::absolute(file);
    // The canonical form leaves a link as it is if there is nothing yet where it leads.
    for (int links = 0; links < mostLinks && fs::is_symlink(target, error); ++links)
        target = target.parent_path() / fs::read_symlink(target, error);
    const fs::path real = fs::weakly_canonical(target, error);
    return error ? target : real;
}

void writeFileAtomically(const fs::path& file, std::string_view bytes)
{
    writeFileAtomically(file, std::span(&bytes, 1));
}

void writeFileAtomically(const fs::path& file, std::span<const std::string_view> parts)
{
    std::error_code ignored;
    // Through a link and with the old permissions, as if the file had been written in place.
    const fs::path target = fs::is_symlink(file, ignored) ? targetOf(file) : file;
    const Draft draft(target, Draft::Kind::File);
    std::error_code error = writeSynced(draft.descriptor(), parts);
    if (const fs::file_status old = fs::status(target, ignored); !error && fs::exists(old))
        fs::permissions(draft.path(), old.permissions(), ignored);
    if (!error)
        fs::rename(draft.path(), target, error);
    if (error)
        throw std::system_error(error, file.string() + " cannot be written");
    syncFolder(draft.path().parent_path());
}

} // namespace strata

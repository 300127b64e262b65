#include "exchange/hub/download/Blobs.h"

#include "exchange/hub/download/Module.h"

#include <fmt/core.h>

#include <sys/file.h>

#include <algorithm>
#include <thread>

namespace strata::hub {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sha1Digits = 40;
constexpr std::size_t sha256Digits = 64;
constexpr std::size_t maxNameLength = 100;

} // namespace

bool isHash(std::string_view text)
{
    return (text.size() == sha1Digits || text.size() == sha256Digits) &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool isPlainName(std::string_view name)
{
    const auto isPlain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
               c == '.';
    };
    return !name.empty() && name.size() <= maxNameLength && name.front() != '.' && std::ranges::all_of(name, isPlain);
}

std::int64_t bytesAt(const fs::path& path)
{
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(path, absent);
    return absent ? -1 : static_cast<std::int64_t>(size);
}

bool holdsFile(const fs::path& path, const HubFile& file, const Progress& progress)
{
    const auto matches = [&](const char* algorithm, const std::string& prefix) {
        std::string digest;
        moduleFunction<decltype(strataDigestFile)>("download", "strataDigestFile")(algorithm, prefix, path, progress,
                                                                                   digest);
        return digest == file.hash;
    };
    if (bytesAt(path) != file.bytes)
        return false;
    if (file.hash.size() == sha256Digits)
        return matches("sha256", {});
    // A mirror may give the SHA-1 of the bytes alone, without Git's heading.
    return file.hash.empty() || matches("sha1", fmt::format("blob {}", file.bytes) + '\0') || matches("sha1", {});
}

BlobLock::BlobLock(const fs::path& file, const Progress& progress) : m_file(nullptr, std::fclose)
{
    using namespace std::chrono_literals;
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    m_file.reset(std::fopen(file.c_str(), "ae"));
    if (!m_file)
        throw std::system_error(errno, std::generic_category(), file.string() + " cannot be written");
    // On a file system without locks, the hash still finds what two writers have spoilt.
    while (::flock(::fileno(m_file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        report(progress, "Waiting for another program's download", 0);
        std::this_thread::sleep_for(100ms);
    }
}

} // namespace strata::hub

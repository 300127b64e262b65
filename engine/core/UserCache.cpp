#include "core/UserCache.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Places.h"
#include "core/Random.h"

namespace strata {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes)
{
    return fmt::format("{:016x}", stableHash(bytes));
}

/// Empty for a user with no home.
fs::path fileFor(std::string_view category, std::string_view key)
{
    const fs::path folder = userCacheFolder();
    return folder.empty() ? folder : folder / category / digest(key);
}

} // namespace

std::optional<std::string> recallCached(std::string_view category, std::string_view key)
{
    try {
        const std::string stored = readFile(fileFor(category, key));
        const std::size_t lineEnd = stored.find('\n');
        std::string bytes = stored.substr(lineEnd + 1);
        if (stored.substr(0, lineEnd) == digest(bytes))
            return bytes;
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void keepCached(std::string_view category, std::string_view key, std::string_view bytes)
{
    const fs::path file = fileFor(category, key);
    try {
        fs::create_directories(file.parent_path());
        writeFileAtomically(file, fmt::format("{}\n{}", digest(bytes), bytes));
    } catch (const std::system_error&) {
        return; // It will be made again.
    }
}

} // namespace strata

#include "support/Support.h"

#include "core/Error.h"
#include "core/Files.h"

namespace strata::test {

std::filesystem::path sourcePath(const std::string& relative)
{
    return std::filesystem::path(STRATA_SOURCE_DIR) / relative;
}

std::filesystem::path publicData(const std::string& relative)
{
    return sourcePath("../shared/data/" + relative).lexically_normal();
}

std::string inputErrorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view bytes) const
{
    std::filesystem::path file = path() / name;
    std::filesystem::create_directories(file.parent_path());
    writeFileAtomically(file, bytes);
    return file;
}

std::map<std::string, std::unique_ptr<QObject> (*)()>& listedTests()
{
    static std::map<std::string, std::unique_ptr<QObject> (*)()> tests;
    return tests;
}

} // namespace strata::test

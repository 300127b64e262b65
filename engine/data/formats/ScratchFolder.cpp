#include "data/formats/ScratchFolder.h"

#include "core/Error.h"

#include <cerrno>
#include <cstdlib>

namespace strata::data {

ScratchFolder::ScratchFolder(const std::filesystem::path& parent)
{
    std::error_code error;
    std::filesystem::create_directories(parent, error);
    std::string name = parent / ".strata-XXXXXX";
    if (!error && !mkdtemp(name.data()))
        error = {errno, std::generic_category()};
    if (error)
        throw InputError("Nothing can be written in {}: {}.", parent.string(), error.message());
    m_path = name;
}

ScratchFolder::~ScratchFolder()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

} // namespace strata::data

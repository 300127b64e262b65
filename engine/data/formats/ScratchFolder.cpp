#include "data/formats/ScratchFolder.h"

#include "core/Error.h"

#include <atomic>
#include <system_error>

namespace strata::data {
namespace {

Draft scratchDraftIn(const std::filesystem::path& parent)
try {
    static std::atomic<int> made = 0;
    std::filesystem::create_directories(parent);
    return {parent / fmt::format("scratch-{}", ++made), Draft::Kind::Folder};
} catch (const std::system_error& error) {
    throw InputError("Nothing can be written in {}: {}.", parent.string(), error.code().message());
}

} // namespace

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) : m_draft(scratchDraftIn(parent)) {}

} // namespace strata::data

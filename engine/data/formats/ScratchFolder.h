#pragma once

#include "core/Draft.h"

#include <filesystem>

namespace strata::data {

/// A hidden folder for work that is not done yet, which is removed with all in it. See Draft.
class ScratchFolder {
public:
    /// Makes `parent` too. Throws InputError.
    explicit ScratchFolder(const std::filesystem::path& parent);

    const std::filesystem::path& path() const { return m_draft.path(); }

private:
    Draft m_draft;
};

} // namespace strata::data

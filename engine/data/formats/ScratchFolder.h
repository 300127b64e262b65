#pragma once

#include <filesystem>

namespace strata::data {

/// A hidden folder for work that is not done yet, which is removed with all in it.
class ScratchFolder {
public:
    /// Makes `parent` too. Throws InputError.
    explicit ScratchFolder(const std::filesystem::path& parent);
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
};

} // namespace strata::data

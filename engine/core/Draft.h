#pragma once

#include <filesystem>

namespace strata {

/// A hidden file or folder for work that is not done yet: ".NAME.PID.part". Its writer holds a lock on it, which the
/// system releases however the writer ends. So what a kill leaves can be told from what is still being written, and
/// the next process that makes a draft in the same folder removes it.
class Draft {
public:
    enum class Kind { File, Folder };

    /// An empty one beside `target`. Throws std::system_error, naming the target.
    Draft(const std::filesystem::path& target, Kind kind);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    /// Removes it with all in it, unless it has been renamed.
    ~Draft();

    const std::filesystem::path& path() const { return m_path; }
    /// A file's is open for writing.
    int descriptor() const { return m_descriptor; }

private:
    std::filesystem::path m_path;
    int m_descriptor = -1;
};

/// Judges by the name alone.
bool isDraft(const std::filesystem::path& path);

/// Removes the drafts in `folder` that have no writer any more, as far as it may.
void removeAbandonedDrafts(const std::filesystem::path& folder);

} // namespace strata

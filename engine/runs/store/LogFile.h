#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace strata {

/// A full disk, a quota or a limit on file sizes.
bool isLackOfSpace(const std::system_error& error);

/// A file that only grows. A failure is a std::system_error that names it, and then the call can be made again.
class LogFile {
public:
    /// Afterwards the file holds just `start`. As far as it already begins like that, it is not written again.
    explicit LogFile(std::filesystem::path file, std::string_view start = {});
    ~LogFile();
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;

    /// Add to it, and the next flush() appends that.
    std::string& pending() { return m_pending; }
    void flush();
    void sync();

private:
    void require(bool succeeded) const;

    std::filesystem::path m_file;
    int m_descriptor = -1;
    std::string m_pending;
    bool m_isSynced = false;
};

} // namespace strata

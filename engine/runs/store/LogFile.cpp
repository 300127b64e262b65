#include "runs/store/LogFile.h"

#include "core/Files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace strata {

namespace fs = std::filesystem;

bool isLackOfSpace(const std::system_error& error)
{
    const int code = error.code().value();
    return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

LogFile::LogFile(fs::path file, std::string_view start) : m_file(std::move(file))
{
    // A power cut can leave any bytes in a file that was never synced, even in place of its header.
    const std::string stored = fs::exists(m_file) ? readFile(m_file) : "";
    const auto kept = static_cast<std::size_t>(std::ranges::mismatch(stored, start).in1 - stored.begin());
    m_pending = start.substr(kept);
    m_descriptor = ::open(m_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    require(m_descriptor >= 0);
    if (::ftruncate(m_descriptor, static_cast<off_t>(kept)) != 0) {
        ::close(m_descriptor);
        require(false);
    }
}

LogFile::~LogFile()
{
    ::close(m_descriptor);
}

void LogFile::flush()
{
    while (!m_pending.empty()) {
        m_isSynced = false;
        const ssize_t written = ::write(m_descriptor, m_pending.data(), m_pending.size());
        require(written >= 0 || errno == EINTR);
        m_pending.erase(0, std::max<ssize_t>(written, 0));
    }
}

void LogFile::sync()
{
    flush();
    require(m_isSynced || ::fsync(m_descriptor) == 0);
    m_isSynced = true;
}

void LogFile::require(bool succeeded) const
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category(), m_file.string() + " cannot be written");
}

} // namespace strata

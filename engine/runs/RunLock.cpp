#include "runs/RunLock.h"

#include "core/Error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace strata {
namespace {

/// On a file system that has no locks, a run is still better written than refused.
bool takenByAnother(int descriptor, int operation)
{
    return ::flock(descriptor, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

} // namespace

RunLock::RunLock(const std::filesystem::path& folder)
    : m_descriptor(::open((folder / fileName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666))
{
    if (m_descriptor < 0)
        throw std::system_error(errno, std::generic_category(), folder.string() + " cannot be written");
    if (takenByAnother(m_descriptor, LOCK_EX)) {
        ::close(m_descriptor);
        throw InputError("{} is being written by another run.", folder.string());
    }
}

RunLock::~RunLock()
{
    ::close(m_descriptor);
}

bool RunLock::isHeld(const std::filesystem::path& folder)
{
    const int descriptor = ::open((folder / fileName).c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool held = takenByAnother(descriptor, LOCK_SH);
    ::close(descriptor);
    return held;
}

} // namespace strata

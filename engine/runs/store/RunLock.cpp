#include "runs/store/RunLock.h"

#include "core/Error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#include <utility>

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
    // Whoever asks isHeld() holds it for a moment too.
    for (int triesLeft = 20; takenByAnother(m_descriptor, LOCK_EX); --triesLeft) {
        if (triesLeft == 0) {
            ::close(m_descriptor);
            throw InputError("{} is being written by another run.", folder.string());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

RunLock::~RunLock()
{
    if (m_descriptor >= 0)
        ::close(m_descriptor);
}

RunLock::RunLock(RunLock&& other) noexcept : m_descriptor(std::exchange(other.m_descriptor, -1)) {}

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

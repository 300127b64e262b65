#pragma once

#include <filesystem>

namespace strata {

/// Held by the one process that writes a run. The system releases it however that process ends.
class RunLock {
public:
    /// Throws InputError if another holds it, and std::system_error if its file cannot be made.
    explicit RunLock(const std::filesystem::path& folder);
    ~RunLock();
    RunLock(RunLock&& other) noexcept;

    static bool isHeld(const std::filesystem::path& folder);

    static constexpr const char* fileName = ".lock";

private:
    int m_descriptor;
};

} // namespace strata

#include "core/Machine.h"

#include <fmt/core.h>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

namespace strata {
namespace {

/// What follows `key` on the first line that starts with it. Empty where there is no such file or line.
std::string field(const std::string& file, std::string_view key = {})
{
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(key))
            return line.substr(std::min(line.find_first_not_of(":\t ", key.size()), line.size()));
    }
    return {};
}

/// 0 for a word such as "max".
std::int64_t leadingNumber(const std::string& text)
{
    std::int64_t number = 0;
    std::istringstream(text) >> number;
    return number;
}

int physicalCores()
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        std::set<std::string> cores;
        for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (!CPU_ISSET(cpu, &allowed))
                continue;
            const auto siblings =
                field(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
            cores.insert(siblings.empty() ? std::to_string(cpu) : siblings);
        }
        return static_cast<int>(cores.size());
    }
#endif
    return static_cast<int>(std::thread::hardware_concurrency());
}

/// Tightens the limits by one group's files, under the names of either version.
void applyGroup(const std::filesystem::path& group, GroupLimits& limits)
{
    double quota = 0;
    double period = 0;
    const std::string share =
        field(group / "cpu.max") + field(group / "cpu.cfs_quota_us") + ' ' + field(group / "cpu.cfs_period_us");
    if (std::istringstream(share) >> quota >> period && quota > 0 && period > 0)
        limits.cores = std::min(limits.cores, static_cast<int>(std::ceil(quota / period)));

    // Cached files count against the limit too, but give way.
    for (const auto& [file, used] : {std::pair("memory.max", "anon "), {"memory.limit_in_bytes", "total_rss "}}) {
        if (const std::int64_t limit = leadingNumber(field(group / file)); limit > 0)
            limits.freeBytes = std::min(limits.freeBytes, limit - leadingNumber(field(group / "memory.stat", used)));
    }
}

} // namespace

GroupLimits groupLimits(const std::string& root)
{
    GroupLimits limits;
    std::ifstream memberships(root + "/proc/self/cgroup");
    for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                                std::getline(memberships, controllers, ':') &&
                                                std::getline(memberships, path);) {
        // A container sees its own group at the top, whatever its path.
        std::filesystem::path group = std::filesystem::path(root + "/sys/fs/cgroup") / controllers;
        applyGroup(group, limits);
        for (const std::filesystem::path& name : std::filesystem::path(path).relative_path())
            applyGroup(group /= name, limits);
    }
    return limits;
}

int usableCores()
{
    return std::max(std::min(physicalCores(), groupLimits().cores), 1);
}

std::int64_t availableMemory()
{
    const std::int64_t page = sysconf(_SC_PAGE_SIZE);
    std::int64_t bytes = leadingNumber(field("/proc/meminfo", "MemAvailable")) * 1024;
    if (bytes == 0)
        bytes = sysconf(_SC_PHYS_PAGES) * page;
    bytes = std::min(bytes, groupLimits().freeBytes);
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        bytes = std::min<std::int64_t>(bytes, limit.rlim_cur - leadingNumber(field("/proc/self/statm")) * page);
    return std::max<std::int64_t>(bytes, 0);
}

std::string processorName()
{
    const std::string name = field("/proc/cpuinfo", "model name");
    return name.empty() ? "CPU" : name;
}

} // namespace strata

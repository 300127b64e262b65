#include "core/ParallelFor.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace strata {

void parallelFor(std::size_t count, int threads, std::string_view task, const Progress& progress,
                 const std::function<void(std::size_t)>& work)
{
    // Neighbours go to one thread, since they often lie side by side on the disk.
    const std::size_t chunk = std::clamp<std::size_t>(count / 1024, 1, 256);
    std::atomic<std::size_t> next = 0;
    const auto takeChunks = [&](const Progress& told) {
        try {
            for (std::size_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
                report(told, task, static_cast<std::int64_t>(first), static_cast<std::int64_t>(count));
                for (std::size_t at = first; at < std::min(first + chunk, count); ++at)
                    work(at);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> workers(std::clamp<std::size_t>(count, 1, threads) - 1);
    for (std::future<void>& worker : workers)
        worker = std::async(std::launch::async, takeChunks, Progress());
    takeChunks(progress);
    for (std::future<void>& worker : workers)
        worker.get();
}

} // namespace strata

#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

namespace strata::gpu::cuda {

/// One replica's seat at a barrier for those that hold the same ticket in this process. Nobody waits for a replica that
/// has left.
class Rendezvous {
public:
    explicit Rendezvous(const std::string& ticket);
    Rendezvous(const Rendezvous&) = delete;
    Rendezvous& operator=(const Rendezvous&) = delete;
    /// Leaving because of an exception counts as fail().
    ~Rendezvous();

    /// Waits for the others. False if one of them has left.
    [[nodiscard]] bool meet();

    /// Tells the others that this replica's share of a sum may never come.
    void fail();
    bool hasFailed() const;

private:
    struct Shared {
        std::mutex mutex;
        std::condition_variable changed;
        int seats = 0;
        int waiting = 0;
        std::int64_t meetings = 0;
        bool isDeserted = false;
        bool hasFailed = false;
    };

    std::shared_ptr<Shared> m_shared;
};

} // namespace strata::gpu::cuda

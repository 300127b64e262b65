#include "parallel/ThreadTeam.h"

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

namespace strata {
namespace {

/// What one member brings to a call.
struct Part {
    std::span<float> values;
    std::span<std::byte> bytes;
    const std::string* given = nullptr;
    std::vector<std::string>* gathered = nullptr;
};

using Parts = std::vector<Part>;

/// One call, as all members make it. Its work is done once, when the last has arrived.
struct Round {
    Parts parts;
    int arrived = 0;
    std::shared_future<void> work;
};

struct Hub {
    std::mutex mutex;
    std::condition_variable changed;
    /// Those that still wait for a member, by their number.
    std::map<std::int64_t, std::shared_ptr<Round>> open;
    std::optional<std::string> failure;
};

/// In the order of the ranks, whoever came first.
void addUp(const Parts& parts)
{
    const std::span<float> total = parts.front().values;
    for (const Part& part : std::span(parts).subspan(1))
        std::ranges::transform(total, part.values, total.begin(), std::plus());
    for (const Part& part : std::span(parts).subspan(1))
        std::ranges::copy(total, part.values.begin());
}

void spread(const Parts& parts)
{
    for (const Part& part : std::span(parts).subspan(1))
        std::ranges::copy(parts.front().bytes, part.bytes.begin());
}

void collect(const Parts& parts)
{
    for (const Part& to : parts) {
        for (const Part& from : parts)
            to.gathered->push_back(*from.given);
    }
}

class ThreadTeam final : public Team {
public:
    ThreadTeam(std::shared_ptr<Hub> hub, int rank, int size) : m_hub(std::move(hub)), m_rank(rank), m_size(size) {}
    ~ThreadTeam() override { ThreadTeam::abandon("A replica has ended."); }

    int rank() const override { return m_rank; }
    int size() const override { return m_size; }

    void broadcast(std::span<std::byte> bytes) override { await(*enter({.bytes = bytes}, spread)); }

    std::vector<std::string> gather(const std::string& own) override
    {
        std::vector<std::string> all;
        await(*enter({.given = &own, .gathered = &all}, collect));
        return all;
    }

    void sum(std::span<float> values) override { await(*enter({.values = values}, addUp)); }

    void beginSum(std::span<float> values) override
    {
        m_begun.push_back(enter({.values = values}, addUp, std::launch::async));
    }

    void finishSums() override
    {
        for (const std::shared_ptr<Round>& round : m_begun)
            await(*round);
        m_begun.clear();
    }

    void abandon(const std::string& reason) override
    {
        const std::lock_guard lock(m_hub->mutex);
        if (!m_hub->failure)
            m_hub->failure = reason;
        m_hub->changed.notify_all();
        for (const std::shared_ptr<Round>& round : std::exchange(m_begun, {})) {
            if (round->work.valid())
                round->work.wait();
        }
    }

    bool isAbandoned() const override
    {
        const std::lock_guard lock(m_hub->mutex);
        return m_hub->failure.has_value();
    }

private:
    std::shared_ptr<Round> enter(Part part, void (*work)(const Parts&), std::launch launch = std::launch::deferred)
    {
        const std::lock_guard lock(m_hub->mutex);
        if (m_hub->failure)
            throw std::runtime_error(*m_hub->failure);
        const std::int64_t number = m_rounds++;
        if (!m_hub->open.contains(number))
            m_hub->open[number] = std::make_shared<Round>(Round{.parts = Parts(m_size)});
        std::shared_ptr<Round> round = m_hub->open[number];
        round->parts[m_rank] = part;
        if (++round->arrived == m_size) {
            round->work = std::async(launch, work, std::move(round->parts));
            m_hub->open.erase(number);
            m_hub->changed.notify_all();
        }
        return round;
    }

    void await(const Round& round)
    {
        std::unique_lock lock(m_hub->mutex);
        m_hub->changed.wait(lock, [&] { return round.work.valid() || m_hub->failure; });
        if (!round.work.valid())
            throw std::runtime_error(*m_hub->failure);
        const std::shared_future<void> work = round.work;
        lock.unlock();
        work.get();
    }

    std::shared_ptr<Hub> m_hub;
    int m_rank;
    int m_size;
    std::int64_t m_rounds = 0;
    std::vector<std::shared_ptr<Round>> m_begun;
};

} // namespace

std::vector<std::unique_ptr<Team>> makeThreadTeam(int size)
{
    const auto hub = std::make_shared<Hub>();
    std::vector<std::unique_ptr<Team>> members(size);
    for (int rank = 0; rank < size; ++rank)
        members[rank] = std::make_unique<ThreadTeam>(hub, rank, size);
    return members;
}

} // namespace strata

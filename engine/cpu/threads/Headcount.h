#pragma once

namespace strata::cpu {

/// What a team's threads went through over a stretch of time, in seconds.
struct Load {
    double elapsed = 0;
    /// Summed over the team: ready to run, but without a core.
    double queued = 0;
    /// The processor time of the whole process, with its loader and its window.
    double used = 0;
};

/// How many of a team's threads are worth using. One that shares its core with another program is often set aside in
/// the middle of its share, and all the others then wait for it. So as many threads rest as had no core, and they try
/// again after a time that doubles while the machine stays busy.
class Headcount {
public:
    /// In reviews.
    static constexpr int longestRest = 32;

    explicit Headcount(int size) : m_size(size), m_active(size) {}

    int size() const { return m_size; }
    int active() const { return m_active; }

    void review(const Load& load);

private:
    int m_size;
    int m_active;
    int m_restLeft = 0;
    int m_nextRest = 1;
};

} // namespace strata::cpu

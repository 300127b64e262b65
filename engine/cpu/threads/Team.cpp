#include "cpu/threads/Team.h"

#include <sched.h>
#include <strings.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>

namespace strata::cpu {
namespace {

using Duration = std::chrono::steady_clock::duration;

enum class HelperState { Starting, Idle, Offered, Working, Dismissed };

thread_local bool isInJob = false;

/// By default it bridges the gaps between one step's operations, and is well under a time slice.
Duration spinBeforeSleep()
{
    const char* policy = std::getenv("OMP_WAIT_POLICY");
    if (policy && strcasecmp(policy, "passive") == 0)
        return Duration::zero();
    if (policy && strcasecmp(policy, "active") == 0)
        return Duration::max();
    return std::chrono::microseconds(500);
}

/// Dying gradients pass through the denormal numbers, on which a processor can be a hundred times slower.
void flushDenormals()
{
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

/// Keeps an exception in `failure`, since a job must not be left while others are still at it.
void doShare(int share, const std::function<void(int)>& work, std::exception_ptr& failure)
{
    const bool wasInJob = std::exchange(isInJob, true);
    try {
        work(share);
    } catch (...) {
        failure = std::current_exception();
    }
    isInJob = wasInJob;
}

} // namespace

/// The leader writes the job while the state is Idle. Whoever moves the state on from Offered does the share.
struct alignas(64) Team::Helper {
    ~Helper() { state.set(HelperState::Dismissed); }

    Flag<HelperState> state;
    const std::function<void(int)>* work = nullptr;
    pid_t id = 0;
    /// A resting helper sleeps as soon as it is done.
    std::atomic<bool> rests = false;
    /// Where the leader offered the last share, and where the helper last began one.
    std::atomic<int> leadersCore = -1;
    std::atomic<int> core = -1;
    std::exception_ptr failure;
    std::jthread thread;
};

Team& Team::own()
{
    thread_local Team team;
    return team;
}

Team::Team() : m_spin(spinBeforeSleep()) {}

Team::~Team() = default;

int Team::size() const
{
    return isInJob ? 1 : m_headcount.size();
}

void Team::resize(int size)
{
    flushDenormals();
    if (size == m_headcount.size())
        return;
    m_helpers.clear();
    m_meter.reset();
    m_headcount = Headcount(size);
}

int Team::available()
{
    if (size() == 1)
        return 1;
    hire(size());
    if (!m_meter) {
        m_meter.emplace(threadIds());
    } else if (m_meter->isDue()) {
        m_headcount.review(m_meter->read(threadIds()));
        for (int share = 1; share < size(); ++share)
            m_helpers[share - 1]->rests = share >= m_headcount.active();
    }
    return m_headcount.active();
}

void Team::run(int shares, const std::function<void(int)>& work)
{
    hire(shares);
    const auto helpers = std::span(m_helpers).first(shares - 1);
    for (const std::unique_ptr<Helper>& helper : helpers) {
        helper->work = &work;
        helper->leadersCore.store(sched_getcpu(), std::memory_order_relaxed);
        helper->state.set(HelperState::Offered);
    }
    std::exception_ptr failure;
    doShare(0, work, failure);
    for (int share = 1; share < shares; ++share) {
        if (helpers[share - 1]->state.replace(HelperState::Offered, HelperState::Idle))
            doShare(share, work, failure);
    }
    for (const std::unique_ptr<Helper>& helper : helpers) {
        helper->state.waitWhile(HelperState::Working, spinFor(helper->core));
        if (helper->failure)
            failure = std::exchange(helper->failure, nullptr);
    }
    if (failure)
        std::rethrow_exception(failure);
}

void Team::hire(int threads)
{
    for (int share = static_cast<int>(m_helpers.size()) + 1; share < threads; ++share) {
        auto helper = std::make_unique<Helper>();
        helper->thread = std::jthread(&Team::serve, this, std::ref(*helper), share);
        helper->state.waitWhile(HelperState::Starting, Duration::zero());
        m_helpers.push_back(std::move(helper));
    }
}

void Team::serve(Helper& helper, int share)
{
    flushDenormals();
    helper.id = gettid();
    helper.state.set(HelperState::Idle);
    while (helper.state.get() != HelperState::Dismissed) {
        helper.state.waitWhile(HelperState::Idle, helper.rests ? Duration::zero() : spinFor(helper.leadersCore));
        if (helper.state.replace(HelperState::Offered, HelperState::Working)) {
            helper.core.store(sched_getcpu(), std::memory_order_relaxed);
            doShare(share, *helper.work, helper.failure);
            helper.state.set(HelperState::Idle);
        }
    }
}

Duration Team::spinFor(int core) const
{
    return core == sched_getcpu() ? Duration::zero() : m_spin;
}

std::vector<pid_t> Team::threadIds() const
{
    std::vector<pid_t> ids(m_headcount.size(), gettid());
    std::transform(m_helpers.begin(), m_helpers.begin() + m_headcount.size() - 1, ids.begin() + 1,
                   [](const std::unique_ptr<Helper>& helper) { return helper->id; });
    return ids;
}

} // namespace strata::cpu

// What monitoring costs, and that it raises no false alarm. Each command exits with 1 if it misses its target.
//   MonitoringBench cost FILE [KEY=VALUE...]      the time of a run with monitoring over that of one without
//   MonitoringBench memory FILE [KEY=VALUE...]    resident memory over 100,000 steps
//   MonitoringBench healthy FILE [KEY=VALUE...]   the findings of two epochs

#include "core/Files.h"
#include "core/Text.h"
#include "diagnostics/Snapshot.h"
#include "runs/loop/Run.h"
#include "support/Support.h"

#include <QScopeGuard>
#include <fmt/core.h>

#include <chrono>
#include <future>
#include <semaphore>
#include <sstream>

#include <unistd.h>

using namespace strata;
using Clock = std::chrono::steady_clock;

namespace {

class Runner : public RunObserver {
public:
    RunRecord run(const Experiment& experiment)
    {
        RunRecord record = train({.experiment = experiment, .folder = m_scratch / "run"}, *this, {}).value();
        if (record.state != RunState::Finished)
            throw std::runtime_error(record.failure);
        return record;
    }

    std::string storedSize() const { return formatBytes(std::filesystem::file_size(m_scratch / "run/inside.jsonl")); }

private:
    test::Scratch m_scratch;
};

/// One of two runs that take turns every few steps, so that whatever else slows the machine slows both.
class Contestant : public Runner {
public:
    double race(const Experiment& experiment, Contestant& rival)
    {
        m_rival = &rival;
        turn.acquire();
        const auto leave = qScopeGuard([&rival] {
            rival.m_isAlone = true;
            rival.turn.release();
        });
        run(experiment);
        return std::chrono::duration<double>(m_spent + (Clock::now() - m_since)).count();
    }

    std::binary_semaphore turn{0};

private:
    void progressed(const RunProgress& progress) override
    {
        constexpr int stepsInATurn = 20;
        if (progress.phase == RunPhase::Preparing || progress.step < m_turnEnds || m_isAlone)
            return;
        if (m_turnEnds > 0) // Opening the data is not counted.
            m_spent += Clock::now() - m_since;
        m_turnEnds = progress.step + stepsInATurn;
        m_rival->turn.release();
        turn.acquire();
        m_since = Clock::now();
    }

    Contestant* m_rival = nullptr;
    bool m_isAlone = false;
    std::int64_t m_turnEnds = 0;
    Clock::time_point m_since;
    Clock::duration m_spent{};
};

bool cost(const Experiment& experiment)
{
    Experiment unwatched = experiment;
    unwatched.training.settings.set("monitoring", false);
    Contestant with;
    Contestant without;
    std::future<double> rival = std::async(std::launch::async, [&] { return without.race(unwatched, with); });
    with.turn.release();
    const double seconds = with.race(experiment, without);
    const double plain = rival.get();
    fmt::print("{:.2f} s with monitoring and {:.2f} s without: {:+.1f}%. inside.jsonl has {}.\n", seconds, plain,
               100 * (seconds / plain - 1), with.storedSize());
    return seconds < 1.03 * plain;
}

class MemoryGauge : public Runner {
public:
    /// By step.
    std::map<std::int64_t, std::int64_t> bytes;

private:
    void progressed(const RunProgress& progress) override
    {
        if (progress.step == 0 || progress.step % 10'000 != 0 || bytes.contains(progress.step))
            return;
        std::int64_t pages = 0;
        std::istringstream(readFile("/proc/self/statm")) >> pages >> pages;
        bytes[progress.step] = pages * sysconf(_SC_PAGESIZE);
    }
};

bool memory(Experiment experiment)
{
    experiment.training.settings.set("epochs", {}).set("steps", std::int64_t{100'000});
    MemoryGauge gauge;
    gauge.run(experiment);
    for (const auto& [step, bytes] : gauge.bytes)
        fmt::print("Step {:>7}: {:.2f} MiB\n", formatCount(step), static_cast<double>(bytes) / 0x1p20);
    fmt::print("inside.jsonl has {}.\n", gauge.storedSize());
    // The smallest thing that could be kept for each step, a double, would add 625 KiB.
    return gauge.bytes.at(100'000) - gauge.bytes.at(20'000) < 512 * 1024;
}

class Listener : public Runner {
public:
    int findings = 0;
    float deadShare = 0;

private:
    void said(const RunMessage& message) override
    {
        fmt::print("Step {}: {} {}\n", message.step, message.text, message.evidence);
        findings += message.isFinding() ? 1 : 0;
    }

    void snapped(const Snapshot& snapshot) override
    {
        for (const LayerSnapshot& layer : snapshot.layers)
            deadShare = std::max(deadShare, layer.deadShare.value_or(0));
    }
};

bool healthy(Experiment experiment)
{
    experiment.training.settings.set("steps", {}).set("epochs", std::int64_t{2});
    Listener listener;
    const RunRecord record = listener.run(experiment);
    const std::string metric = record.last.decidingMetric();
    fmt::print("{} in {}; {} {:.4g}; at most {:.0f}% of a layer's units were dead.\n",
               counted(listener.findings, "finding"), counted(record.steps, "step"), metric,
               record.last.find(metric).value_or(0), 100 * listener.deadShare);
    return listener.findings == 0;
}

} // namespace

int main(int count, char** arguments)
try {
    const std::map<std::string, std::function<bool(const Experiment&)>> commands{
        {"cost", cost}, {"memory", memory}, {"healthy", healthy}};
    if (count < 3 || !commands.contains(arguments[1]))
        throw std::runtime_error("Usage: MonitoringBench cost|memory|healthy FILE [KEY=VALUE...]");
    return commands.at(arguments[1])(loadExperiment(arguments[2], {arguments + 3, arguments + count})) ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}

#include "runs/RunFollower.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "diagnostics/Snapshot.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunJson.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// Several rows of metrics.csv, whose times no second run repeats.
constexpr std::size_t tailBytes = 256;
/// Longer than most validations, during which nothing is written.
constexpr std::chrono::minutes longestSilence(2);

/// Empty for a file that is not there, or is shorter.
std::string readFrom(const fs::path& file, std::int64_t offset)
{
    std::ifstream stream(file, std::ios::binary);
    if (std::error_code unknown; !stream && fs::exists(file, unknown))
        throw InputError("{} cannot be read.", file.string());
    std::ostringstream bytes;
    if (stream.seekg(offset))
        bytes << stream.rdbuf();
    return std::move(bytes).str();
}

/// A damaged line becomes a warning: the curves are worth seeing without it.
template <typename Use>
void parseLines(std::string_view text, const fs::path& file, std::int64_t number, RunLog& history, const Use& use)
{
    for (; !text.empty(); ++number) {
        const std::string_view line = takeUntil(text, '\n');
        try {
            use(line, fmt::format("{}, line {}", file.string(), number));
        } catch (const InputError& error) {
            history.messages.push_back({.level = RunMessage::Level::Warning, .text = error.what()});
        }
    }
}

} // namespace

std::optional<std::string> RunFollower::Place::advance(const fs::path& file)
{
    std::string text = readFrom(file, bytes - std::ssize(tail));
    if (!text.starts_with(tail))
        return std::nullopt;
    // A shared disk can show a file's new length before its new bytes, which then read as zeros.
    text.resize(text.rfind('\n', text.find('\0')) + 1);
    const std::size_t known = tail.size();
    tail = text.substr(text.size() - std::min(text.size(), tailBytes));
    text.erase(0, known);
    bytes += std::ssize(text);
    lines += std::ranges::count(text, '\n');
    return text;
}

RunNews RunFollower::poll()
{
    // The record comes first: once it says that the run is over, the files that are read after it are complete.
    const RunFolder run(m_folder);
    m_folder = run.path();
    RunNews news{.record = run.record()};

    Places places = m_places;
    const bool isSameRun =
        m_record && m_record->started == news.record.started && m_record->plannedSteps == news.record.plannedSteps;
    std::optional<RunLog> history = isSameRun ? read(places) : std::nullopt;
    if (!history) {
        places = {};
        news.experiment = run.experiment();
        history = read(places);
    }
    news.history = std::move(*history);
    m_places = std::move(places);
    noticeLifeWithoutLock(news);
    return news;
}

std::optional<RunLog> RunFollower::read(Places& places) const
{
    const Places before = places;
    const fs::path metricsFile = m_folder / RunFolder::metricsFile;
    const fs::path messagesFile = m_folder / RunFolder::messagesFile;
    const fs::path snapshotsFile = m_folder / RunFolder::snapshotsFile;
    const std::optional<std::string> messages = places.messages.advance(messagesFile);
    const std::optional<std::string> snapshots = places.snapshots.advance(snapshotsFile);
    const std::optional<std::string> metrics = places.metrics.advance(metricsFile);
    if (!messages || !snapshots || !metrics)
        return std::nullopt;
    if (std::error_code unknown; metrics->empty() && !fs::exists(metricsFile, unknown))
        throw InputError("{} does not exist.", metricsFile.string());

    RunLog history;
    parseMetrics(*metrics, metricsFile, before.metrics.lines + 1, history.curves);
    parseLines(*messages, messagesFile, before.messages.lines + 1, history,
               [&](std::string_view line, const std::string& source) {
                   history.messages.push_back(parseMessage(line, source));
               });
    parseLines(*snapshots, snapshotsFile, before.snapshots.lines + 1, history,
               [&](std::string_view line, const std::string& source) {
                   history.snapshots.push_back(std::make_shared<Snapshot>(parseSnapshot(line, source)));
               });
    return history;
}

/// Some shared disks keep a lock from other machines, and a run there looks dead. But a dead run does not grow.
void RunFollower::noticeLifeWithoutLock(RunNews& news)
{
    const std::optional<RunRecord> before = std::exchange(m_record, news.record);
    const auto now = std::chrono::steady_clock::now();
    if (news.record.failure != processDiedFailure)
        m_grewWithoutLock.reset();
    else if (!news.experiment && before->failure == processDiedFailure && !news.history.empty())
        m_grewWithoutLock = now;
    if (m_grewWithoutLock && now - *m_grewWithoutLock < longestSilence) {
        news.record.state = RunState::Running;
        news.record.failure.clear();
    }
}

} // namespace strata

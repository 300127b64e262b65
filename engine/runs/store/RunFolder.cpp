#include "runs/store/RunFolder.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "core/Places.h"
#include "experiment/Migration.h"
#include "runs/store/RunJson.h"
#include "runs/store/RunLock.h"

#include <fmt/format.h>

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t maxRecordBytes = 16 << 20;
constexpr std::size_t maxStemBytes = 60;

RunRecord readRecord(const fs::path& folder)
{
    const fs::path file = folder / RunFolder::recordFile;
    return parseRunRecord(readFile(file, maxRecordBytes), file.string());
}

std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    const auto number = parseNumber<std::int64_t>(text);
    return number >= 0 ? number : std::nullopt;
}

/// The 3 of "fashion-cnn-3", or 0.
std::int64_t runNumber(const fs::path& folder)
{
    const std::string name = folder.filename().string();
    return wholeNumber(std::string_view(name).substr(name.rfind('-') + 1)).value_or(0);
}

/// Lower-case words joined by hyphens. Letters beyond ASCII stay as they are.
std::string stemFor(std::string_view title)
{
    std::string stem;
    for (const unsigned char byte : title) {
        const bool continuesLetter = byte >= 0x80 && byte < 0xC0;
        if (stem.size() >= maxStemBytes && !continuesLetter)
            break;
        if (byte >= 'A' && byte <= 'Z')
            stem += static_cast<char>(byte - 'A' + 'a');
        else if (byte >= 0x80 || (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9'))
            stem += static_cast<char>(byte);
        else if (!stem.empty() && !stem.ends_with('-'))
            stem += '-';
    }
    if (stem.ends_with('-'))
        stem.pop_back();
    return stem.empty() ? "run" : stem;
}

} // namespace

RunFolder::RunFolder(const fs::path& folder)
{
    std::error_code error;
    m_path = fs::canonical(folder, error);
    if (error)
        throw InputError("{} does not exist.", folder.string());
    if (!isRunFolder(m_path))
        throw InputError("{} is not a run. A run is the folder that training writes, with {} in it.", folder.string(),
                         recordFile);
    m_record = readRecord(m_path);
    if (m_record.state != RunState::Running || RunLock::isHeld(m_path))
        return;
    m_record = readRecord(m_path); // It may have ended in good order just now.
    if (m_record.state == RunState::Running) {
        m_record.state = RunState::Failed;
        m_record.failure = processDiedFailure;
    }
}

Experiment RunFolder::experiment(const std::vector<std::string>& overrides) const
{
    std::vector<std::string> settings = m_record.format == 1 ? format1Defaults() : std::vector<std::string>{};
    settings.insert(settings.end(), overrides.begin(), overrides.end());
    Experiment stored = loadExperiment(m_path / experimentFile, settings);
    if (!overrides.empty()) // The run's own paths are absolute, so any other was typed just now.
        stored.folder = fs::current_path();
    return stored;
}

Curves RunFolder::curves() const
{
    return readMetrics(m_path / metricsFile);
}

std::vector<RunMessage> RunFolder::messages() const
{
    const fs::path file = m_path / messagesFile;
    return parseMessages(readFile(file), file.string());
}

Checkpoint RunFolder::checkpoint(const std::string& which) const
{
    const std::optional<std::int64_t> step = wholeNumber(which);
    if (!step && which != "best" && which != "last")
        throw InputError(R"("{}" names no checkpoint. Give best, last or a step.)", which);
    const auto files = checkpointFiles(m_path / checkpointsFolder);
    if (files.empty())
        throw InputError("{} has no checkpoint: the run {}.", m_path.string(),
                         m_record.state == RunState::Running ? "has not saved one yet" : "ended before it saved one");

    if (step && !files.contains(*step)) {
        std::vector<std::int64_t> steps;
        steps.reserve(files.size());
        for (const auto& [kept, file] : files)
            steps.push_back(kept);
        throw InputError("{} has no checkpoint at step {}. It has them at: {}.", m_path.string(), *step,
                         fmt::join(steps, ", "));
    }
    if (step)
        return readCheckpoint(files.at(*step));
    if (which == "best" && !m_record.best.values.empty() && files.contains(m_record.best.step))
        return readCheckpoint(files.at(m_record.best.step));
    if (which == "best" && !m_record.best.values.empty())
        throw InputError("{}: the best checkpoint, of step {}, is gone. Ask for the last one, or for a step.",
                         m_path.string(), m_record.best.step);
    return readCheckpoint(files.rbegin()->second);
}

bool isRunFolder(const fs::path& folder)
{
    std::error_code unreadable;
    return fs::is_regular_file(folder / RunFolder::recordFile, unreadable);
}

std::optional<RunFolder> runOfWeights(const fs::path& source)
{
    if (isRunFolder(source))
        return RunFolder(source);
    std::error_code absent;
    const fs::path folder = fs::weakly_canonical(source, absent).parent_path();
    if (folder.filename() == RunFolder::checkpointsFolder && isRunFolder(folder.parent_path()))
        return RunFolder(folder.parent_path());
    return {};
}

std::vector<RunFolder> listRuns(const fs::path& parent)
{
    std::vector<RunFolder> runs;
    std::error_code error;
    for (fs::directory_iterator entry(parent, error); !error && entry != end(entry); entry.increment(error)) {
        try {
            runs.emplace_back(entry->path());
        } catch (const InputError&) {
            continue; // Opening it by name tells what is wrong with it.
        }
    }
    std::ranges::sort(runs, std::greater(), [](const RunFolder& run) {
        return std::tuple(run.record().started, runNumber(run.path()), std::string_view(run.path().native()));
    });
    return runs;
}

fs::path defaultRunsFolder()
{
    return fs::absolute(userDataFolder() / "runs");
}

fs::path newRunPath(const fs::path& parent, std::string_view title)
{
    const std::string stem = stemFor(title);
    std::uint64_t highest = 0;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, absent)) {
        const std::int64_t number = runNumber(entry.path());
        if (entry.path().filename() == fmt::format("{}-{}", stem, number))
            highest = std::max<std::uint64_t>(highest, number);
    }
    return parent / fmt::format("{}-{}", stem, highest + 1);
}

} // namespace strata

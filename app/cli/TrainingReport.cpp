#include "cli/TrainingReport.h"

#include "cli/Terminal.h"
#include "core/Text.h"
#include "diagnostics/Diagnosis.h"
#include "tasks/Metric.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace strata::cli {
namespace {

using namespace std::chrono_literals;
using Level = RunMessage::Level;

constexpr auto barInterval = 100ms;
constexpr auto logInterval = 10s;
constexpr int narrowestBar = 10;
constexpr int widestBar = 40;
constexpr std::string_view eraseToEnd = "\x1b[K";

/// "accuracy 90.12%", "loss 0.2731"
std::string formatScore(std::string_view measure, double value)
{
    return fmt::format("{} {}", measure, metricNamed(measure).format(value));
}

std::string formatSpeed(double samplesPerSecond)
{
    return samplesPerSecond < 10 ? fmt::format("{:.1f} samples/s", samplesPerSecond)
                                 : formatCount(std::llround(samplesPerSecond)) + " samples/s";
}

/// So that a command can be pasted into a shell.
std::string shellWord(const std::filesystem::path& path)
{
    std::string text = path.string();
    if (text.find_first_of(" \t\n\"#$&'()*;<>?[\\]`{|}~!") == std::string::npos)
        return text;
    std::string quoted = "'";
    for (const char letter : text)
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

/// What there is to say of the progress, the most useful first.
std::vector<std::string> describe(const RunProgress& progress)
{
    if (progress.phase == RunPhase::Preparing)
        return {progress.task.empty() ? "Preparing" : printable(progress.task)};
    std::vector<std::string> parts{
        fmt::format("epoch {}/{}", formatCount(progress.epoch()), formatCount(progress.epochs()))};
    if (progress.phase != RunPhase::Training)
        parts.emplace_back(progress.phase == RunPhase::Validating ? "validating" : "saving");
    else if (progress.loss)
        parts.push_back(formatScore("loss", *progress.loss));
    if (progress.samplesPerSecond)
        parts.push_back(formatSpeed(*progress.samplesPerSecond));
    if (progress.secondsLeft)
        parts.push_back(formatDuration(*progress.secondsLeft) + " left");
    parts.push_back(fmt::format("step {}/{}", formatCount(progress.step), formatCount(progress.length.steps)));
    return parts;
}

/// Never as wide as the terminal, since a line that wraps cannot be redrawn.
std::string barLine(const RunProgress& progress, int columns)
{
    const double done = static_cast<double>(progress.step) / std::max<double>(progress.length.steps, 1);
    const int cells = std::min(std::max(columns - 90, narrowestBar), widestBar);
    std::string bar = fmt::format("{:3}% ", static_cast<int>(100 * done));
    for (int cell = 0; cell < cells; ++cell)
        bar += cell < static_cast<int>(done * cells) ? "█" : "░";

    std::vector<std::string> parts = describe(progress);
    if (progress.phase != RunPhase::Preparing)
        parts.insert(parts.begin(), bar);
    std::string line;
    for (const std::string& part : parts) {
        const std::string longer = line.empty() ? part : fmt::format("{}  {}", line, part);
        if (displayWidth(longer) >= columns)
            break;
        line = longer;
    }
    return line;
}

} // namespace

void TrainingReport::recorded(const RunRecord& record)
{
    if (std::exchange(m_announced, true))
        return;
    m_step = record.steps;
    say(Level::Note, fmt::format("Training {} on {} for {}, on {}.", counted(record.trainable, "parameter"),
                                 counted(record.trainingSamples, "sample"), counted(record.plannedSteps, "step"),
                                 record.deviceDescription));
    say(Level::Note, fmt::format("The run is in {}", m_folder.string()));
}

void TrainingReport::measured(const Scalar& scalar)
{
    if (comesFromValidating(scalar.metric))
        m_scores.push_back(scalar);
}

void TrainingReport::said(const RunMessage& message)
{
    if (!m_scores.empty()) // What a validation gives rise to follows its line.
        reportScores();
    say(message.level, message.text);
    if (!message.isFinding())
        return;
    say(Level::Note, "  " + message.evidence);
    say(Level::Note, "  " + message.advice);
    if (message.topic == topicName(Topic::Divergence)) {
        say(Level::Note, fmt::format("  To restart at a tenth of the rate: strata-cli fork {} --rate-factor 0.1",
                                     shellWord(m_folder)));
    } else if (message.topic == topicName(Topic::BatchNormGap) && message.level == Level::Warning) {
        say(Level::Note, fmt::format("  To recalibrate: strata-cli steer {0} --recalibrate, or once it has ended, "
                                     "strata-cli fork {0} --recalibrate",
                                     shellWord(m_folder)));
    }
}

void TrainingReport::progressed(const RunProgress& progress)
{
    const bool newPhase = std::exchange(m_phase, progress.phase) != progress.phase;
    if (progress.phase != RunPhase::Preparing) {
        if ((m_epochEnded || !m_scores.empty()) && progress.phase != RunPhase::Validating)
            reportScores();
        m_progress = progress;
        if (std::exchange(m_step, progress.step) != progress.step)
            m_epochEnded = progress.step % progress.length.stepsPerEpoch == 0 || progress.step == progress.length.steps;
    }

    const Clock::duration sinceShown = Clock::now() - m_shown;
    if (sinceShown < barInterval && !newPhase)
        return;
    if (const std::optional<int> columns = terminalColumns()) {
        writeError(fmt::format("\r{}{}", barLine(progress, *columns), eraseToEnd));
        m_barVisible = true;
        m_shown = Clock::now();
    } else if (sinceShown >= logInterval && !newPhase) {
        say(Level::Note, fmt::format("{}", fmt::join(describe(progress), "  ")));
        m_shown = Clock::now();
    }
}

void TrainingReport::reportScores()
{
    std::string line = fmt::format("epoch {}/{}  step {}", formatCount(m_progress.epoch()),
                                   formatCount(m_progress.epochs()), formatCount(m_progress.step));
    if (m_progress.epochLoss)
        line += "  train: " + formatScore("loss", *m_progress.epochLoss);
    std::string_view group;
    for (const Scalar& score : m_scores) {
        const std::string_view metric = score.metric;
        const std::size_t slash = metric.rfind('/');
        const bool newGroup = std::exchange(group, metric.substr(0, slash)) != metric.substr(0, slash);
        line += newGroup ? fmt::format("  {}: ", group) : ", ";
        line += formatScore(metric.substr(slash + 1), score.point.value);
    }
    say(Level::Note, line);
    m_scores.clear();
    m_epochEnded = false;
}

void TrainingReport::conclude(const std::optional<RunRecord>& record)
{
    if (!record) {
        say(Level::Note, "Stopped before training began. Nothing was written.");
        return;
    }
    if (!m_scores.empty())
        reportScores();
    const std::string wayOn = "To go on: strata-cli resume " + shellWord(m_folder);
    if (record->state == RunState::Failed)
        say(Level::Note, wayOn);
    if (record->state != RunState::Finished && record->state != RunState::Stopped)
        return; // The run has said why.
    std::string text =
        fmt::format("{} after {} in {}.", record->state == RunState::Finished ? "Finished" : "Stopped and saved",
                    counted(record->steps, "step"), formatDuration(record->seconds));
    if (const std::string metric = record->best.decidingMetric(); !metric.empty())
        text += fmt::format(" The best checkpoint has validation {}, at step {}.",
                            formatScore(metric.substr(metric.find('/') + 1), *record->best.find(metric)),
                            formatCount(record->best.step));
    for (const char* metric : {"cer", "dice", "accuracy", "mae"}) {
        const std::optional<double> score = record->best.find(fmt::format("validation/{}", metric));
        if (score && record->baseline.metrics.contains(metric)) {
            text += ' ' + record->baseline.compare(metric, *score);
            break;
        }
    }
    say(Level::Note, text);
    if (record->state == RunState::Stopped)
        say(Level::Note, wayOn);
}

void TrainingReport::say(Level level, const std::string& text)
{
    eraseBar();
    tell(level, text);
}

void TrainingReport::eraseBar()
{
    if (std::exchange(m_barVisible, false))
        writeError(fmt::format("\r{}", eraseToEnd));
}

} // namespace strata::cli

#include "runs/loop/RunWriter.h"

#include "core/Draft.h"
#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "diagnostics/Snapshot.h"
#include "exchange/tensorboard/Writing.h"
#include "runs/store/Failure.h"
#include "runs/store/FalseStart.h"
#include "runs/store/Orders.h"
#include "runs/store/RunJson.h"

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// A histogram may be of a sample, so its sums are of as many values as it counts.
void appendHistogram(std::string& events, const std::string& tag, std::int64_t step, const Histogram& histogram)
{
    if (histogram.counts.empty())
        return;
    const std::vector<double> counts(histogram.counts.begin(), histogram.counts.end());
    std::vector<double> edges(counts.size() + 1);
    for (int bin = 0; bin < std::ssize(edges); ++bin)
        edges[bin] = histogram.edge(bin);
    edges.front() = histogram.least; // The outer bins also hold what lies beyond them.
    edges.back() = histogram.greatest;
    const double total = histogram.total();
    const double mean = histogram.mean;
    const double deviation = histogram.deviation;
    tensorboard::appendHistogram(events, tag, step,
                                 {.edges = edges,
                                  .counts = counts,
                                  .sum = total * mean,
                                  .sumOfSquares = total * (mean * mean + deviation * deviation)});
}

} // namespace

RunLock takeOverRun(const fs::path& folder)
try {
    RunLock lock(RunFolder(folder).path());
    takeOrders(folder); // They were meant for the writer before.
    return lock;
} catch (const std::system_error& error) {
    throw InputError("{}", describeFailure(error));
}

RunWriter::RunWriter(const fs::path& folder, const Experiment& experiment, const StartState& start,
                     std::optional<RunLock> lock)
try
    : m_resumes(lock.has_value()),
      m_keepsAll(experiment.training.settings.text("keep_checkpoints") == "all"),
      m_folder(fs::absolute(folder)),
      m_lock(m_resumes ? std::move(*lock) : claimFolder(folder)),
      m_metrics(m_folder / RunFolder::metricsFile, start.history.metricsText),
      m_messages(m_folder / RunFolder::messagesFile, start.history.messagesText),
      m_snapshots(m_folder / RunFolder::snapshotsFile, start.history.snapshotsText),
      m_events(tensorboard::newEventFile(m_folder)) {
    tensorboard::appendStart(m_events.pending(), m_resumes && start.isSaved ? start.position.step + 1 : 0);
    tidyUp(start);
    if (!m_resumes)
        copyToEvents(start.history.metricsText);
    flush();
    writeFileAtomically(m_folder / RunFolder::samplesFile, formatSplitRecord(start.splits));
    writeFileAtomically(m_folder / RunFolder::experimentFile, formatExperiment(experiment, Defaults::SpelledOut));
    // The record comes last, since it makes the folder count as a run.
    if (start.stateToSave.empty())
        write(start.record);
    else
        save(start.position, start.scores, start.stateToSave, start.record);
    completeStart(m_folder);
} catch (const std::system_error& error) {
    if (isLackOfSpace(error))
        throw;
    throw InputError("{}", describeFailure(error));
}

void RunWriter::tidyUp(const StartState& start)
{
    fs::create_directory(checkpoints()); // Copying a run may drop an empty folder.
    for (const Recovery::Damage& damage : start.damaged)
        fs::rename(damage.file, fs::path(damage.file) += ".damaged");
    for (const fs::path& folder : {m_folder, checkpoints(), m_folder / ordersFolder})
        removeAbandonedDrafts(folder);
}

void RunWriter::copyToEvents(std::string_view metrics)
{
    while (!metrics.empty()) {
        if (const std::optional<Scalar> row = parseMetricsRow(takeUntil(metrics, '\n')))
            tensorboard::appendScalar(m_events.pending(), row->metric, row->point.step, row->point.value);
    }
}

void RunWriter::add(const Scalar& scalar)
{
    appendMetricsRow(m_metrics.pending(), scalar);
    tensorboard::appendScalar(m_events.pending(), scalar.metric, scalar.point.step, scalar.point.value);
}

void RunWriter::add(const RunMessage& message)
{
    m_messages.pending() += formatMessage(message);
}

void RunWriter::add(const Snapshot& snapshot)
{
    m_snapshots.pending() += formatSnapshot(snapshot);
    for (const TensorSnapshot& tensor : snapshot.tensors) {
        appendHistogram(m_events.pending(), "weights/" + tensor.name, snapshot.step, tensor.weights);
        appendHistogram(m_events.pending(), "gradients/" + tensor.name, snapshot.step, tensor.gradients);
    }
}

void RunWriter::flush()
{
    for (LogFile* log : {&m_metrics, &m_messages, &m_snapshots, &m_events})
        log->flush();
}

void RunWriter::write(const RunRecord& record)
{
    writeFileAtomically(m_folder / RunFolder::recordFile, formatRunRecord(record));
}

void RunWriter::save(const RunPosition& position, const Scores& scores, const LentTensors& state,
                     const RunRecord& record)
{
    flush();
    for (LogFile* log : {&m_metrics, &m_messages, &m_snapshots})
        log->sync();
    writeCheckpoint(checkpoints(), position, scores, state);
    write(record);
    if (m_keepsAll)
        return;

    const auto files = checkpointFiles(checkpoints());
    std::size_t remaining = files.size();
    for (const auto& [step, file] : files) {
        const bool best = !record.best.values.empty() && step == record.best.step;
        if (remaining-- > recentCheckpoints && !best && std::ranges::count(record.formerBests, step) == 0)
            fs::remove(file);
    }
}

} // namespace strata

#include "diagnostics/ProbeBatches.h"

#include "core/Random.h"

#include <algorithm>

namespace strata {
namespace {

/// Beside the streams of the epochs' orders, which have the indexes 0 and 1.
constexpr std::uint64_t probeStream = 2;

/// The first of every class, then the second of every class, and so on.
std::vector<std::uint32_t> inTurns(const Dataset& dataset, const Subset& subset)
{
    std::map<int, std::int64_t> seen;
    std::vector<std::pair<std::int64_t, std::int64_t>> turns;
    turns.reserve(subset.rows.size());
    for (std::int64_t index = 0; index < subset.size(); ++index)
        turns.emplace_back(seen[dataset.classOf(subset, index)]++, index);
    std::ranges::sort(turns);
    std::vector<std::uint32_t> rows(turns.size());
    std::ranges::transform(turns, rows.begin(), [&](const auto& turn) { return subset.rows[turn.second]; });
    return rows;
}

Subset drawn(const Dataset& dataset, const Training& training, std::int64_t count, ProbeBatches::Draw draw)
{
    Subset subset = dataset.split(Split::Train);
    Random(training.seed(), Purpose::Order, 0, probeStream).shuffle(std::span(subset.rows));
    if (draw == ProbeBatches::Draw::EvenlyByClass)
        subset.rows = inTurns(dataset, subset);
    // A last, small batch would have poor statistics of its own.
    const std::int64_t size = training.batchSize();
    const std::int64_t batches = std::min(ceilDivide(count, size), subset.size() / size);
    if (batches > 0)
        subset.rows.resize(batches * size);
    return subset;
}

} // namespace

ProbeBatches::ProbeBatches(const Dataset& dataset, const Training& training, std::int64_t count, Warn warn, Draw draw)
    : m_loader(dataset, drawn(dataset, training, count, draw), training.batchSize()), m_warn(std::move(warn))
{
}

const Batch* ProbeBatches::next()
{
    const Batch* batch = m_loader.next();
    for (const std::string& warning : m_loader.takeWarnings())
        m_warn(warning);
    m_samples += batch != nullptr ? batch->samples : 0;
    return batch;
}

} // namespace strata

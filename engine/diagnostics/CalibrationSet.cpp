#include "diagnostics/CalibrationSet.h"

#include "core/Random.h"
#include "data/Loader.h"

#include <algorithm>
#include <map>
#include <memory>

namespace strata {
namespace {

constexpr std::int64_t mostCalibrationSamples = 2048;
/// 64 MiB of inputs.
constexpr std::int64_t mostKeptValues = 16 << 20;
/// Beside the streams of the epochs' orders and of the probe batches.
constexpr std::uint64_t calibrationStream = 3;

/// Systematic sampling: the samples of each class are spread evenly over the order, from a random start.
Subset stratifiedDraw(const Dataset& dataset, std::uint64_t seed, std::int64_t count)
{
    const Subset& training = dataset.split(Split::Train);
    std::map<int, std::vector<std::uint32_t>> rowsByClass;
    for (std::int64_t index = 0; index < training.size(); ++index)
        rowsByClass[dataset.classOf(training, index)].push_back(training.rows[index]);

    const bool isBalanced = dataset.resolved().settings.flag("balance");
    const std::int64_t totalWeight = isBalanced ? std::ssize(rowsByClass) : training.size();
    Random random(seed, Purpose::Order, 0, calibrationStream);
    std::vector<std::pair<double, std::uint32_t>> places;
    for (auto& [label, rows] : rowsByClass) {
        random.shuffle(std::span(rows));
        const std::int64_t weight = isBalanced ? 1 : std::ssize(rows);
        const double start = random.uniform();
        for (std::int64_t turn = 0; turn < ceilDivide(count * weight, totalWeight); ++turn)
            places.emplace_back((start + turn) / weight, rows[turn % std::ssize(rows)]);
    }
    std::ranges::sort(places);

    Subset drawn{.name = training.name, .rows = std::vector<std::uint32_t>(count)};
    for (std::int64_t index = 0; index < count; ++index)
        drawn.rows[index] = places[index].second;
    return drawn;
}

} // namespace

CalibrationSet::CalibrationSet(const Experiment& experiment, const Dataset& dataset, Warn warn)
    : m_experiment(experiment), m_dataset(dataset), m_warn(std::move(warn))
{
}

std::int64_t CalibrationSet::size() const
{
    return std::min(mostCalibrationSamples, m_dataset.epochSize());
}

CalibrationSet::Batches CalibrationSet::first(std::int64_t count)
{
    if (count * elementCount(m_experiment.model.input) > mostKeptValues)
        return read(count);
    if (count == m_keptCount)
        return [this, at = std::size_t{0}]() mutable { return at < m_kept.size() ? &m_kept[at++] : nullptr; };

    m_kept.clear();
    m_keptCount = 0;
    return [this, count, next = read(count)] {
        const Batch* batch = next();
        if (batch != nullptr)
            m_kept.push_back(*batch);
        else
            m_keptCount = count;
        return batch;
    };
}

CalibrationSet::Batches CalibrationSet::read(std::int64_t count)
{
    if (m_samples.empty())
        m_samples = stratifiedDraw(m_dataset, m_experiment.training.seed(), size());
    Subset subset = m_samples;
    subset.rows.resize(count);
    // A last, small batch would have poor statistics of its own.
    const std::int64_t batches = ceilDivide<std::int64_t>(count, m_experiment.training.batchSize());
    return [this, loader = std::make_shared<Loader>(m_dataset, subset, static_cast<int>(ceilDivide(count, batches)))] {
        const Batch* batch = loader->next();
        std::ranges::for_each(loader->takeWarnings(), m_warn);
        return batch;
    };
}

} // namespace strata

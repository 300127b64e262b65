#include "diagnostics/Recalibration.h"

#include <algorithm>
#include <set>
#include <utility>

namespace strata {
namespace {

/// Of the forward passes' worth of work that a run does otherwise. A training step is worth three.
constexpr double recalibrationShare = 0.02;
constexpr double passesPerStep = 3;
constexpr std::int64_t briefBatches = 4;

/// Whatever it costs, each channel gets so many values, within the bounds on samples that follow.
constexpr std::int64_t fewestValues = 512;
constexpr std::int64_t fewestSamples = 4;
constexpr std::int64_t enoughToCalibrate = 64;
/// So many operations take far less time than writing a checkpoint, so a small model gets more than its share.
constexpr std::int64_t negligibleWork = 4'000'000;
constexpr std::int64_t mostNegligibleSamples = 512;

/// How often in a step a run comes to the end of an epoch, or to one of these settings' multiples.
double occasionsPerStep(const Training& training, std::int64_t stepsPerEpoch, std::initializer_list<const char*> keys)
{
    std::set intervals{stepsPerEpoch};
    for (const char* key : keys) {
        if (training.settings.has(key))
            intervals.insert(training.settings.integer(key));
    }
    double rate = 0;
    for (const std::int64_t interval : intervals)
        rate += 1 / static_cast<double>(interval);
    return std::min(rate, 1.0);
}

} // namespace

Recalibration::Recalibration(const Experiment& experiment, const Dataset& dataset, Trainer& trainer,
                             CalibrationSet::Warn warn)
    : m_experiment(experiment),
      m_dataset(dataset),
      m_trainer(trainer),
      m_calibrationSet(experiment, dataset, std::move(warn))
{
    const auto batchSize =
        static_cast<int>(std::min<std::int64_t>(experiment.training.batchSize(), m_calibrationSet.size()));
    m_sets.push_back({.statistics = {trainer.weights(), trainer.plan(), batchSize}});
    if (Parameters* average = trainer.averagedWeights())
        m_sets.push_back({.prefix = Trainer::averagePrefix, .statistics = {*average, trainer.plan(), batchSize}});
}

/// The length of the run plays no part, so that a run which is extended equals one that was longer from the start.
std::int64_t Recalibration::affordableSamples() const
{
    const Training& training = m_experiment.training;
    const std::int64_t trainingSamples = m_dataset.epochSize();
    const std::int64_t stepsPerEpoch = runLength(training, trainingSamples).stepsPerEpoch;
    const double validations = occasionsPerStep(training, stepsPerEpoch, {"validate_every"});
    const double measurements = occasionsPerStep(training, stepsPerEpoch, {"validate_every", "checkpoint_every"});

    const double steps = std::min(static_cast<double>(m_trainer.stepsDone()), 1 / measurements);
    const double trained = steps * static_cast<double>(trainingSamples) / static_cast<double>(stepsPerEpoch);
    const double validated =
        static_cast<double>(m_dataset.split(Split::Validation).size()) * validations / measurements;
    const double workPerSet = passesPerStep * trained / static_cast<double>(m_sets.size()) + validated;
    return static_cast<std::int64_t>(recalibrationShare * workPerSet);
}

std::int64_t Recalibration::samplesFor(Effort effort) const
{
    const std::int64_t all = m_calibrationSet.size();
    if (effort == Effort::Thorough)
        return all;
    const std::int64_t batchSize = m_experiment.training.batchSize();
    std::int64_t samples = affordableSamples();
    if (effort == Effort::Brief)
        samples = std::min(samples, briefBatches * batchSize);
    if (samples > batchSize && samples < all) // The device has its kernels ready for whole batches.
        samples -= samples % batchSize;

    std::int64_t work = 1 + m_trainer.plan().totals.macs;
    for (const PlannedLayer& layer : m_trainer.plan().nodes)
        work += layer.tensors.empty() ? 0 : elementCount(layer.input);
    const std::int64_t negligible = std::min(negligibleWork / work, mostNegligibleSamples);
    const std::int64_t needed =
        std::clamp(fewestValues / m_sets.front().statistics.fewestPositions(), fewestSamples, enoughToCalibrate);
    return std::min(std::max({samples, negligible, needed}), all);
}

bool Recalibration::measure(Effort effort, const std::function<void()>& poll)
{
    if (!isOn() || m_trainer.stepsDone() == 0)
        return false;
    const std::int64_t samples = samplesFor(effort);
    return (!isMeasured() || samples > m_samples) && measureOn(samples, poll);
}

bool Recalibration::measureOn(std::int64_t samples, const std::function<void()>& poll)
{
    std::vector<WeightSet> sets = m_sets;
    for (WeightSet& set : sets) {
        set.measured =
            set.statistics.measure(m_experiment.model, m_experiment.training, m_calibrationSet.first(samples), poll);
        if (set.measured.empty())
            return false;
    }
    m_sets = std::move(sets);
    m_step = m_trainer.stepsDone();
    m_samples = samples;
    return true;
}

std::int64_t Recalibration::resetMovingAverages(const std::function<void()>& poll)
{
    if (!isPossible() || !measureOn(samplesFor(Effort::Thorough), poll))
        return 0;
    for (const WeightSet& set : m_sets)
        set.statistics.upload(set.measured);
    return m_samples;
}

void Recalibration::apply(const std::function<void()>& work) const
{
    const WeightSet& raw = m_sets.front();
    const WeightSet& averaged = m_sets.back();
    if (!isMeasured())
        work();
    else if (m_sets.size() == 1)
        raw.statistics.substitute(raw.measured, work);
    else
        raw.statistics.substitute(raw.measured, [&] { averaged.statistics.substitute(averaged.measured, work); });
}

LentTensors Recalibration::checkpointState() const
{
    LentTensors state = m_trainer.lendState();
    if (!isOn() || !isMeasured())
        return state;
    for (const WeightSet& set : m_sets) {
        for (const auto& [name, measured] : set.measured)
            state[std::string(movingPrefix) + set.prefix + name] =
                std::exchange(state.at(set.prefix + name), LentTensor(measured));
    }
    return state;
}

Tensors Recalibration::trainerState(Tensors stored) const
{
    for (const auto& [name, own] : m_sets.front().statistics.download()) {
        for (const WeightSet& set : m_sets) {
            if (auto moving = stored.extract(std::string(movingPrefix) + set.prefix + name))
                stored[set.prefix + name] = std::move(moving.mapped());
        }
    }
    std::erase_if(stored, [](const auto& entry) { return entry.first.starts_with(movingPrefix); });
    return stored;
}

} // namespace strata

#include "runs/start/FrozenFront.h"

#include "core/Machine.h"
#include "data/sources/Part.h"
#include "training/Trainer.h"

#include <algorithm>
#include <chrono>
#include <unordered_map>

namespace strata {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
/// About what the maps take for each entry, beside its values.
constexpr std::int64_t bytesOfEntry = 200;

std::int64_t bytesOfFeatures(std::int64_t values)
{
    return values * std::int64_t{sizeof(float)} + bytesOfEntry;
}

std::int64_t bytesToCache(const Data& data, const Shape& features, std::int64_t trained, std::int64_t scored)
{
    return (trained * data.views().value() + scored) * bytesOfFeatures(elementCount(features));
}

std::int64_t budgetOf(const Experiment& experiment)
{
    return experiment.training.settings.integer("feature_cache") * mebibyte;
}

std::int64_t scoredSamples(const Dataset& dataset)
{
    std::int64_t samples = dataset.split(Split::Validation).size();
    for (const Subset& watched : dataset.watched())
        samples += watched.size();
    return samples;
}

std::uint64_t hashOfValues(std::uint64_t hash, std::span<const float> values)
{
    return data::hashed(hash, std::string_view(reinterpret_cast<const char*>(values.data()), values.size_bytes()));
}

std::uint64_t identityOf(const Model& front, const Parameters& weights, const Training& training)
{
    const Backend& backend = weights.backend();
    std::uint64_t hash =
        data::hashed(0, formatExperiment({.model = front}) + backend.kernels() + backend.description());
    hash = data::hashed(data::hashed(hash, static_cast<std::uint64_t>(backend.precision())),
                        static_cast<std::uint64_t>(training.settings.flag("rewrites")));
    for (const auto& [name, tensor] : weights.lend())
        hash = hashOfValues(hash, tensor.values);
    return hash;
}

/// The features that this process has computed, by a hash of their front and their input.
class ComputedFeatures {
public:
    static ComputedFeatures& instance()
    {
        static ComputedFeatures computed;
        return computed;
    }

    Features find(std::uint64_t key)
    {
        const std::lock_guard lock(m_mutex);
        const auto found = m_byKey.find(key);
        return found == m_byKey.end() ? nullptr : found->second;
    }

    /// Where there is no room, those that no run holds give way.
    void keep(std::uint64_t key, const Features& features, std::int64_t room)
    {
        const std::lock_guard lock(m_mutex);
        const std::int64_t bytes = bytesOfFeatures(std::ssize(*features));
        for (auto entry = m_byKey.begin(); m_bytes + bytes > room && entry != m_byKey.end();) {
            const bool isIdle = entry->second.use_count() == 1;
            m_bytes -= isIdle ? bytesOfFeatures(std::ssize(*entry->second)) : 0;
            entry = isIdle ? m_byKey.erase(entry) : std::next(entry);
        }
        if (m_bytes + bytes <= room && m_byKey.emplace(key, features).second)
            m_bytes += bytes;
    }

private:
    std::mutex m_mutex;
    std::unordered_map<std::uint64_t, Features> m_byKey;
    std::int64_t m_bytes = 0;
};

} // namespace

std::optional<FrontAndRest> cachedFrontOf(const Experiment& experiment, std::int64_t trained, std::int64_t scored)
{
    // Masks move with each augmentation, and lines are read at their own widths.
    const TaskType& task = experiment.training.task(analyse(experiment.model));
    if (!experiment.data.views() || task.takes(LabelKind::Masks) || task.takes(LabelKind::Texts))
        return std::nullopt;
    std::optional<FrontAndRest> parts = cutAfterFrozenFront(experiment.model);
    if (parts && bytesToCache(experiment.data, parts->rest.input, trained, scored) > budgetOf(experiment))
        return std::nullopt;
    return parts;
}

std::unique_ptr<FrozenFront> FrozenFront::separate(const Experiment& experiment, const Dataset& dataset,
                                                   Trainer& trainer, std::function<void()> poll)
{
    const std::optional<FrontAndRest> parts = cachedFrontOf(experiment, dataset.epochSize(), scoredSamples(dataset));
    return parts ? std::make_unique<FrozenFront>(experiment, *parts, dataset, trainer, std::move(poll)) : nullptr;
}

FrozenFront::FrozenFront(const Experiment& experiment, const FrontAndRest& parts, const Dataset& dataset,
                         Trainer& trainer, std::function<void()> poll)
    : m_experiment(experiment),
      m_weights(trainer.separate(analyse(parts.front), analyse(parts.rest))),
      m_network(m_weights, analyse(parts.front), {.fusions = experiment.training.settings.flag("rewrites")}),
      m_poll(std::move(poll)),
      m_identity(identityOf(parts.front, m_weights, experiment.training)),
      m_room(std::min(budgetOf(experiment), availableMemory() / 2)),
      m_dataset(dataset.through(std::make_shared<FeatureCache>(
          parts.rest.input, [this](std::span<const float> input) { return extract(input); },
          bytesToCache(experiment.data, parts.rest.input, dataset.epochSize(), scoredSamples(dataset)) <= m_room)))
{
    m_experiment.model = parts.rest;
    m_weights.backend().holdConstant(m_weights.all());
}

double FrozenFront::secondsLeft(std::int64_t samples) const
{
    const std::int64_t scored = scoredSamples(m_dataset);
    const std::int64_t unseen = m_dataset.epochSize() * m_experiment.data.views().value() + scored - m_extracted;
    const auto left = static_cast<double>(std::clamp<std::int64_t>(unseen, 0, samples + scored));
    return m_extracted > 0 ? left * m_seconds / static_cast<double>(m_extracted) : 0;
}

/// One sample at a time: kernels may round differently in another batch, and a resumed run meets its samples in other
/// company.
Features FrozenFront::extract(std::span<const float> input)
{
    ++m_extracted;
    const std::uint64_t key = hashOfValues(m_identity, input);
    if (Features computed = ComputedFeatures::instance().find(key))
        return computed;
    m_poll();
    const auto began = std::chrono::steady_clock::now();
    const View output = m_network.forward(input);
    const auto features = std::make_shared<std::vector<float>>(output.size);
    m_weights.backend().download(output, *features);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    m_seconds += taken.count();
    m_secondsUntold += taken.count();
    ComputedFeatures::instance().keep(key, features, m_room);
    return features;
}

} // namespace strata

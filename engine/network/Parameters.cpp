#include "network/Parameters.h"

#include "core/Error.h"
#include "core/Random.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace strata {
namespace {

double draw(const Initializer& initializer, Random& random)
{
    switch (initializer.kind) {
    case Initializer::Kind::Constant: return initializer.scale;
    case Initializer::Kind::Uniform: return random.uniform(-initializer.scale, initializer.scale);
    case Initializer::Kind::Normal: return initializer.scale * random.normal();
    case Initializer::Kind::TruncatedNormal: break;
    }
    // As in TensorFlow, a value beyond two deviations is drawn again.
    double value = random.normal();
    while (std::abs(value) > 2)
        value = random.normal();
    return initializer.scale * value;
}

std::string layerOf(const PlannedTensor& tensor)
{
    return tensor.name.substr(0, tensor.name.rfind('.'));
}

WeightMatch match(const std::vector<PlannedTensor>& tensors, std::map<std::string, Shape> stored)
{
    WeightMatch result;
    std::set<std::string> misfitLayers;
    for (const PlannedTensor& tensor : tensors) {
        if (const auto found = stored.find(tensor.name);
            tensor.restore && found != stored.end() && found->second != tensor.shape) {
            result.misfits.push_back({.name = tensor.name, .stored = found->second, .needed = tensor.shape});
            misfitLayers.insert(layerOf(tensor));
        }
    }
    for (const PlannedTensor& tensor : tensors) {
        const bool loads = tensor.restore && !misfitLayers.contains(layerOf(tensor)) && stored.erase(tensor.name) > 0;
        (loads ? result.loaded : result.fresh).push_back(tensor.name);
    }
    for (const auto& [name, shape] : stored)
        result.unused.push_back(name);
    return result;
}

} // namespace

WeightMatch matchWeights(const Plan& plan, const std::map<std::string, Shape>& stored)
{
    return match(plan.tensors, stored);
}

Parameters::Parameters(Backend& backend, const Plan& plan)
    : m_backend(&backend), m_tensors(plan.tensors), m_offsets(m_tensors.size())
{
    plan.requireSound();
    std::int64_t size = 0;
    for (const bool trainable : {true, false}) {
        for (std::size_t index = 0; index < m_tensors.size(); ++index) {
            if ((m_tensors[index].kind == TensorKind::Trainable) == trainable)
                m_offsets[index] = std::exchange(size, size + aligned(m_tensors[index].count()));
        }
        if (trainable)
            m_trainableSize = size;
    }
    m_buffer = zeros(backend, size);
}

void Parameters::initialise(std::uint64_t seed)
{
    std::vector<float> values;
    for (int index = 0; index < std::ssize(m_tensors); ++index) {
        const PlannedTensor& tensor = m_tensors[index];
        Random random(seed, Purpose::Weights, 0, stableHash(tensor.name));
        values.resize(tensor.count());
        std::ranges::generate(values, [&] { return static_cast<float>(draw(tensor.initializer, random)); });
        m_backend->upload(values, part(all(), index));
    }
}

WeightMatch Parameters::startFrom(const Tensors& stored)
{
    std::map<std::string, Shape> shapes;
    for (const auto& [name, tensor] : stored)
        shapes.emplace(name, tensor.shape);
    WeightMatch result = match(m_tensors, std::move(shapes));
    const std::set<std::string> loaded(result.loaded.begin(), result.loaded.end());
    for (int index = 0; index < std::ssize(m_tensors); ++index) {
        if (loaded.contains(m_tensors[index].name))
            m_backend->upload(stored.at(m_tensors[index].name).values, part(all(), index));
    }
    return result;
}

void Parameters::restore(const Tensors& stored, const std::string& prefix, std::optional<View> arena)
{
    const View target = arena.value_or(all());
    for (int index = 0; index < std::ssize(m_tensors); ++index) {
        if (m_offsets[index] >= target.size)
            continue;
        const std::string name = prefix + m_tensors[index].name;
        const auto found = stored.find(name);
        if (found == stored.end())
            throw InputError("The checkpoint has no tensor {}, which the model needs.", name);
        if (found->second.shape != m_tensors[index].shape)
            throw InputError("The checkpoint's {} is {}, but the model needs {}.", name,
                             formatShape(found->second.shape), formatShape(m_tensors[index].shape));
        m_backend->upload(found->second.values, part(target, index));
    }
}

Tensors Parameters::download(const std::string& prefix, std::optional<View> arena) const
{
    return lend(prefix, arena).copy();
}

LentTensors Parameters::lend(const std::string& prefix, std::optional<View> arena) const
{
    const View source = arena.value_or(all());
    LentTensors result;
    for (int index = 0; index < std::ssize(m_tensors); ++index) {
        if (m_offsets[index] >= source.size)
            continue;
        const PlannedTensor& planned = m_tensors[index];
        LentTensor& lent = result[prefix + planned.name] = {planned.shape, m_backend->onHost(part(source, index))};
        if (lent.values.empty()) {
            Tensor tensor{.shape = planned.shape, .values = std::vector<float>(planned.count())};
            m_backend->download(part(source, index), tensor.values);
            lent = LentTensor(std::move(tensor));
        }
    }
    return result;
}

void Parameters::copyFrom(const Parameters& other)
{
    copyValues(*m_backend, other.all(), all());
}

void copyValues(Backend& backend, View from, View to)
{
    // In rows, which a device can share out and which an int can count.
    constexpr int width = aligned(1);
    backend.copyColumns(width, {.rowWidth = width}, {.rowWidth = width}, from, to);
}

} // namespace strata

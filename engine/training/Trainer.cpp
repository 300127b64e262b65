#include "training/Trainer.h"

#include "experiment/Schedule.h"
#include "network/Network.h"
#include "training/LossFunction.h"
#include "training/MemoryCheck.h"
#include "training/Optimizer.h"
#include "training/Plateau.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace strata {
namespace {

std::vector<float> hostCopy(Backend& backend, View view)
{
    std::vector<float> values(view.size);
    backend.download(view, values);
    return values;
}

/// Of each trained tensor's part of an arena, by name.
std::map<std::string, double> normsOf(const Parameters& weights, View arena)
{
    const std::vector<PlannedTensor>& tensors = weights.tensors();
    const std::unique_ptr<Buffer> table = zeros(weights.backend(), std::ssize(tensors));
    for (int index = 0; index < std::ssize(tensors); ++index) {
        if (tensors[index].kind == TensorKind::Trainable)
            weights.backend().addSquares(1, weights.part(arena, index), table->view().slice(index, 1));
    }
    const std::vector<float> squares = hostCopy(weights.backend(), table->view());
    std::map<std::string, double> norms;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        if (tensors[index].kind == TensorKind::Trainable)
            norms[tensors[index].name] = std::sqrt(squares[index]);
    }
    return norms;
}

std::vector<TensorStatistics> momentsOfTensors(const Parameters& weights)
{
    Backend& backend = weights.backend();
    const int count = static_cast<int>(weights.tensors().size());
    const std::unique_ptr<Buffer> table = backend.allocate(2 * count);
    for (int index = 0; index < count; ++index) {
        backend.channelMoments(weights.part(weights.all(), index), table->view().slice(2 * index, 1),
                               table->view().slice(2 * index + 1, 1));
    }
    const std::vector<float> moments = hostCopy(backend, table->view());
    std::vector<TensorStatistics> result(count);
    for (int index = 0; index < count; ++index) {
        result[index] = {.name = weights.tensors()[index].name,
                         .mean = moments[2 * index],
                         .deviation = std::sqrt(moments[2 * index + 1])};
    }
    return result;
}

} // namespace

struct Trainer::Parts {
    Parts(Backend& backend, const Plan& plan, const Training& settings, const RunLength& runLength)
        : training(settings),
          length(runLength),
          weights(backend, plan),
          optimizer(weights, settings),
          network(weights, plan,
                  {.gradients = optimizer.gradients(),
                   .batchStatistics = true,
                   .dropoutSeed = settings.seed(),
                   .logits = settings.takesLogits(),
                   .fusions = settings.settings.flag("rewrites")}),
          loss(backend, settings)
    {
        weights.initialise(training.seed());
        if (training.settings.has("weight_average"))
            average.emplace(backend, plan).copyFrom(weights);
        if (training.learningRate.type() == "plateau")
            plateau.emplace(training.learningRate);
    }

    /// Running statistics are averaged too, so that they suit the averaged weights.
    void moveAverage()
    {
        const auto done = static_cast<double>(stepsDone);
        const auto share =
            static_cast<float>(1 - std::min(training.settings.number("weight_average"), (1 + done) / (10 + done)));
        weights.backend().moveTowards(share, weights.all(), average->all());
    }

    /// Leaves the loss's gradient for the backward pass.
    StepResult score(const Batch& batch, Share share, View scores)
    {
        double meanLoss = 0;
        double accuracy = 0;
        if (share.samples > 0) {
            for (const SampleScore& sample :
                 loss.score(batch, network.plan().output, scores, network.scoreGradient())) {
                meanLoss += sample.loss;
                accuracy += sample.correct;
            }
        }
        meanLoss /= share.total;
        accuracy /= share.total;
        if (replicas) {
            weights.backend().upload(std::array{static_cast<float>(meanLoss), static_cast<float>(accuracy)},
                                     pooledScore->view());
            replicas->sum(pooledScore->view());
            const std::vector<float> pooled = hostCopy(weights.backend(), pooledScore->view());
            meanLoss = pooled[0];
            accuracy = pooled[1];
        }
        const bool classifies = training.task().traits.countsCorrect;
        return {
            .loss = meanLoss, .accuracy = classifies ? std::optional(accuracy) : std::nullopt, .samples = share.total};
    }

    void update(StepResult& result)
    {
        result.penalty = optimizer.update(result.learningRate, stepsDone + 1);
        if (average)
            moveAverage();
        ++stepsDone;
        hasGradients = true;
    }

    void updateWithProfile(StepResult& result, double lossSeconds)
    {
        Backend& backend = weights.backend();
        const std::int64_t size = weights.trainable().size;
        const std::unique_ptr<Buffer> own = network.idleArena().size < size ? backend.allocate(size) : nullptr;
        const View change = own ? own->view() : network.idleArena().slice(0, size);
        copyValues(backend, weights.trainable(), change);
        const double updateSeconds = secondsOf(backend, [&] { update(result); });
        backend.combine(1, weights.trainable(), -1, change, change);
        profile = {.layers = network.layerTimes(),
                   .lossSeconds = lossSeconds,
                   .updateSeconds = updateSeconds,
                   .updateNorms = normsOf(weights, change)};
        profilesNextStep = false;
    }

    Training training;
    RunLength length;
    Parameters weights;
    Optimizer optimizer;
    Network network;
    LossFunction loss;
    std::optional<Parameters> average;
    std::optional<Parameters> front;
    std::vector<TensorStatistics> frontStatistics;
    std::optional<Plateau> plateau;
    std::int64_t stepsDone = 0;
    double rateFactor = 1;
    bool hasGradients = false;
    bool profilesNextStep = false;
    std::optional<StepProfile> profile;
    Collective* replicas = nullptr;
    /// Where the replicas add up their parts of a SampleScore.
    std::unique_ptr<Buffer> pooledScore;
};

Trainer::Trainer(Backend& backend, const Plan& plan, const Training& training, const RunLength& length, int replicas)
{
    requireSound(training, plan);
    requireFits(backend, plan, training, replicas);
    m_parts = std::make_unique<Parts>(backend, plan, training, length);
}

Trainer::~Trainer() = default;

WeightMatch Trainer::startFrom(const Tensors& stored)
{
    WeightMatch match = m_parts->weights.startFrom(stored);
    if (m_parts->average)
        m_parts->average->copyFrom(m_parts->weights);
    return match;
}

StepResult Trainer::step(const Batch& batch, const std::function<void()>& betweenLayers)
{
    return step(batch, Share::whole(batch.samples), learningRate(), betweenLayers);
}

void Trainer::join(Collective& replicas)
{
    m_parts->replicas = &replicas;
    m_parts->pooledScore = m_parts->weights.backend().allocate(sampleScoreSize);
    m_parts->network.join(replicas);
}

StepResult Trainer::step(const Batch& batch, Share share, double learningRate,
                         const std::function<void()>& betweenLayers)
{
    Parts& parts = *m_parts;
    parts.network.setTimed(parts.profilesNextStep);
    const View scores = parts.network.forward(batch.inputs, share, parts.stepsDone, betweenLayers);
    StepResult result;
    double lossSeconds = 0;
    if (parts.profilesNextStep)
        lossSeconds = secondsOf(parts.weights.backend(), [&] { result = parts.score(batch, share, scores); });
    else
        result = parts.score(batch, share, scores);
    result.learningRate = learningRate;
    if (!std::isfinite(result.loss))
        return result;

    parts.network.backward(betweenLayers);
    parts.network.commit();
    if (parts.profilesNextStep)
        parts.updateWithProfile(result, lossSeconds);
    else
        parts.update(result);
    return result;
}

std::int64_t Trainer::stepsDone() const
{
    return m_parts->stepsDone;
}

double Trainer::learningRate() const
{
    return scheduledRate() * m_parts->rateFactor;
}

double Trainer::scheduledRate() const
{
    const Parts& parts = *m_parts;
    return plannedRate(parts.training.learningRate, parts.length, parts.stepsDone) *
           (parts.plateau ? parts.plateau->factor() : 1);
}

void Trainer::setRateFactor(double factor)
{
    m_parts->rateFactor = factor;
}

void Trainer::observeEpochLoss(double loss)
{
    if (m_parts->plateau)
        m_parts->plateau->observe(loss);
}

const Parameters& Trainer::separate(const Plan& front, const Plan& rest)
{
    const Tensors state = saveState();
    Backend& backend = m_parts->weights.backend();
    const Training training = m_parts->training;
    const RunLength length = m_parts->length;
    const std::int64_t steps = m_parts->stepsDone;
    const double factor = m_parts->rateFactor;
    m_parts.reset(); // The device may have no room for both.

    m_parts = std::make_unique<Parts>(backend, rest, training, length);
    restoreState(state, steps);
    setRateFactor(factor);
    m_parts->front.emplace(backend, front).restore(state);
    m_parts->frontStatistics = momentsOfTensors(*m_parts->front);
    return *m_parts->front;
}

const Plan& Trainer::plan() const
{
    return m_parts->network.plan();
}

Parameters& Trainer::weights()
{
    return m_parts->weights;
}

Parameters* Trainer::averagedWeights()
{
    return m_parts->average ? &*m_parts->average : nullptr;
}

std::vector<TensorStatistics> Trainer::statistics()
{
    std::vector<TensorStatistics> result = m_parts->frontStatistics;
    const std::map<std::string, double> gradientNorms = normsOf(m_parts->weights, m_parts->optimizer.gradients());
    for (TensorStatistics& tensor : momentsOfTensors(m_parts->weights)) {
        if (m_parts->hasGradients && gradientNorms.contains(tensor.name))
            tensor.gradientNorm = gradientNorms.at(tensor.name);
        result.push_back(std::move(tensor));
    }
    return result;
}

std::vector<float> Trainer::valuesOf(int tensor)
{
    const Parameters& weights = m_parts->weights;
    return hostCopy(weights.backend(), weights.part(weights.all(), tensor));
}

std::vector<float> Trainer::gradientOf(int tensor)
{
    const Parameters& weights = m_parts->weights;
    if (!m_parts->hasGradients || weights.tensors()[tensor].kind != TensorKind::Trainable)
        return {};
    return hostCopy(weights.backend(), weights.part(m_parts->optimizer.gradients(), tensor));
}

void Trainer::profileNextStep()
{
    m_parts->profilesNextStep = true;
}

std::optional<StepProfile> Trainer::takeProfile()
{
    return std::exchange(m_parts->profile, std::nullopt);
}

LentTensors Trainer::lendState()
{
    LentTensors state = m_parts->weights.lend();
    state.merge(m_parts->optimizer.lendState());
    if (m_parts->average)
        state.merge(m_parts->average->lend(averagePrefix));
    if (m_parts->front)
        state.merge(m_parts->front->lend());
    if (m_parts->front && m_parts->average)
        state.merge(m_parts->front->lend(averagePrefix));
    for (auto& [name, tensor] : m_parts->plateau ? m_parts->plateau->saveState() : Tensors())
        state[name] = LentTensor(std::move(tensor));
    return state;
}

void Trainer::restoreState(const Tensors& state, std::int64_t stepsDone)
{
    m_parts->weights.restore(state);
    m_parts->optimizer.restoreState(state);
    if (m_parts->average)
        m_parts->average->restore(state, averagePrefix);
    if (m_parts->plateau)
        m_parts->plateau->restoreState(state);
    m_parts->stepsDone = stepsDone;
    m_parts->hasGradients = false;
}

} // namespace strata

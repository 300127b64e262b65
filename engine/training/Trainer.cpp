#include "training/Trainer.h"

#include "core/Error.h"
#include "core/Text.h"
#include "model/Schedule.h"
#include "network/Network.h"
#include "training/LossFunction.h"
#include "training/Optimizer.h"
#include "training/Plateau.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace strata {
namespace {

void requireFits(const Backend& backend, const Plan& plan, Training training)
{
    // The estimate leaves out validation, the batches that wait, and what the libraries take for themselves.
    const auto needed = [&] { return trainingMemory(training, plan) / 4 * 5; };
    const std::int64_t wanted = needed();
    const std::int64_t free = backend.freeBytes();
    if (wanted <= free)
        return;
    const std::string shortage =
        fmt::format("Training needs about {} of memory, and {} is free.", formatBytes(wanted), formatBytes(free));
    for (auto size = std::bit_floor<std::uint64_t>(training.batchSize()); size > 0; size /= 2) {
        training.settings.set("batch_size", static_cast<std::int64_t>(size));
        if (needed() <= free)
            throw InputError("training.batch_size: {} A batch size of {} would fit.", shortage, size);
    }
    const auto largest = std::ranges::max_element(plan.layers, {}, [](const PlannedLayer& layer) {
        return 3 * layer.totals.parameters() + layer.totals.activations;
    });
    throw InputError("{}: {} It would not fit even with a batch size of 1, so make the model smaller.",
                     largest == plan.layers.end() ? "model.input" : "Layer " + largest->path, shortage);
}

void copy(const Parameters& from, Parameters& to)
{
    from.backend().combine(1, from.all(), 0, from.all(), to.all());
}

} // namespace

struct Trainer::Parts {
    Parts(Backend& backend, const Plan& plan, const Training& settings, const RunLength& runLength)
        : training(settings),
          length(runLength),
          weights(backend, plan),
          optimizer(weights, settings),
          network(weights, plan, optimizer.gradients(), settings.seed()),
          loss(backend, settings)
    {
        weights.initialise(training.seed());
        if (training.settings.has("weight_average"))
            copy(weights, average.emplace(backend, plan));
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

    Training training;
    RunLength length;
    Parameters weights;
    Optimizer optimizer;
    Network network;
    LossFunction loss;
    std::optional<Parameters> average;
    std::optional<Plateau> plateau;
    std::int64_t stepsDone = 0;
    double rateFactor = 1;
};

Trainer::Trainer(Backend& backend, const Plan& plan, const Training& training, const RunLength& length)
{
    requireSound(training, plan);
    requireFits(backend, plan, training);
    m_parts = std::make_unique<Parts>(backend, plan, training, length);
}

Trainer::~Trainer() = default;

WeightMatch Trainer::startFrom(const Tensors& stored)
{
    WeightMatch match = m_parts->weights.startFrom(stored);
    if (m_parts->average)
        copy(m_parts->weights, *m_parts->average);
    return match;
}

StepResult Trainer::step(const Batch& batch, const std::function<void()>& betweenLayers)
{
    Parts& parts = *m_parts;
    StepResult result{.learningRate = scheduledRate() * parts.rateFactor};

    const View scores = parts.network.forward(batch.inputs, parts.stepsDone, betweenLayers);
    double correct = 0;
    for (const SampleScore& sample :
         parts.loss.score(batch, parts.network.plan().output, scores, parts.network.scoreGradient())) {
        result.loss += sample.loss;
        correct += sample.correct;
    }
    result.loss /= batch.samples;
    if (const Loss loss = parts.training.loss(); loss == Loss::CrossEntropy || loss == Loss::BinaryCrossEntropy)
        result.accuracy = correct / batch.samples;
    if (!std::isfinite(result.loss))
        return result;

    parts.network.backward(betweenLayers);
    parts.network.commit();
    result.penalty = parts.optimizer.update(result.learningRate, parts.stepsDone + 1);
    if (parts.average)
        parts.moveAverage();
    ++parts.stepsDone;
    return result;
}

std::int64_t Trainer::stepsDone() const
{
    return m_parts->stepsDone;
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
    const Parameters& weights = m_parts->weights;
    Backend& backend = weights.backend();
    enum Figure { TensorMean, Variance, GradientSquares, Figures };
    const int count = static_cast<int>(weights.tensors().size());
    const std::unique_ptr<Buffer> table = zeros(backend, count * Figures);
    const auto isTrained = [&](int index) { return weights.tensors()[index].kind == TensorKind::Trainable; };
    for (int index = 0; index < count; ++index) {
        const auto cell = [&](Figure figure) { return table->view().slice(index * Figures + figure, 1); };
        backend.channelMoments(weights.part(weights.all(), index), cell(TensorMean), cell(Variance));
        if (isTrained(index))
            backend.addSquares(1, weights.part(m_parts->optimizer.gradients(), index), cell(GradientSquares));
    }

    std::vector<float> figures(table->view().size);
    backend.download(table->view(), figures);
    std::vector<TensorStatistics> result(count);
    for (int index = 0; index < count; ++index) {
        const float* row = &figures[index * Figures];
        result[index] = {
            .name = weights.tensors()[index].name, .mean = row[TensorMean], .deviation = std::sqrt(row[Variance])};
        if (isTrained(index) && stepsDone() > 0)
            result[index].gradientNorm = std::sqrt(row[GradientSquares]);
    }
    return result;
}

Tensors Trainer::saveState()
{
    Tensors state = m_parts->weights.download();
    state.merge(m_parts->optimizer.saveState());
    if (m_parts->average)
        state.merge(m_parts->average->download(averagePrefix));
    if (m_parts->plateau)
        state.merge(m_parts->plateau->saveState());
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
}

} // namespace strata

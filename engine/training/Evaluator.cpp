#include "training/Evaluator.h"

#include "network/Network.h"
#include "training/LossFunction.h"

namespace strata {

Recipe recipeFor(Mode mode, const Training& training)
{
    return {.batchStatistics = mode.batchStatistics,
            .dropoutSeed = mode.dropsAsAfter ? std::optional(training.seed()) : std::nullopt,
            .logits = training.takesLogits(),
            .fusions = training.settings.flag("rewrites")};
}

struct Evaluator::Parts {
    /// Leaves the batch's logits on the device, in the view that it returns, and in `logits`.
    View run(const Batch& batch, const std::function<void()>& betweenLayers)
    {
        if (!network || network->plan().input != batch.shape)
            network.emplace(*weights, planFor(batch.shape, model, *weights), recipeFor(mode, training));
        const View result = network->forward(batch.inputs, mode.dropsAsAfter.value_or(0), betweenLayers);
        logits.resize(result.size);
        weights->backend().download(result, logits);
        return result;
    }

    const Shape& output() const { return network->plan().output; }

    std::vector<Prediction> predict(const Batch& batch, View onDevice)
    {
        const auto rescore = [&](const Batch& relabelled) { return loss.score(relabelled, output(), onDevice); };
        return task->decode({batch, output(), logits}, training.settings, rescore);
    }

    Parameters* weights;
    Model model;
    Training training;
    Mode mode;
    LossFunction loss;
    std::optional<Network> network;
    std::vector<float> logits;
    const TaskType* task = nullptr;
};

Evaluator::Evaluator(Parameters& weights, const Model& model, const Training& training, Mode mode)
    : m_parts(
          std::make_unique<Parts>(Parts{&weights, model, training, mode, LossFunction(weights.backend(), training)}))
{
    const Plan plan = analyse(model);
    requireSound(training, plan);
    m_parts->task = &training.task(plan);
}

Evaluator::~Evaluator() = default;

std::vector<Prediction> Evaluator::predict(const Batch& batch)
{
    return m_parts->predict(batch, m_parts->run(batch, {}));
}

std::span<const float> Evaluator::logits(const Batch& batch, const std::function<void()>& betweenLayers)
{
    m_parts->run(batch, betweenLayers);
    return m_parts->logits;
}

const Training& Evaluator::training() const
{
    return m_parts->training;
}

Metrics Evaluator::score(const std::function<const Batch*()>& next, const std::function<void()>& betweenLayers,
                         const OnBatch& onBatch)
{
    Parts& parts = *m_parts;
    const std::unique_ptr<Meter> meter = parts.task->makeMeter(parts.training.settings);
    while (const Batch* batch = next()) {
        const View onDevice = parts.run(*batch, betweenLayers);
        const std::vector<Prediction> predictions =
            onBatch ? parts.predict(*batch, onDevice) : std::vector<Prediction>();
        const std::vector<SampleScore>& results = parts.loss.score(*batch, parts.output(), onDevice);
        meter->add({*batch, parts.output(), parts.logits}, results);
        if (onBatch)
            onBatch(*batch, predictions, results);
    }
    return meter->metrics();
}

Metrics Evaluator::scoreAnswers(const std::function<const Batch*(std::vector<float>&)>& next, const Shape& output)
{
    Parts& parts = *m_parts;
    Backend& backend = parts.weights->backend();
    const std::unique_ptr<Meter> meter = parts.task->makeMeter(parts.training.settings);
    while (const Batch* batch = next(parts.logits)) {
        const std::unique_ptr<Buffer> buffer = backend.allocate(std::ssize(parts.logits));
        const View onDevice = buffer->view().slice(0, std::ssize(parts.logits));
        backend.upload(parts.logits, onDevice);
        meter->add({*batch, output, parts.logits}, parts.loss.score(*batch, output, onDevice));
    }
    return meter->metrics();
}

} // namespace strata

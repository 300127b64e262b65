#include "training/LossFunction.h"

#include "tasks/Loss.h"

namespace strata {

LossFunction::LossFunction(Backend& backend, const Training& training)
    : m_backend(&backend),
      m_task(&training.task()),
      m_smoothing(static_cast<float>(training.settings.number("label_smoothing")))
{
    const std::vector<double> weights = training.settings.numbers("class_weights");
    m_classWeights = backend.allocate(std::ssize(weights));
    backend.upload(std::vector<float>(weights.begin(), weights.end()), m_classWeights->view());
}

const std::vector<SampleScore>& LossFunction::score(const Batch& batch, const Shape& output, View logits, View gradient)
{
    const TaskType& task = m_task->forOutput(output);
    const PackedLabels packed = task.packLabels(batch, output);
    const std::int64_t resultSize = std::int64_t{batch.samples} * sampleScoreSize;
    if (!m_exchange || m_exchange->view().size < resultSize + std::ssize(packed.values))
        m_exchange = m_backend->allocate(resultSize + std::ssize(packed.values));
    const View results = m_exchange->view().slice(0, resultSize);
    const View labels = m_exchange->view().slice(resultSize, std::ssize(packed.values));
    m_backend->upload(packed.values, labels);
    task.computeLoss({.backend = *m_backend,
                      .output = output,
                      .smoothing = m_smoothing,
                      .classWeights = m_classWeights->view(),
                      .logits = logits,
                      .labels = labels,
                      .results = results,
                      .gradient = gradient});

    std::vector<float> downloaded(resultSize);
    m_backend->download(results, downloaded);
    m_results.clear();
    for (auto result = downloaded.begin(); result != downloaded.end(); result += sampleScoreSize)
        m_results.push_back({.loss = result[0], .correct = result[1]});
    for (std::size_t sample = 0; sample < packed.extraLosses.size(); ++sample)
        m_results[sample].loss += packed.extraLosses[sample];
    return m_results;
}

} // namespace strata

#include "training/LossFunction.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace strata {
namespace {

void requireLabelsFit(bool fit)
{
    if (!fit)
        throw std::logic_error("a batch's labels do not fit the model's output");
}

bool allWithin(const std::vector<int>& labels, int first, int end)
{
    return std::ranges::all_of(labels, [=](int label) { return label >= first && label < end; });
}

/// As much of a text as CTC can give in so many steps.
std::vector<int> spellablePart(std::vector<int> text, int steps)
{
    std::erase(text, unknownCharacter);
    text.resize(std::min<std::size_t>(text.size(), steps));
    while (stepsNeeded(text) > steps)
        text.pop_back();
    return text;
}

} // namespace

int stepsOf(const Batch& batch, int sample, const Shape& output)
{
    if (batch.widths.empty())
        return output.front();
    const int fullWidth = batch.shape[batch.shape.size() - 2];
    return std::clamp(ownSteps(output.front(), batch.widths[sample], fullWidth), 1, output.front());
}

LossFunction::LossFunction(Backend& backend, const Training& training)
    : m_backend(&backend),
      m_loss(training.loss()),
      m_smoothing(static_cast<float>(training.settings.number("label_smoothing")))
{
    const std::vector<double> weights = training.settings.numbers("class_weights");
    m_classWeights = backend.allocate(std::ssize(weights));
    backend.upload(std::vector<float>(weights.begin(), weights.end()), m_classWeights->view());
}

void LossFunction::packTexts(const Batch& batch, const Shape& output)
{
    requireLabelsFit(std::ssize(batch.texts) == batch.samples);
    const std::int64_t rowSize = ctcLabelHeader + output.front();
    m_floats.assign(batch.samples * rowSize, 0);
    m_unspellable.resize(batch.samples);
    for (int sample = 0; sample < batch.samples; ++sample) {
        const int steps = stepsOf(batch, sample, output);
        const std::vector<int> text = spellablePart(batch.coding.inDrawnOrder(batch.texts[sample]), steps);
        requireLabelsFit(allWithin(text, 1, output.back()));
        m_unspellable[sample] = static_cast<int>(batch.texts[sample].size() - text.size());
        const auto row = m_floats.begin() + sample * rowSize;
        row[0] = static_cast<float>(steps);
        row[1] = static_cast<float>(text.size());
        std::ranges::copy(text, row + ctcLabelHeader);
    }
}

void LossFunction::packLabels(const Batch& batch, const Shape& output)
{
    if (m_loss == Loss::Ctc) {
        packTexts(batch, output);
    } else if (m_loss == Loss::CrossEntropy) {
        requireLabelsFit(std::ssize(batch.classes) == batch.samples && allWithin(batch.classes, 0, output.back()));
        m_floats.assign(batch.classes.begin(), batch.classes.end());
    } else {
        requireLabelsFit(std::ssize(batch.targets) == batch.samples * elementCount(output));
        m_floats.resize(batch.targets.size());
        for (std::size_t at = 0; at < m_floats.size(); ++at)
            m_floats[at] = batch.coding.scaled(batch.targets[at], at);
    }
}

const std::vector<SampleScore>& LossFunction::score(const Batch& batch, const Shape& output, View scores, View gradient)
{
    packLabels(batch, output);
    const std::int64_t resultSize = std::int64_t{batch.samples} * sampleScoreSize;
    if (!m_exchange || m_exchange->view().size < resultSize + std::ssize(m_floats))
        m_exchange = m_backend->allocate(resultSize + std::ssize(m_floats));
    const View results = m_exchange->view().slice(0, resultSize);
    const View labels = m_exchange->view().slice(resultSize, std::ssize(m_floats));
    m_backend->upload(m_floats, labels);

    switch (m_loss) {
    case Loss::CrossEntropy:
        m_backend->crossEntropy(m_smoothing, m_classWeights->view(), scores, labels, results, gradient);
        break;
    case Loss::BinaryCrossEntropy: m_backend->binaryCrossEntropy(m_smoothing, scores, labels, results, gradient); break;
    case Loss::MeanSquaredError: m_backend->meanSquaredError(scores, labels, results, gradient); break;
    case Loss::Ctc: m_backend->ctc({output.front(), output.back()}, scores, labels, results, gradient); break;
    }

    m_floats.resize(resultSize);
    m_backend->download(results, m_floats);
    m_results.clear();
    for (auto result = m_floats.begin(); result != m_floats.end(); result += sampleScoreSize)
        m_results.push_back({.loss = result[0], .correct = result[1]});
    for (std::size_t sample = 0; sample < m_unspellable.size(); ++sample)
        m_results[sample].loss += static_cast<float>(m_unspellable[sample] * std::log(output.back()));
    return m_results;
}

} // namespace strata

#include "runs/loop/Segmenter.h"

#include "core/Error.h"
#include "data/formats/Unicode.h"
#include "data/transforms/MaskCase.h"

#include <future>

namespace strata {

Segmenter::Segmenter(Evaluator& evaluator, const Data& resolved, const Shape& output, int batchSize,
                     std::function<void()> poll)
    : m_evaluator(evaluator), m_data(resolved), m_output(output), m_batchSize(batchSize), m_poll(std::move(poll))
{
    if (resolved.maskValues.empty() || std::ssize(resolved.maskValues) > output.back())
        throw InputError("data.mask_values: give one for each of the model's outputs.");
}

MaskTally Segmenter::segment(const data::MaskCase& sample, std::vector<PixelClass>* classes) const
{
    const Training& training = m_evaluator.training();
    const int outputs = m_output.back();
    const std::vector<PixelClass>& truth = sample.truth();
    MaskTally tally(training.task().forOutput(m_output), training.settings, outputs,
                    static_cast<int>(m_data.maskValues.size()));
    if (classes)
        classes->resize(data::Extent{sample.sizes()}.cells());
    sample.sweep([&](const Batch& batch) { return m_evaluator.logits(batch, m_poll); }, outputs, m_batchSize,
                 [&](std::int64_t cell, std::int64_t stride, std::span<const float> logits) {
                     for (std::size_t at = 0; at < logits.size(); at += outputs, cell += stride) {
                         const PixelClass best = tally.add(&logits[at], truth.empty() ? ignoredPixel : truth[cell]);
                         if (classes)
                             (*classes)[cell] = best;
                     }
                 });
    return tally;
}

MaskScores Segmenter::score(const Dataset& dataset, std::span<const std::uint32_t> rows,
                            const std::function<void(const std::string&)>& warn, const OnCase& onCase,
                            MaskPreviews* previews) const
{
    const auto readAhead = [&](std::size_t at) {
        return at < rows.size() ? std::async(std::launch::async, &Dataset::readCase, dataset, rows[at])
                                : std::future<data::MaskCase>();
    };
    MaskScores scores(static_cast<int>(m_data.classes.size()), m_data.ignoredClass());
    std::future<data::MaskCase> next = readAhead(0);
    for (std::size_t at = 0; at < rows.size(); ++at) {
        std::optional<data::MaskCase> sample;
        try {
            sample = next.get();
        } catch (const InputError& error) {
            if (dataset.isNewFault(rows[at]))
                warn(data::printable(error.what()) + " It is left out.");
        }
        next = readAhead(at + 1);
        if (!sample)
            continue;
        const bool isShown = previews != nullptr && previews->wants(rows[at]);
        std::vector<PixelClass> classes;
        const MaskTally tally = segment(*sample, isShown ? &classes : nullptr);
        if (isShown)
            previews->take(rows[at], classes);
        scores.add(tally);
        if (onCase)
            onCase(rows[at], tally);
    }
    return scores;
}

} // namespace strata

#pragma once

#include "core/Batch.h"
#include "data/Dataset.h"
#include "data/transforms/Stages.h"

namespace strata {

/// One of `count` nearly equal runs of each batch. The first is never the smaller.
struct Shard {
    int index = 0;
    int count = 1;
};

/// What becomes of a text line that is wider than the model's input.
enum class WideLines {
    Squeezed,
    /// As readInputs() has it: at its natural width, in a batch of its own, which follows the one that it was due in.
    AsPredicted
};

/// Prepares batches ahead on threads of its own. One thread at a time may call it.
/// A sample that cannot be used is left out of its batch, with a warning. No batch is empty, but for a shard
/// other than the first.
class Loader {
public:
    /// The training split, augmented, epoch after epoch without end. An epoch has ceil(epochSize() / batch_size) steps.
    /// A batch depends only on the data, `training` and its step. The first is the one that follows `stepsDone`.
    /// With `threads` 0, it picks a number that suits the data.
    Loader(const Dataset& dataset, const Training& training, std::int64_t stepsDone = 0, int threads = 0,
           Shard shard = {});
    /// One pass over a subset, in order and unaugmented. Under patches, it draws one of each sample.
    Loader(const Dataset& dataset, const Subset& subset, int batchSize, int threads = 0,
           WideLines wideLines = WideLines::Squeezed);
    ~Loader();

    /// Valid until the next call. Null at the end of a pass. Throws std::runtime_error if the training data as a
    /// whole can no longer be read.
    const Batch* next();
    /// The Dataset's rows that make up the batch which next() gave last.
    const std::vector<std::uint32_t>& rows() const;

    /// How long next() has blocked in all.
    double secondsWaited() const;
    /// What making the batches handed over so far took, summed over the threads. Estimated from some of the batches.
    const StageSeconds& secondsByStage() const;
    /// What was left out of the batches handed over since the last call. A Dataset tells of each sample only once,
    /// whichever of its loaders meets it.
    std::vector<std::string> takeWarnings();

private:
    class Workers;
    std::unique_ptr<Workers> m_workers;
};

} // namespace strata

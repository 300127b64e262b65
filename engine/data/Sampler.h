#pragma once

#include "data/corpus/Corpus.h"

#include <map>

namespace strata::data {

/// Which rows make up each batch of a loader. Any number of threads may ask.
class Sampler {
public:
    /// Epoch after epoch of the training split.
    Sampler(const Corpus& corpus, const Training& training);
    /// One pass, in order.
    Sampler(std::vector<std::uint32_t> rows, int batchSize);

    /// The step at which it ends.
    std::int64_t end() const { return m_isEndless ? INT64_MAX : m_stepsPerEpoch; }
    /// Both count from 0.
    std::int64_t epochOf(std::int64_t step) const { return step / m_stepsPerEpoch; }
    std::vector<std::uint32_t> rowsOf(std::int64_t step);

private:
    std::vector<std::uint32_t> orderOf(std::int64_t epoch) const;

    std::vector<std::uint32_t> m_rows;
    std::int64_t m_batchSize;
    std::int64_t m_stepsPerEpoch;
    bool m_isEndless = false;
    bool m_shuffles = false;
    std::uint64_t m_seed = 0;
    /// Empty unless classes are balanced.
    std::vector<std::vector<std::uint32_t>> m_rowsByClass;

    std::mutex m_mutex;
    /// Of the latest epochs, as threads may be on both sides of an epoch's end.
    std::map<std::int64_t, std::vector<std::uint32_t>> m_orders;
};

} // namespace strata::data

#include "data/Sampler.h"

#include "core/Random.h"

#include <algorithm>

namespace strata::data {
namespace {

/// The order of one epoch: as many draws as there are rows, the same number from each class. A class is gone through
/// whole before any of its rows comes again.
std::vector<std::uint32_t> balancedOrder(std::vector<std::vector<std::uint32_t>> rowsByClass, std::uint64_t seed,
                                         std::int64_t epoch)
{
    std::erase_if(rowsByClass, [](const auto& rows) { return rows.empty(); });
    Random random(seed, Purpose::Order, epoch);
    random.shuffle(std::span(rowsByClass));
    std::size_t total = 0;
    for (auto& rows : rowsByClass) {
        random.shuffle(std::span(rows));
        total += rows.size();
    }
    std::vector<std::uint32_t> order(total);
    for (std::size_t draw = 0; draw < total; ++draw) {
        const auto& rows = rowsByClass[draw % rowsByClass.size()];
        order[draw] = rows[draw / rowsByClass.size() % rows.size()];
    }
    random.shuffle(std::span(order));
    return order;
}

std::vector<std::uint32_t> drawsOfEpoch(const Corpus& corpus)
{
    std::vector<std::uint32_t> rows;
    for (std::int64_t draw = 0; draw < corpus.drawsPerSample(); ++draw)
        std::ranges::copy(corpus.split(Split::Train).rows, std::back_inserter(rows));
    return rows;
}

} // namespace

Sampler::Sampler(std::vector<std::uint32_t> rows, int batchSize)
    : m_rows(std::move(rows)),
      m_batchSize(batchSize),
      m_stepsPerEpoch(ceilDivide<std::int64_t>(std::ssize(m_rows), batchSize))
{
}

Sampler::Sampler(const Corpus& corpus, const Training& training) : Sampler(drawsOfEpoch(corpus), training.batchSize())
{
    m_isEndless = true;
    m_shuffles = training.settings.flag("shuffle");
    m_seed = training.seed();
    if (corpus.resolved.settings.flag("balance") && corpus.labelKind == LabelKind::Classes) {
        m_rowsByClass.resize(corpus.resolved.classes.size());
        for (const std::uint32_t row : m_rows)
            m_rowsByClass[corpus.labelOf(row).classNumber].push_back(row);
    }
}

std::vector<std::uint32_t> Sampler::orderOf(std::int64_t epoch) const
{
    if (!m_rowsByClass.empty())
        return balancedOrder(m_rowsByClass, m_seed, epoch);
    std::vector<std::uint32_t> order = m_rows;
    if (m_shuffles)
        Random(m_seed, Purpose::Order, epoch).shuffle(std::span(order));
    return order;
}

std::vector<std::uint32_t> Sampler::rowsOf(std::int64_t step)
{
    const std::int64_t epoch = epochOf(step);
    const std::lock_guard lock(m_mutex);
    if (!m_orders.contains(epoch)) {
        m_orders.erase(m_orders.begin(), m_orders.lower_bound(epoch - 1));
        m_orders.emplace(epoch, orderOf(epoch));
    }
    const std::vector<std::uint32_t>& order = m_orders.at(epoch);
    const std::int64_t first = step % m_stepsPerEpoch * m_batchSize;
    return {order.begin() + first, order.begin() + std::min<std::int64_t>(first + m_batchSize, std::ssize(order))};
}

} // namespace strata::data

#include "data/Loader.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "data/FeatureCache.h"
#include "data/Sampler.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <span>
#include <thread>

namespace strata {

/// Each thread makes whole batches, into a ring of slots that the caller empties in order.
class Loader::Workers {
public:
    struct Job {
        std::shared_ptr<const data::Corpus> corpus;
        std::shared_ptr<FeatureCache> features;
        std::unique_ptr<data::Sampler> sampler;
        bool isTraining = false;
        std::uint64_t seed = 0;
        std::int64_t firstStep = 0;
        Shard shard;
        WideLines wideLines = WideLines::Squeezed;
    };

    Workers(Job job, int threads) : m_job(std::move(job)), m_nextToMake(m_job.firstStep), m_nextToHand(m_job.firstStep)
    {
        if (threads < 1) {
            // Arrays are copied in a small part of a step. Decoding and augmenting keep pace with the cores that train.
            const bool isWork =
                m_job.corpus->isCostly() || (m_job.isTraining && !m_job.corpus->resolved.augment.empty());
            threads = isWork ? std::clamp(usableCores() / 2, 2, 16) : 1;
        }
        m_slots.resize(threads + 2);
        for (int thread = 0; thread < threads; ++thread)
            m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }

    ~Workers()
    {
        for (std::jthread& thread : m_threads)
            thread.request_stop();
    }

    const Batch* next()
    {
        while (m_piecesLeft.empty() && m_nextToHand < m_job.sampler->end()) {
            const Slot& slot = take();
            if (slot.failure)
                std::rethrow_exception(slot.failure);
            for (const auto& [stage, seconds] : slot.stages)
                stages[stage] += timedEvery * seconds;
            for (const auto& [row, message] : slot.faults) {
                if (m_job.corpus->isNewFault(row))
                    warnings.push_back(data::printable(message) + " It is left out.");
            }
            const bool isWanted = slot.pieces.front().batch.samples > 0 || m_job.isTraining;
            m_piecesLeft = std::span(slot.pieces).subspan(isWanted ? 0 : 1);
        }
        if (m_piecesLeft.empty())
            return nullptr;
        const Piece& piece = m_piecesLeft.front();
        m_piecesLeft = m_piecesLeft.subspan(1);
        handedRows = piece.rows;
        return m_job.features ? &featuresOf(piece) : &piece.batch;
    }

    std::vector<std::uint32_t> handedRows;
    std::chrono::duration<double> waited{};
    StageSeconds stages;
    std::vector<std::string> warnings;

private:
    /// Reading the clock for every sample would slow the copying of small ones.
    static constexpr int timedEvery = 4;

    struct Piece {
        Batch batch;
        std::vector<std::uint32_t> rows;
        /// With a feature cache there is one for each sample, and the batch has inputs only for those still unknown.
        std::vector<std::pair<FeatureCache::Key, Features>> features;
    };

    struct Slot {
        /// The step whose batch is ready here.
        std::int64_t step = -1;
        /// That batch, and then one for each line that is too wide for it.
        std::vector<Piece> pieces;
        std::vector<std::pair<std::uint32_t, std::string>> faults;
        StageSeconds stages;
        std::exception_ptr failure;
    };

    Slot& slotOf(std::int64_t step) { return m_slots[step % std::ssize(m_slots)]; }

    const Slot& take()
    {
        std::unique_lock lock(m_mutex);
        const std::int64_t step = m_nextToHand++;
        m_slotFreed.notify_one();
        if (slotOf(step).step != step) {
            const auto start = std::chrono::steady_clock::now();
            m_batchMade.wait(lock, [&] { return slotOf(step).step == step; });
            waited += std::chrono::steady_clock::now() - start;
        }
        return slotOf(step);
    }

    const Batch& featuresOf(const Piece& piece)
    {
        m_featured = piece.batch;
        m_featured.shape = m_job.features->shape();
        m_featured.inputs.clear();
        const std::int64_t size = elementCount(piece.batch.shape);
        for (std::int64_t read = 0; const auto& [key, known] : piece.features) {
            const Features features =
                known ? known : m_job.features->obtain(key, std::span(piece.batch.inputs).subspan(size * read++, size));
            m_featured.inputs.insert(m_featured.inputs.end(), features->begin(), features->end());
        }
        return m_featured;
    }

    void work(const std::stop_token& stop)
    {
        // The caller still reads the slot that it was handed last.
        const auto hasRoom = [&] { return m_nextToMake < m_nextToHand - 1 + std::ssize(m_slots); };
        std::unique_lock lock(m_mutex);
        while (m_slotFreed.wait(lock, stop, hasRoom) && !stop.stop_requested() && m_nextToMake < m_job.sampler->end()) {
            const std::int64_t step = m_nextToMake++;
            Slot& slot = slotOf(step);
            lock.unlock();
            try {
                make(step, slot, stop);
            } catch (...) {
                slot.failure = std::current_exception();
            }
            lock.lock();
            slot.step = step;
            m_batchMade.notify_one();
        }
    }

    void make(std::int64_t step, Slot& slot, const std::stop_token& stop) const
    {
        const data::Corpus& corpus = *m_job.corpus;
        const std::vector<std::uint32_t> rows = m_job.sampler->rowsOf(step);
        const auto startOf = [&](int shard) {
            return ceilDivide<std::int64_t>(std::ssize(rows) * shard, m_job.shard.count);
        };
        const std::int64_t first = startOf(m_job.shard.index);
        const std::int64_t end = startOf(m_job.shard.index + 1);
        slot.faults.clear();
        slot.pieces.resize(1);
        std::vector<float> inputs = std::move(slot.pieces.front().batch.inputs);
        inputs.clear();
        inputs.reserve((end - first) * elementCount(corpus.task.input));
        slot.pieces.front() = {{.shape = corpus.task.input, .inputs = std::move(inputs), .coding = corpus.coding}};
        slot.stages.clear();
        StageClock stopwatch(slot.stages);
        StageClock* clock = step % timedEvery == 0 ? &stopwatch : nullptr;
        for (std::int64_t index = first; index < end && !stop.stop_requested(); ++index)
            add(slot, rows[index], step, index, clock);
        if (!m_job.isTraining || m_job.shard.index > 0)
            return;

        // A step needs something to learn from, so a batch that lost every sample borrows one.
        constexpr int mostTries = 2000;
        const std::vector<std::uint32_t>& all = corpus.split(Split::Train).rows;
        Random random(m_job.seed, Purpose::Order, step, 1);
        for (int tries = 0; slot.pieces.front().rows.empty() && !stop.stop_requested(); ++tries) {
            if (tries == mostTries)
                throw std::runtime_error("The training data can no longer be read. " + slot.faults.front().second);
            add(slot, all[random.below(all.size())], step, 0, clock);
        }
    }

    void add(Slot& slot, std::uint32_t row, std::int64_t step, std::int64_t index, StageClock* clock) const
    {
        static const std::vector<Settings> none;
        const data::Corpus& corpus = *m_job.corpus;
        const std::optional<int> views = m_job.isTraining ? corpus.resolved.views() : 1;
        const FeatureCache::Key key{row, static_cast<int>((m_job.sampler->epochOf(step) + row) % views.value_or(1))};
        Piece* piece = &slot.pieces.front();
        if (Features known = m_job.features ? m_job.features->find(key) : nullptr) {
            corpus.appendLabel(piece->batch, row);
            ++piece->batch.samples;
            piece->rows.push_back(row);
            piece->features.emplace_back(key, std::move(known));
            return;
        }

        const std::vector<Settings>& augment = views && key.view == 0 ? none : corpus.resolved.augment;
        const Random drawing = views ? Random(m_job.seed, Purpose::Augmentation, key.view, row)
                                     : Random(m_job.seed, Purpose::Augmentation, step, index);
        const bool keepsWidth = m_job.wideLines == WideLines::AsPredicted && corpus.labelKind == LabelKind::Texts;
        try {
            data::LoadedSample sample =
                corpus.load(row, keepsWidth ? data::Pipeline::Room::NaturalWidth : corpus.pipeline.roomFor(augment),
                            clock, Random(m_job.seed, Purpose::Patch, step, index));
            if (keepsWidth && sample.input.size(data::Width) > corpus.pipeline.extent().sizes[data::Width]) {
                piece = &slot.pieces.emplace_back();
                piece->batch = {.shape = corpus.task.input, .coding = corpus.coding};
                piece->batch.shape.end()[-2] = sample.input.size(data::Width);
            }
            corpus.append(piece->batch, row, std::move(sample), augment, drawing, clock);
            piece->rows.push_back(row);
            if (m_job.features)
                piece->features.emplace_back(key, nullptr);
        } catch (const InputError& error) {
            slot.faults.emplace_back(row, error.what());
        }
    }

    Job m_job;
    std::mutex m_mutex;
    std::condition_variable_any m_slotFreed;
    std::condition_variable m_batchMade;
    std::vector<Slot> m_slots;
    std::int64_t m_nextToMake;
    std::int64_t m_nextToHand;
    /// Of the slot that was taken last.
    std::span<const Piece> m_piecesLeft;
    Batch m_featured;
    /// Last, so that they end before anything that they use.
    std::vector<std::jthread> m_threads;
};

Loader::Loader(const Dataset& dataset, const Training& training, std::int64_t stepsDone, int threads, Shard shard)
    : m_workers(std::make_unique<Workers>(
          Workers::Job{.corpus = dataset.m_corpus,
                       .features = dataset.m_features,
                       .sampler = std::make_unique<data::Sampler>(*dataset.m_corpus, training),
                       .isTraining = true,
                       .seed = training.seed(),
                       .firstStep = stepsDone,
                       .shard = shard},
          threads))
{
}

Loader::Loader(const Dataset& dataset, const Subset& subset, int batchSize, int threads, WideLines wideLines)
    : m_workers(
          std::make_unique<Workers>(Workers::Job{.corpus = dataset.m_corpus,
                                                 .features = dataset.m_features,
                                                 .sampler = std::make_unique<data::Sampler>(subset.rows, batchSize),
                                                 .wideLines = wideLines},
                                    threads))
{
}

Loader::~Loader() = default;

const Batch* Loader::next()
{
    return m_workers->next();
}

const std::vector<std::uint32_t>& Loader::rows() const
{
    return m_workers->handedRows;
}

double Loader::secondsWaited() const
{
    return m_workers->waited.count();
}

const StageSeconds& Loader::secondsByStage() const
{
    return m_workers->stages;
}

std::vector<std::string> Loader::takeWarnings()
{
    return std::exchange(m_workers->warnings, {});
}

} // namespace strata

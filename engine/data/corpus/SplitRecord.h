#pragma once

#include "data/sources/Task.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace strata {

/// Which samples were in which split. It knows samples and groups by hashes of what they hold, so it stays true
/// however the data is renamed, reordered or moved.
struct SplitRecord {
    /// Sorted, each once.
    using Keys = std::vector<std::uint64_t>;

    struct Members {
        /// Of every sample and group that has ever been in the split.
        Keys keys;
        /// The number of samples that were first dealt to it.
        std::int64_t size = 0;
        /// Of the samples and labels, in order, as they were last seen.
        std::uint64_t fingerprint = 0;

        bool operator==(const Members&) const = default;
    };

    /// What the runs that this one started from have trained on.
    Keys inherited;
    std::array<Members, allSplits.size()> splits;

    Members& of(Split split) { return splits.at(static_cast<std::size_t>(split)); }
    const Members& of(Split split) const { return splits.at(static_cast<std::size_t>(split)); }

    /// Whether it holds splits to keep. If not, they are dealt afresh.
    bool hasSplits() const { return of(Split::Train).size > 0; }
    /// Where a key was. Training, inherited or not, counts before the other splits.
    std::optional<Split> splitOf(std::uint64_t key) const;
    /// Of all three splits, in hexadecimal.
    std::string fingerprint() const;
    /// The record for a run that starts from this one's trained weights, and deals splits of its own.
    SplitRecord handedDown() const;

    bool operator==(const SplitRecord&) const = default;
};

/// What earlier training asks of a Dataset's splits. The default is for a run that starts from nothing.
struct Lineage {
    SplitRecord record;
    /// False where a trained model is only scored, so that just the record says what it was trained on.
    bool trains = true;
    /// Opens this split alone, which must have a source of its own, so that the training data need not be there.
    std::optional<Split> only;
    /// What the user should know where the record had to be guessed.
    std::string warning;
};

void addKeys(SplitRecord::Keys& keys, const std::vector<std::uint64_t>& more);

/// The bytes of a run's samples.bin. See docs/run-folder.md.
std::string formatSplitRecord(const SplitRecord& record);
/// None if the bytes are damaged.
std::optional<SplitRecord> parseSplitRecord(std::string_view bytes);

} // namespace strata

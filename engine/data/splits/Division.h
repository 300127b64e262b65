#pragma once

#include "data/splits/Dealing.h"
#include "data/splits/Identity.h"

namespace strata::data {

/// Puts the rows of a corpus into its splits, so that nothing is held out that is, or once was, trained on.
class Division {
public:
    /// Finds the groups and the copies, and gives every row a split: that of its part, or for the rows of the training
    /// source the one that the lineage records, or else the one that the folds or the validation share give.
    Division(Corpus& corpus, const Lineage& lineage, Remarks& remarks, const Progress& progress);

    /// The samples that corrections add are in a last part without a split. They only ever train, since a label that
    /// a model gave cannot score one.
    void admitAddedRows();

    /// To be called once the unusable rows are out. It takes what would leak out of the splits that were dealt, counts
    /// it in those that the user named, and makes the corpus's record.
    void conclude();

private:
    using Rows = std::vector<std::uint32_t>;

    bool isDealt(std::uint32_t row) const;
    bool trainsOnHeldOutRows() const;
    /// What the record knows the row's group and its patient by.
    std::vector<std::uint64_t> groupKeysOf(std::uint32_t row) const;
    /// Where the record has the sample itself.
    std::optional<Split> recordedSplitOf(std::uint32_t row) const;

    void formUnits(const Rows& rows);
    std::vector<Card> cardsOf(const Rows& rows) const;
    std::optional<Split> inheritedSplitOf(std::uint32_t row) const;
    void keepRecordedSplits(const Rows& rows);
    void divideByFolds(const Rows& rows);
    void divideByShare(const Rows& rows);

    void leaveOutLeaks();
    void countOverlap();
    void record();

    Corpus& m_corpus;
    const Lineage& m_lineage;
    Remarks& m_remarks;
    const std::vector<Identity>& m_identities;
    std::vector<std::uint64_t> m_groupKeys;
    /// For each row of the training source, what it shares with its copies and its group. See Card::unit.
    std::vector<std::uint64_t> m_units;
    /// The units that hold a sample or a group which the lineage has trained on.
    std::unordered_set<std::uint64_t> m_trainedUnits;
};

} // namespace strata::data

#pragma once

#include "core/Batch.h"
#include "data/corpus/MaskReading.h"
#include "data/corpus/SplitRecord.h"
#include "data/corpus/Subset.h"
#include "data/sources/Part.h"
#include "data/transforms/Cache.h"
#include "data/transforms/Pipeline.h"
#include "data/transforms/WholeCache.h"

#include <mutex>
#include <unordered_set>

namespace strata::data {

/// A label that any number of rows may have.
struct Label {
    /// Empty for a row that has none, or that has several targets.
    std::string text;
    int classNumber = -1;
    /// For ctc, from 1, in reading order. May hold unknownCharacter.
    std::vector<int> characters;
    float number = 0;
    /// What data.classes calls a class that the data has only a number for. Otherwise empty.
    std::string name;

    const std::string& shown() const { return name.empty() ? text : name; }
};

/// What a sample is known by, whatever its name and place. Samples with one `content` are copies of each other.
struct Identity {
    /// See Store::probe(). It is there for every sample, so it recognises one after its source has outgrown decoding.
    std::uint64_t probe = 0;
    /// See Store::contentHash(). It is the probe again for a sample that was not decoded.
    std::uint64_t content = 0;
};

struct Row {
    std::uint32_t part = 0;
    std::uint32_t position = 0;
    std::uint32_t label = 0;
};

/// All that a Dataset knows. openCorpus() fills it, and after that it is only read.
struct Corpus {
    Corpus(const Data& data, const Task& asked);

    Task task;
    Data resolved;
    Pipeline pipeline;
    LabelCoding coding;

    std::vector<Part> parts;
    std::vector<Row> rows;
    LabelKind labelKind = LabelKind::Classes;
    std::vector<Label> labels;
    /// For each row.
    std::vector<Identity> identities;
    /// For each row, if splits were dealt: what it shares with its copies and its group, or UINT64_MAX if it took no
    /// part.
    std::vector<std::uint64_t> units;
    /// For the rows that have one, an index into resolved.corrections.
    std::map<std::uint32_t, std::size_t> corrected;
    /// Of all the cells of each row of a table. Empty without a table.
    std::vector<std::uint64_t> cellHashes;
    /// For each row, if there are groups: an index into `groupNames`, or 0 for a row that stands alone.
    std::vector<std::uint32_t> groups;
    std::vector<std::string> groupNames;
    /// For each row, if any has one. A row that stands alone has the id 0.
    std::vector<Patient> patients;
    std::array<Subset, allSplits.size()> splits;
    std::vector<Subset> watched;

    std::vector<std::string> warnings;
    std::vector<std::string> notes;
    SplitRecord record;
    std::string fingerprint;
    bool hasChanged = false;

    Subset& split(Split which) { return splits.at(static_cast<std::size_t>(which)); }
    const Subset& split(Split which) const { return splits.at(static_cast<std::size_t>(which)); }
    const Store& storeOf(std::uint32_t row) const { return *parts[rows[row].part].store; }
    const Store& masksOf(std::uint32_t row) const { return *parts[rows[row].part].masks; }
    const Label& labelOf(std::uint32_t row) const { return labels[rows[row].label]; }
    /// Empty unless the row has several numbers.
    std::span<const float> targetsOf(std::uint32_t row) const;
    std::string nameOf(std::uint32_t row) const { return storeOf(row).name(rows[row].position); }
    std::string labelTextOf(std::uint32_t row) const;
    std::vector<std::int64_t> classCounts(const Subset& subset) const;
    bool isCostly() const;
    /// How many times an epoch draws each training sample.
    std::int64_t drawsPerSample() const;
    /// False for a text that is too long for the model's input, or has a character that the alphabet lacks. Such a row
    /// is not trained on, but it is scored.
    bool isLearnable(std::uint32_t row) const;

    /// Makes the pipeline and the coding anew, after a change to `resolved`.
    void refresh();

    /// These throw InputError, naming the sample, if it cannot be used.
    Sample read(std::uint32_t row, MaskFacts* facts = nullptr) const { return read(row, pipeline.enoughSide(), facts); }
    Sample read(std::uint32_t row, int enoughSide, MaskFacts* facts) const;
    LoadedSample fit(std::uint32_t row, Sample sample, Pipeline::Room room = Pipeline::Room::Input) const;
    /// Both of those, through the cache. Under patches, `placing` draws one as for training.
    LoadedSample load(std::uint32_t row, Pipeline::Room room = Pipeline::Room::Input, StageClock* clock = nullptr,
                      Random placing = Random(0, Purpose::Patch)) const;
    /// Adds a loaded sample and its label.
    void append(Batch& batch, std::uint32_t row, LoadedSample sample, const std::vector<Settings>& augment,
                Random random, StageClock* clock) const;
    void appendLabel(Batch& batch, std::uint32_t row) const;

    /// True the first time that it is asked about a row, so that a fault is told only once.
    bool isNewFault(std::uint32_t row) const;

private:
    LoadedSample loadPatch(std::uint32_t row, StageClock* clock, Random placing) const;

    mutable Cache m_cache;
    mutable WholeCache m_wholes;
    mutable std::mutex m_faultsMutex;
    mutable std::unordered_set<std::uint32_t> m_faults;
};

} // namespace strata::data

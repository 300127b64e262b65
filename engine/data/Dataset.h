#pragma once

#include "core/Progress.h"
#include "core/Tensors.h"
#include "data/corpus/SplitRecord.h"
#include "data/corpus/Subset.h"
#include "data/sources/SeriesWindow.h"
#include "data/sources/Task.h"
#include "experiment/Experiment.h"

#include <memory>
#include <span>

namespace strata {

struct Batch;
class FeatureCache;
struct Original;

namespace data {
struct Corpus;
class MaskCase;
} // namespace data

/// One sample, for people to look at.
struct Preview {
    /// "ants/0013035.jpg", "digits.npz, sample 17"
    std::string name;
    /// Its class, its text, its targets, or the classes in its mask.
    std::string label;
    /// In the shape of the input. Pictures and volumes are brought to 0..1, where 1 is white.
    Tensor plain;
    Tensor augmented;
    /// A class for each cell of those two. Empty without a mask.
    std::vector<PixelClass> plainMask;
    std::vector<PixelClass> augmentedMask;
};

/// An experiment's data, opened for one model. Of a large source it reads only a little of each sample.
/// It never changes, so any number of threads may use it. Copies are cheap, and share everything.
class Dataset {
public:
    /// Throws InputError if nothing is usable, a shape cannot fit, or there are more classes than outputs.
    Dataset(const Experiment& experiment, const Plan& plan, const Progress& progress = {}, const Lineage& lineage = {});
    /// For another model than the experiment's, such as the one that a Survey suggests.
    Dataset(const Experiment& experiment, const Task& task, const Progress& progress = {}, const Lineage& lineage = {});

    /// The same samples, whose loaders give a frozen front's features in place of the inputs.
    Dataset through(std::shared_ptr<FeatureCache> features) const;

    /// The training split is never empty, unless the lineage asked for another alone.
    const Subset& split(Split split) const;
    /// The training samples of one epoch, where each of a sample's patches counts as one.
    std::int64_t epochSize() const;
    const Task& task() const;
    /// One for each entry of `data.watch` that matches any row.
    const std::vector<Subset>& watched() const;

    /// The experiment's data with the classes, alphabet, scaling and a table's columns worked out. Opening that gives
    /// the same samples, and it is all that readInputs() needs. Paths are as the experiment has them.
    const Data& resolved() const;
    const std::vector<std::string>& warnings() const;
    /// What was decided for the user, such as how samples are grouped.
    const std::vector<std::string>& notes() const;
    /// The lineage's record, with these splits added.
    const SplitRecord& record() const;
    /// Changes when samples are added, removed, relabelled or replaced, but not when they are renamed or moved.
    const std::string& fingerprint() const;
    /// Whether a split differs in that way from what the lineage records.
    bool hasChanged() const;
    bool isSynthetic() const;

    /// In the order of resolved().classes. Empty unless each sample has one class.
    std::vector<std::int64_t> classCounts(const Subset& subset) const;
    /// -1 unless each sample has one class.
    int classOf(const Subset& subset, std::int64_t index) const;
    /// A batch without inputs, for which nothing is read. Not for masks.
    Batch labelsOf(std::span<const std::uint32_t> rows) const;
    /// None unless the row is a window of a time series.
    std::optional<SeriesWindow> windowOf(std::uint32_t row) const;
    /// Reads one sample, and throws InputError if it cannot. Each `draw` gives another random augmentation.
    Preview preview(const Subset& subset, std::int64_t index, const std::vector<Settings>& augment = {},
                    std::uint64_t draw = 0) const;
    /// Reads one of the Dataset's rows whole, with its mask. Throws InputError if it cannot.
    data::MaskCase readCase(std::uint32_t row) const;
    /// The same, to be looked at.
    Original readOriginal(std::uint32_t row) const;
    /// Its class, its text or its targets. Empty for a mask.
    std::string labelOf(std::uint32_t row) const;
    /// It is the same for the rows that are not independent of each other: copies, and the members of a group.
    std::uint64_t unitOf(std::uint32_t row) const;
    /// It is the same for the same sample in any dataset.
    std::uint64_t contentOf(std::uint32_t row) const;
    /// Empty for an item of an array or a row of a table.
    std::filesystem::path fileOf(std::uint32_t row) const;
    /// The row's correction, or else one that names it and changes nothing.
    Correction correctionOf(std::uint32_t row) const;
    /// True the first time that it is asked about a row which no Loader has told of.
    bool isNewFault(std::uint32_t row) const;

private:
    friend class Loader;

    std::shared_ptr<const data::Corpus> m_corpus;
    std::shared_ptr<FeatureCache> m_features;
};

/// A sentence on the subset's samples that were also trained on. Empty if there are none.
std::string describeOverlap(const Subset& subset);

} // namespace strata

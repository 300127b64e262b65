#pragma once

#include "core/Tensors.h"
#include "data/Progress.h"
#include "data/Task.h"
#include "model/Experiment.h"

#include <memory>

namespace strata {

namespace data {
struct Corpus;
}

/// Some of a Dataset's samples: a split, or a watched part of one.
struct Subset {
    /// A split's name, or the name given in `data.watch`.
    std::string name;
    /// The Dataset's own numbers for them, in the order of their sources.
    std::vector<std::uint32_t> rows;

    std::int64_t size() const { return std::ssize(rows); }
    bool empty() const { return rows.empty(); }
};

/// One sample, for people to look at.
struct Preview {
    /// "ants/0013035.jpg", "digits.npz, sample 17"
    std::string name;
    /// Its class, its text or its targets.
    std::string label;
    /// In the shape of the input. Pictures and volumes are brought to 0..1, where 1 is white.
    Tensor plain;
    Tensor augmented;
};

/// An experiment's data, opened for one model. It lists samples but reads few of them.
/// It never changes, so any number of threads may use it. Copies are cheap, and share everything.
class Dataset {
public:
    /// Throws InputError if nothing is usable, a shape cannot fit, or there are more classes than outputs.
    Dataset(const Experiment& experiment, const Plan& plan, const Progress& progress = {});
    /// For another model than the experiment's, such as the one that a Survey suggests.
    Dataset(const Experiment& experiment, const Task& task, const Progress& progress = {});

    /// Only the training split is never empty.
    const Subset& split(Split split) const;
    /// One for each entry of `data.watch` that matches any row.
    const std::vector<Subset>& watched() const;

    /// The experiment's data with the classes, alphabet, scaling and a table's columns worked out. Opening that gives
    /// the same samples, and it is all that readInputs() needs. Paths are as the experiment has them.
    const Data& resolved() const;
    const std::vector<std::string>& warnings() const;
    /// Changes when samples are added, removed, relabelled or replaced, as far as that shows without reading them
    /// all. It does not change when the data is moved.
    const std::string& fingerprint() const;
    bool isSynthetic() const;

    /// In the order of resolved().classes. Empty where the labels are texts or numbers.
    std::vector<std::int64_t> classCounts(const Subset& subset) const;
    /// -1 where the labels are texts or numbers.
    int classOf(const Subset& subset, std::int64_t index) const;
    /// Reads one sample, and throws InputError if it cannot. Each `draw` gives another random augmentation.
    Preview preview(const Subset& subset, std::int64_t index, const std::vector<Settings>& augment = {},
                    std::uint64_t draw = 0) const;

private:
    friend class Loader;

    std::shared_ptr<const data::Corpus> m_corpus;
};

} // namespace strata

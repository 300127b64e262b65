#pragma once

#include "suggest/DataFacts.h"
#include "suggest/Pretrained.h"

namespace strata {

/// An experiment that suits the data, and lacks only its length.
struct Candidate {
    Experiment experiment;
    /// Whole sentences on the model and on how the data reaches it.
    std::vector<std::string> reasons;
    /// It tells of the augmentation, which goes if there is time for only one view.
    std::string augmenting;
    /// With fewer epochs, a cheaper candidate does better. With more than enough, it learns no more.
    double neededEpochs = 1;
    double enoughEpochs = 1;
    /// The same for the views of a frozen front. Where there are more than one, `data.views` is set.
    int neededViews = 1;
    int enoughViews = 1;
    /// The passes of the model that scoring one sample takes.
    double windows = 1;
};

/// Each recipe gives its candidates from the cheapest to the best.
using Candidates = std::vector<Candidate>;

Candidates candidatesForTables(const DataFacts& facts);
Candidates candidatesForLines(const DataFacts& facts);
Candidates candidatesForMasks(const DataFacts& facts);
/// For signals, pictures and volumes.
Candidates candidatesForGrids(const DataFacts& facts);
/// Whichever of those four suits the data. They all learn from scratch.
Candidates candidatesFor(const DataFacts& facts);
Candidates candidatesOnPretrained(const DataFacts& facts, const PretrainedModel& pretrained);
/// A decoder on the stages of a convolutional model. Throws InputError for a transformer.
Candidates candidatesForMasks(const DataFacts& facts, const PretrainedModel& pretrained);
/// Keeps all of the model but its ends, and its starting weights.
Candidates candidatesForOwnModel(const DataFacts& facts, const Experiment& own);

/// What the recipes share.
namespace recipe {

/// AdamW at a rate that falls along a cosine.
void setOptimizer(Training& training, double rate, double weightDecay, int batchSize);
/// The epochs that take so many steps, within these bounds.
double epochsFor(const Candidate& candidate, const DataFacts& facts, double steps, double fewest, double most);
/// A power of two that leaves an epoch a fair number of steps.
int batchSizeFor(const DataFacts& facts, int smallest, int largest);

Settings augmentation(std::string_view type);
/// Sets the scale and the augmentation that suit signals, pictures or volumes of the experiment's input, and says so.
void prepareSamples(Candidate& candidate, const DataFacts& facts);

/// A list of layers that are named as the editor would.
class Stack {
public:
    using Values = std::initializer_list<std::pair<const char*, Value>>;

    Stack& add(std::string_view type, Values values = {}, const std::string& name = {}, std::vector<Layers> lists = {});
    /// A convolution, its batch norm and a ReLU.
    Stack& addConvolution(int filters, const Value& kernel = 3, int stride = 1);
    const Layers& layers() const { return m_layers; }

private:
    Layers m_layers;
};

/// One number if all are the same.
Value sizesOf(const std::vector<int>& sizes);

} // namespace recipe
} // namespace strata

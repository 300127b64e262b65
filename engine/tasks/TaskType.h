#pragma once

#include "core/Shape.h"
#include "settings/Settings.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strata {

class Meter;
struct Batch;
struct BatchLogits;
struct LabelTotals;
struct LossCall;
struct PackedLabels;
struct Prediction;
struct Reading;
struct SampleScore;
struct ScoredSample;
struct Vocabulary;
struct WordedPrediction;

/// The form in which data delivers its labels: a class, a text or a mask for each sample, or a number for each output.
enum class LabelKind { Classes, Texts, Numbers, Masks };

/// What the rest of the program may ask of a task, so that it keeps no lists of losses.
struct TaskTraits {
    /// The value of `training.loss` that chooses the task.
    std::string loss;
    /// What that loss is for, in words that can follow its name: "for text".
    std::string help;
    LabelKind labels = LabelKind::Classes;
    /// The type of layer whose function the loss applies to the logits. Empty if it takes the outputs as they are.
    std::string activation;
    /// Those of the training settings that this task reads and some other does not.
    std::vector<std::string> settings;
    /// The metric that is charted beside the loss.
    std::string mainMetric = "accuracy";
    /// Its targets have units, and are scaled for the network.
    bool predictsQuantities = false;
    /// Each output says yes or no by itself, so its targets lie in 0..1.
    bool predictsFlags = false;
    /// Its head gives logits for each step of a sequence, rather than once for the sample.
    bool hasHeadPerStep = false;
    /// Its loss also finds the share of right answers, so that every training step has an accuracy.
    bool countsCorrect = false;
    /// Its loss over pixels has a Dice term.
    bool addsDice = false;
    /// A healthy model may stay at the chance loss for this many steps.
    int stepsAtChance = 300;
};

/// Settings that do not fit each other or the model's output.
struct TrainingProblem {
    /// The dotted key within `training`: "epochs", "learning_rate.values".
    std::string setting;
    std::string message;
};

/// All that there is to know of one kind of task. Each has a file under types/, which Catalogue.cpp registers.
/// Throughout, `settings` is the experiment's `training` section, and `output` is the shape of one sample's logits.
class TaskType {
public:
    /// Gives the loss that the logits at hand would have with the labels of another batch.
    using Rescore = std::function<std::vector<SampleScore>(const Batch&)>;

    explicit TaskType(TaskTraits itsTraits) : traits(std::move(itsTraits)) {}
    virtual ~TaskType() = default;

    bool takes(LabelKind kind) const { return traits.labels == kind; }
    /// Whether the setting is among TaskTraits::settings.
    bool reads(std::string_view setting) const;

    /// Returns the task that this one's loss stands for with such an output. For pixels, cross_entropy is segmentation.
    virtual const TaskType& forOutput(const Shape& output) const;
    virtual std::vector<TrainingProblem> check(const Shape& output, const Settings& settings) const;

    /// Lays the labels out as computeLoss() reads them, and checks them, since a backend indexes by them.
    /// By default there is a target for each output.
    virtual PackedLabels packLabels(const Batch& batch, const Shape& output) const;
    virtual void computeLoss(const LossCall& call) const = 0;
    /// Returns the lowest loss that a model can reach without looking at its input.
    virtual double chanceLoss(const LabelTotals& totals, double smoothing) const = 0;
    virtual std::unique_ptr<Meter> makeMeter(const Settings& settings) const = 0;

    virtual std::vector<Prediction> decode(const BatchLogits& logits, const Settings& settings,
                                           const Rescore& rescore) const = 0;
    virtual WordedPrediction word(const Prediction& prediction, const Vocabulary& vocabulary) const = 0;

    /// Returns the task by whose rules mistakes are analysed. It is another where this one stands in for it, as when
    /// one binary output decides between two classes. The three functions below are asked of that task.
    virtual const TaskType& analysedAs(const Shape& output, const Vocabulary& vocabulary) const;
    /// Names each class, output or character. By default each output stands for itself.
    virtual std::vector<std::string> names(const Shape& output, const Vocabulary& vocabulary) const;
    /// Completes a sample that holds its prediction, with the truth if the batch has labels.
    virtual void complete(ScoredSample& scored, const Batch& batch, int sample) const = 0;
    /// Pairs each part of the truth with what it was taken for. By default there are no such parts.
    virtual std::vector<Reading> readings(const ScoredSample& scored) const;

    const TaskTraits traits;
};

} // namespace strata

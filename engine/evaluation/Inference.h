#pragma once

#include "compute/Backend.h"
#include "data/Inputs.h"
#include "evaluation/Answer.h"
#include "runs/loop/Validation.h"
#include "runs/store/TrainedModel.h"

namespace strata {

struct Evaluation {
    /// The split that was scored.
    Split split = Split::Test;
    SubsetScore score;
    Baseline baseline;
    /// See Subset::alsoTrainedOn.
    std::int64_t alsoTrainedOn = 0;
    bool syntheticData = false;
};

/// It refers to the data, which must outlive it.
Vocabulary vocabularyOf(const Data& data);

/// What to keep in mind about scores on a model's own data, such as that it has changed since the run began.
std::vector<std::string> dataCaveats(const TrainedModel& model, const Dataset& dataset);
/// The split that was asked for, or validation in place of a test split that the data lacks. Throws InputError if
/// that is empty.
Split splitToScore(const Dataset& dataset, Split asked);

/// A trained model on a device. It belongs to the thread that made it.
class Inference {
public:
    using Warn = std::function<void(const std::string&)>;

    /// The model must outlive it. `threads` 0 takes every core.
    explicit Inference(const TrainedModel& model, const std::string& device = "cpu", int threads = 0);

    /// Scores splitToScore() of the model's own data. Throws InputError if there is nothing to score.
    Evaluation evaluate(Split split, const Warn& warn, std::int64_t mostBatches = INT64_MAX);
    /// The same where the data is open already, and its caveats have been told.
    Evaluation evaluate(const Dataset& dataset, Split split, const Warn& warn, std::int64_t mostBatches = INT64_MAX);

    /// Answers in the order of the inputs. `unreadable` hears of each that it has to leave out. A model that
    /// labels every pixel writes its masks into the folder `masks`, unless that is empty.
    void predict(const std::vector<std::filesystem::path>& inputs, const std::function<void(const Answer&)>& answer,
                 const Warn& unreadable, const Warn& warn = {}, const std::filesystem::path& masks = {});
    /// The same before it is put into words, and not for masks. `named` has only the input and its ids.
    void decode(const std::vector<std::filesystem::path>& inputs,
                const std::function<void(Answer named, const Prediction&)>& take, const Warn& unreadable,
                const Warn& warn);

    Parameters& weights() { return m_weights; }
    Evaluator& evaluator() { return m_evaluator; }

private:
    void predictMasks(const std::vector<std::filesystem::path>& inputs,
                      const std::function<void(const Answer&)>& answer, InputHandlers handlers,
                      const std::filesystem::path& masks);

    const TrainedModel& m_model;
    std::unique_ptr<Backend> m_backend;
    Parameters m_weights;
    Evaluator m_evaluator;
};

} // namespace strata

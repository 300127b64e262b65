#pragma once

#include "data/Dataset.h"
#include "runs/store/TrainedModel.h"

namespace strata {

/// A sample that looks more like those of another class than like those of its own.
struct DoubtfulLabel {
    std::uint32_t row = 0;
    int label = 0;
    int likelier = 0;
    /// The share of its neighbours' votes that the likelier class has.
    double share = 0;
};

/// Whether each sample has one class, and the model has layers before its last that describe a sample.
bool canReviewLabels(const TrainedModel& model, const Dataset& dataset);

/// Lets each sample's nearest neighbours in the model's last features vote on its class, over all splits. Unlike the
/// model's own prediction, that is not spoiled by a wrong label which it has learnt by heart. The likeliest come first.
std::vector<DoubtfulLabel> doubtfulLabels(const TrainedModel& model, const Dataset& dataset,
                                          const Progress& progress = {});

} // namespace strata

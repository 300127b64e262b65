#pragma once

#include "evaluation/Inference.h"

namespace strata {

/// One model, or several for the same task, such as the folds of a cross-validation.
struct Ensemble {
    std::vector<TrainedModel> members;

    struct Request {
        std::vector<std::filesystem::path> inputs;
        /// See Inference::predict().
        std::filesystem::path masks;
        std::string device = "cpu";
        int threads = 0;
        Inference::Warn unreadable;
        Inference::Warn warn;
        Progress progress;
    };

    /// Each member prepares the inputs as it was trained. Probabilities and numbers are averaged, and of texts the one
    /// with the most confidence in all wins. Throws InputError for several models that label pixels.
    void predict(const Request& request, const std::function<void(const Answer&)>& answer) const;
};

} // namespace strata

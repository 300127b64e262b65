#pragma once

#include "evaluation/ErrorAnalysis.h"
#include "evaluation/Resampling.h"
#include "runs/store/TrainedModel.h"

namespace strata {

/// What the folds of a cross-validation say together, where each sample is predicted by the one that held it out.
struct CrossValidation {
    struct Fold {
        std::shared_ptr<const TrainedModel> model;
        Dataset dataset;
        /// On its test split, and with "sensitivity" and "specificity" where there are two classes.
        Metrics metrics;
        /// From this probability on, a sample counts as positive. It is chosen on the fold's validation split.
        double threshold = 0.5;
    };

    std::vector<Fold> folds;
    /// The first fold's. All folds number their rows alike.
    Dataset dataset;
    ErrorAnalysis pooled;
    /// The pooled metrics.
    std::map<std::string, Estimate> estimates;
    /// The groups of samples that the intervals were drawn from.
    int groups = 0;
    /// Of two classes, the one that sensitivity is about. Otherwise empty.
    std::string positive;

    /// The one that has held the row out.
    const Fold& foldOf(std::uint32_t row) const;
    /// The names of `estimates`, the weightiest first.
    std::vector<std::string> metrics() const;
    /// A few sentences on what was pooled, and how.
    std::string describe() const;
};

/// "0.812 (0.703 to 0.905)"
std::string formatEstimate(const std::string& metric, const Estimate& estimate);

/// Scores the best checkpoint of each run, on the CPU. Throws InputError unless they are folds of the same data.
CrossValidation crossValidate(const std::vector<std::filesystem::path>& runs, const Progress& progress = {});

} // namespace strata

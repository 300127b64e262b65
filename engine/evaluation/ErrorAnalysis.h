#pragma once

#include "data/Dataset.h"
#include "evaluation/Confusion.h"
#include "evaluation/Roc.h"
#include "tasks/Baseline.h"
#include "tasks/MaskScores.h"

namespace strata {

/// How near one output of a regression comes to its targets.
struct OutputScore {
    double meanAbsoluteError = 0;
    double rootMeanSquareError = 0;
    /// The mean of the prediction less the truth.
    double bias = 0;
    /// R². None if the truth never varies.
    std::optional<double> explained;
};

/// The windows of one time series, in the order of time.
struct Forecast {
    struct Window {
        /// The step at which the window ends, which is 0 for the first.
        std::int64_t step = 0;
        /// It indexes the scored samples.
        int sample = 0;
    };

    /// It is empty where the file holds only one.
    std::string series;
    /// When the first window ends, as the file writes it.
    std::string start;
    /// The outputs go through these for each step ahead.
    std::vector<std::string> targets;
    std::vector<Window> windows;
};

/// All that one pass of a model over a split shows.
struct ErrorAnalysis {
    Question question;
    Split split = Split::Test;
    /// As `strata-cli evaluate` gives them.
    Metrics metrics;
    Baseline baseline;
    std::vector<std::string> warnings;
    /// The highest loss first. Their outputs may stop short of Question::names, with a warning.
    std::vector<ScoredSample> scoredSamples;

    /// It is empty for numbers.
    Confusion confusion;
    /// Both go with Confusion::named.
    std::vector<ClassScore> classes;
    std::vector<std::optional<Roc>> rocs;
    /// For numbers.
    std::vector<OutputScore> outputs;
    /// For masks, whose confusion counts pixels at the masks' own size. They go with Confusion::named too.
    std::vector<OutlineScore> outlines;
    /// It is empty unless the data is a time series.
    Forecast forecast;

    /// Rising: each line's character error rate.
    std::vector<double> lineErrors() const;
};

/// Works out all but the split, the metrics and the warnings. Needs a prediction.
ErrorAnalysis analyseErrors(Question question, std::vector<ScoredSample> scoredSamples, const Progress& progress = {});

/// Scores on the CPU. `dataset` is the model's own. Throws InputError if no sample of the split can be read.
ErrorAnalysis analyseErrors(const TrainedModel& model, const Dataset& dataset, Split split,
                            const Progress& progress = {});

} // namespace strata

#pragma once

#include "sweeps/Statistics.h"
#include "sweeps/Sweep.h"

namespace strata {

/// The trials that share their values, and differ only in seed or fold.
struct VariantResult {
    /// Its trials, as a stretch of Sweep::trials.
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Over those that have the score.
    std::map<std::string, Spread> scores;
};

struct SweepResults {
    std::vector<VariantResult> variants;
    /// What ranks them. It is always of validation, so that the test folds stay a fair test. Empty without any.
    std::string metric;
    /// Of the variants whose every trial finished, the one with the best mean.
    std::optional<std::size_t> best;

    /// That variant's score to quote, by its name: of its test folds where it has them, and else the one that ranks.
    std::optional<std::pair<std::string, double>> headline() const;
};

SweepResults resultsOf(const Sweep& sweep);

/// The results in words and figures: a row for each trial, and after a variant's repeats their mean ± deviation.
struct ResultsTable {
    struct Column {
        std::string title;
        bool isNumber = false;
    };
    struct Row {
        std::vector<std::string> cells;
        /// None for a mean.
        std::optional<std::size_t> trial;
        bool isBest = false;
    };

    static constexpr int stateColumn = 1;

    std::vector<Column> columns;
    std::vector<Row> rows;
};

ResultsTable tabulate(const Sweep& sweep);

} // namespace strata

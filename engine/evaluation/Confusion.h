#pragma once

#include "evaluation/Question.h"

#include <map>

namespace strata {

/// How often each thing was taken for each other.
struct Confusion {
    struct Cell {
        std::int64_t count = 0;
        /// Indexes into the predictions, rising and each once.
        std::vector<int> samples;
    };

    /// Of the rows, which are the truth, and alike of the columns. A last one that is empty stands for nothing.
    std::vector<std::string> labels;
    /// By row and column. Only those with a count are here, as there may be thousands of labels.
    std::map<Reading, Cell> cells;
    /// For each label that is a class, an output or a character, its index in Question::names.
    std::vector<int> named;

    int size() const { return static_cast<int>(labels.size()); }
    std::int64_t count(Reading cell) const;
    std::vector<std::int64_t> rowSums() const;
    std::vector<std::int64_t> columnSums() const;
    /// Cells off the diagonal, the fullest first.
    std::vector<Reading> commonestMistakes(int most) const;
};

/// Leaves out whatever is neither true of any sample nor predicted for any.
Confusion confusionOf(const Question& question, const std::vector<ScoredSample>& scoredSamples);

/// The same for cells that are counted already, by their indexes in Question::names.
Confusion confusionOf(const Question& question, std::map<Reading, Confusion::Cell> byName);

/// How well one class, output or character is told from all the rest.
struct ClassScore {
    /// How often it was the truth, was predicted, and was both.
    std::int64_t actual = 0;
    std::int64_t predicted = 0;
    std::int64_t hits = 0;

    /// None if it was never predicted.
    std::optional<double> precision() const;
    /// None if it never occurred.
    std::optional<double> recall() const;
    double f1() const;
};

/// One for each of Confusion::named.
std::vector<ClassScore> classScores(const Confusion& confusion);

} // namespace strata

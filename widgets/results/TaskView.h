#pragma once

#include "results/ResultText.h"

namespace strata {

/// How a task's predictions are laid out beside the truth.
struct PredictionStyle {
    /// It stands between the names that make up a prediction.
    QString separator;
    /// The outputs are shown as numbers, and each has a chart in place of the confusion matrix.
    bool showsNumbers = false;
    /// The names that differ are marked. Otherwise the whole prediction is coloured as right or wrong.
    bool marksMistakes = false;
    /// The number of mistakes takes the place of the confidence.
    bool countsMistakes = false;
    /// The confusion matrix's share of the width, against the list of samples.
    int matrixStretch = 3;
};

/// All that the window and the report show differently from one task to another. The defaults suit classification.
class TaskView {
    Q_DECLARE_TR_FUNCTIONS(TaskView)

public:
    virtual ~TaskView() = default;

    virtual PredictionStyle style() const { return {}; }
    virtual ScoreTable table(const ErrorAnalysis& analysis) const;
    /// `rows` are those of table(). With none, it picks its own.
    virtual TitledChart curves(const ErrorAnalysis& analysis, const std::vector<int>& rows) const;
    /// Returns the indexes into Question::names that can be explained for a sample, the likeliest first.
    virtual std::vector<int> subjects(const ScoredSample& scored) const;
    virtual QString subjectValue(const ScoredSample& scored, int subject) const;
    virtual QString confidence(double probability) const;
};

const TaskView& viewOf(const Question& question);

} // namespace strata

#include "results/TaskView.h"

#include "common/Numbers.h"
#include "results/RegressionCharts.h"

#include <algorithm>
#include <numeric>

namespace strata {
namespace {

std::vector<int> everyOutput(const ScoredSample& scored)
{
    std::vector<int> outputs(scored.outputs.size());
    std::iota(outputs.begin(), outputs.end(), 0);
    return outputs;
}

class MultiLabelView final : public TaskView {
public:
    PredictionStyle style() const override { return {.separator = ", ", .marksMistakes = true}; }

    ScoreTable table(const ErrorAnalysis& analysis) const override
    {
        return ResultText::classTable(analysis, {tr("By label"), tr("Label"), tr("Samples")}, true);
    }
};

class RegressionView final : public TaskView {
public:
    PredictionStyle style() const override { return {.showsNumbers = true}; }
    ScoreTable table(const ErrorAnalysis& analysis) const override { return ResultText::outputTable(analysis); }

    TitledChart curves(const ErrorAnalysis& analysis, const std::vector<int>& rows) const override
    {
        return RegressionCharts::residuals(analysis, rows.empty() ? 0 : rows.front());
    }

    std::vector<int> subjects(const ScoredSample& scored) const override { return everyOutput(scored); }
};

class TranscriptionView final : public TaskView {
public:
    /// Lines of text need the width more than their matrix does.
    PredictionStyle style() const override
    {
        return {.marksMistakes = true, .countsMistakes = true, .matrixStretch = 2};
    }

    ScoreTable table(const ErrorAnalysis& analysis) const override
    {
        return ResultText::classTable(analysis, {tr("By character"), tr("Character"), tr("Count")}, false);
    }

    TitledChart curves(const ErrorAnalysis& analysis, const std::vector<int>& /*rows*/) const override
    {
        return ResultText::errorsByLine(analysis);
    }

    std::vector<int> subjects(const ScoredSample& scored) const override
    {
        std::vector<int> characters;
        for (const int character : scored.predicted) {
            if (std::ranges::count(characters, character) == 0)
                characters.push_back(character);
        }
        return characters;
    }

    QString subjectValue(const ScoredSample& scored, int subject) const override
    {
        return tr("%1×").arg(std::ranges::count(scored.predicted, subject));
    }

    /// A long line is seldom right in every character, so a bare figure would make a good reading look bad.
    QString confidence(double probability) const override
    {
        return tr("%1 that every character is right").arg(TaskView::confidence(probability));
    }
};

/// A prediction is the classes that were found, and an output is a class's share of the pixels.
class SegmentationView final : public TaskView {
public:
    PredictionStyle style() const override { return {.separator = ", ", .marksMistakes = true}; }
    ScoreTable table(const ErrorAnalysis& analysis) const override { return ResultText::outlineTable(analysis); }

    TitledChart curves(const ErrorAnalysis& analysis, const std::vector<int>& rows) const override
    {
        return ResultText::diceByCase(analysis, rows);
    }

    QString subjectValue(const ScoredSample& scored, int subject) const override
    {
        return tr("%1 of pixels").arg(formatPercent(scored.outputs[subject], 1));
    }

    QString confidence(double probability) const override
    {
        return tr("%1 in the mean pixel").arg(TaskView::confidence(probability));
    }
};

} // namespace

ScoreTable TaskView::table(const ErrorAnalysis& analysis) const
{
    return ResultText::classTable(analysis, {tr("By class"), tr("Class"), tr("Samples")}, true);
}

TitledChart TaskView::curves(const ErrorAnalysis& analysis, const std::vector<int>& rows) const
{
    return ResultText::rocChart(analysis, rows);
}

std::vector<int> TaskView::subjects(const ScoredSample& scored) const
{
    std::vector<int> outputs = everyOutput(scored);
    std::ranges::stable_sort(outputs, std::greater(), [&](int output) { return scored.outputs[output]; });
    return outputs;
}

QString TaskView::subjectValue(const ScoredSample& scored, int subject) const
{
    return scored.confidence ? formatPercent(scored.outputs[subject]) : formatMeasure(scored.outputs[subject]);
}

QString TaskView::confidence(double probability) const
{
    return probability < 0.001 ? tr("Below 0.1%") : formatPercent(probability, 1);
}

const TaskView& viewOf(const Question& question)
{
    static const TaskView classification{};
    static const MultiLabelView multiLabel{};
    static const RegressionView regression{};
    static const TranscriptionView transcription{};
    static const SegmentationView segmentation{};
    if (question.task->takes(LabelKind::Masks))
        return segmentation;
    if (question.task->takes(LabelKind::Texts))
        return transcription;
    if (question.task->traits.predictsQuantities)
        return regression;
    if (question.task->traits.predictsFlags)
        return multiLabel;
    return classification;
}

} // namespace strata

#include "results/ResultText.h"

#include "common/Numbers.h"
#include "evaluation/CrossValidation.h"
#include "session/RunText.h"
#include "tasks/Metric.h"

#include <algorithm>
#include <numeric>

namespace strata {
namespace {

using Cell = ScoreTable::Cell;

/// The theme has as many colours, and one of grey.
constexpr std::size_t mostCurves = 7;
constexpr int grey = 7;

Cell count(std::int64_t value)
{
    return {RunText::count(value), static_cast<double>(value)};
}

Cell percent(std::optional<double> share)
{
    return {share ? formatPercent(*share, 1) : "–", share};
}

Cell fixed(std::optional<double> value)
{
    return {value ? QString::number(*value, 'f', 4) : "–", value};
}

Cell measure(double value)
{
    return {formatMeasure(value), value};
}

/// A cell without a value counts as 0, as in scikit-learn's macro average.
QString meanOf(const ScoreTable& table, int column)
{
    double sum = 0;
    for (const std::vector<Cell>& row : table.rows)
        sum += row[column].value.value_or(0);
    return formatPercent(sum / static_cast<double>(table.rows.size()), 1);
}

/// The share of the samples whose error is at most x.
ChartLine spreadOf(const std::vector<double>& errors, const LineStyle& style)
{
    ChartLine line{.style = style};
    for (std::size_t at = 0; at < errors.size(); ++at) {
        if (at + 1 == errors.size() || errors[at + 1] != errors[at])
            line.raw.append({errors[at], static_cast<double>(at + 1) / static_cast<double>(errors.size())});
    }
    return line;
}

} // namespace

QString ResultText::label(const std::string& label)
{
    const QString text = QString::fromStdString(label);
    if (text.isEmpty())
        return tr("(nothing)");
    if (text.trimmed().isEmpty())
        return tr("(space)");
    return text.front().isMark() ? "◌" + text : text;
}

QString ResultText::split(Split split)
{
    return split == Split::Test ? tr("Test") : RunText::source(std::string(splitName(split)));
}

std::vector<std::pair<QString, QString>> ResultText::figures(const Metrics& metrics)
{
    std::vector<std::pair<std::string, double>> ranked(metrics.begin(), metrics.end());
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return metricNamed(entry.first).placeInList; });
    std::vector<std::pair<QString, QString>> figures;
    for (const auto& [name, value] : ranked) {
        const bool isOfLines = name == "accuracy" && metrics.contains("cer");
        const bool isOfPixels = name == "accuracy" && metrics.contains("dice");
        const QString title = isOfPixels ? tr("Pixels right") : RunText::measure(name);
        figures.emplace_back(isOfLines ? tr("Lines right") : title, RunText::value(name, value));
    }
    return figures;
}

QString ResultText::baseline(const Baseline& baseline)
{
    QStringList scores;
    for (const auto& [name, value] : figures(baseline.metrics))
        scores << tr("%1 %2").arg(name, value);
    return tr("The baseline is %1. %2.").arg(QString::fromStdString(baseline.rule), scores.join(" · "));
}

ScoreTable ResultText::classTable(const ErrorAnalysis& analysis, const QStringList& words, bool hasAuc)
{
    ScoreTable table{.title = words[0], .header = {words[1], words[2], tr("Precision"), tr("Recall"), tr("F1")}};
    if (hasAuc)
        table.header << tr("AUC");
    for (std::size_t row = 0; row < analysis.classes.size(); ++row) {
        const ClassScore& score = analysis.classes[row];
        table.rows.push_back({{label(analysis.confusion.labels[row])},
                              count(score.actual),
                              percent(score.precision()),
                              percent(score.recall()),
                              percent(score.f1())});
        if (const std::optional<Roc>& roc = analysis.rocs[row]; hasAuc)
            table.rows.back().push_back(fixed(roc ? std::optional(roc->area) : std::nullopt));
    }
    if (!table.rows.empty())
        table.summary =
            tr("Mean precision %1, recall %2, F1 %3").arg(meanOf(table, 2), meanOf(table, 3), meanOf(table, 4));
    return table;
}

ScoreTable ResultText::foldTable(const CrossValidation& results)
{
    ScoreTable table{.title = tr("By fold"),
                     .summary = QString::fromStdString(results.describe()),
                     .header = {tr("Held out"), tr("Pooled"), tr("95% from"), tr("to")}};
    std::vector<Cell> sizes{{tr("Samples")}, count(std::ssize(results.pooled.scoredSamples)), {}, {}};
    std::vector<Cell> thresholds{{tr("Threshold")}, {}, {}, {}};
    for (const CrossValidation::Fold& fold : results.folds) {
        table.header << tr("Fold %1").arg(&fold - results.folds.data());
        sizes.push_back(count(fold.dataset.split(Split::Test).size()));
        thresholds.push_back(fixed(fold.threshold));
    }
    for (const std::string& metric : results.metrics()) {
        const auto cellOf = [&](double value) { return Cell{RunText::value(metric, value), value}; };
        const Estimate& pooled = results.estimates.at(metric);
        table.rows.push_back(
            {{RunText::measure(metric)}, cellOf(pooled.value), cellOf(pooled.low), cellOf(pooled.high)});
        for (const CrossValidation::Fold& fold : results.folds)
            table.rows.back().push_back(fold.metrics.contains(metric) ? cellOf(fold.metrics.at(metric)) : Cell{"–"});
    }
    if (!results.positive.empty())
        table.rows.push_back(thresholds);
    table.rows.push_back(sizes);
    return table;
}

ScoreTable ResultText::outputTable(const ErrorAnalysis& analysis)
{
    ScoreTable table{.title = tr("By output"),
                     .header = {tr("Output"), tr("Mean absolute error"), tr("RMS error"), tr("Bias"), tr("R²")}};
    for (const OutputScore& score : analysis.outputs) {
        table.rows.push_back({{label(analysis.question.names[table.rows.size()])},
                              measure(score.meanAbsoluteError),
                              measure(score.rootMeanSquareError),
                              measure(score.bias),
                              fixed(score.explained)});
    }
    return table;
}

ScoreTable ResultText::outlineTable(const ErrorAnalysis& analysis)
{
    ScoreTable table{
        .title = tr("By class"),
        .header = {tr("Class"), tr("Pixels"), tr("Dice"), tr("IoU"), tr("Dice by case"), tr("IoU by case")}};
    for (const OutlineScore& score : analysis.outlines) {
        table.rows.push_back({{label(analysis.question.names[score.label])},
                              count(score.pooled.actual),
                              fixed(score.pooled.dice()),
                              fixed(score.pooled.iou()),
                              fixed(score.caseDice()),
                              fixed(score.caseIou())});
    }
    return table;
}

TitledChart ResultText::diceByCase(const ErrorAnalysis& analysis, std::vector<int> rows)
{
    QString title = tr("Dice by case");
    if (rows.empty()) {
        rows.resize(analysis.outlines.size());
        std::iota(rows.begin(), rows.end(), 0);
    }
    std::erase_if(rows, [&](int row) { return analysis.outlines[row].cases.empty(); });
    if (rows.size() > mostCurves) {
        std::ranges::stable_sort(rows, {}, [&](int row) { return analysis.outlines[row].caseDice(); });
        rows.resize(mostCurves);
        title = tr("Dice by case, the %1 lowest classes").arg(mostCurves);
    }
    Chart chart{.xAxis = {tr("Dice")}, .yAxis = {tr("Cases with at most that"), ChartAxis::Format::Percent}};
    for (const int row : rows) {
        const OutlineScore& score = analysis.outlines[row];
        std::vector<double> values(score.cases.size());
        std::ranges::transform(score.cases, values.begin(), [](const Overlap& one) { return one.dice().value_or(0); });
        std::ranges::sort(values);
        const LineStyle style{label(analysis.question.names[score.label]), static_cast<int>(chart.lines.size())};
        chart.lines.push_back(spreadOf(values, style));
    }
    return {title, std::move(chart)};
}

TitledChart ResultText::errorsByLine(const ErrorAnalysis& analysis)
{
    constexpr auto share = ChartAxis::Format::Percent;
    return {tr("Errors by line"),
            {.xAxis = {tr("Character error rate"), share},
             .yAxis = {tr("Lines with at most that"), share},
             .lines = {spreadOf(analysis.lineErrors(), {.label = tr("Lines")})}}};
}

TitledChart ResultText::rocChart(const ErrorAnalysis& analysis, std::vector<int> rows)
{
    QString title = tr("ROC");
    const bool picks = rows.empty();
    // The curves of two classes mirror each other.
    const bool isBinary = analysis.question.task->takes(LabelKind::Classes) && analysis.rocs.size() == 2;
    for (int row = isBinary ? 1 : 0; picks && row < std::ssize(analysis.rocs); ++row)
        rows.push_back(row);
    std::erase_if(rows, [&](int row) { return !analysis.rocs[row]; });
    if (rows.size() > mostCurves) {
        std::ranges::stable_sort(rows, {}, [&](int row) { return analysis.rocs[row]->area; });
        rows.resize(mostCurves);
        title = tr("ROC, the %1 with the lowest AUC").arg(mostCurves);
    }

    Chart chart{.xAxis = {tr("False positive rate"), ChartAxis::Format::Percent},
                .yAxis = {tr("True positive rate"), ChartAxis::Format::Percent}};
    for (const int row : rows) {
        const Roc& roc = *analysis.rocs[row];
        const QString name = label(analysis.confusion.labels[row]);
        ChartLine line{.style = {tr("%1, AUC %2").arg(name, QString::number(roc.area, 'f', 3)),
                                 static_cast<int>(chart.lines.size())}};
        for (const auto [falseAlarms, found] : roc.points)
            line.raw.append({falseAlarms, found});
        chart.lines.push_back(std::move(line));
    }
    ChartLine chance{.style = {tr("Chance"), grey, LineStyle::Kind::Dashed}};
    chance.raw.append({0, 0});
    chance.raw.append({1, 1});
    chart.lines.push_back(std::move(chance));
    return {title, std::move(chart)};
}

} // namespace strata

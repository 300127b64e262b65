#include "report/Report.h"

#include "charts/Annotations.h"
#include "core/Files.h"
#include "core/Text.h"
#include "diagram/UPainter.h"
#include "evaluation/CrossValidation.h"
#include "graph/PlanRows.h"
#include "results/ConfusionPicture.h"
#include "results/RegressionCharts.h"
#include "results/TaskView.h"
#include "session/RunText.h"
#include "sweeps/RunSettings.h"

#include <QDateTime>
#include <QGuiApplication>
#include <QPainter>
#include <QRegularExpression>

namespace strata {
namespace {

constexpr Pages::Style body;
constexpr Pages::Style muted{.colour = &Colours::mutedText};
constexpr Pages::Style strong{.isBold = true};
constexpr int mostMessages = 40;
constexpr int longestSetting = 400;

QString text(const std::string& bytes)
{
    return QString::fromStdString(bytes);
}

/// A figure is drawn larger than it is printed, as type on paper is smaller than on a screen.
Pages::Figure figureOf(const QString& title, QSize size, const std::function<void(QPaintDevice&, QSize)>& paint)
{
    constexpr double shrink = 0.8;
    QPicture large;
    paint(large, size / shrink);
    Pages::Figure figure{title, QPicture()};
    QPainter painter(&figure.picture);
    painter.scale(shrink, shrink);
    painter.drawPicture(0, 0, large);
    painter.end();
    figure.picture.setBoundingRect({{0, 0}, size});
    return figure;
}

Pages::Figure figureOf(const TitledChart& titled, QSize size)
{
    return figureOf(titled.title, size,
                    [&](QPaintDevice& device, QSize room) { paintChartAsFigure(titled.chart, device, room); });
}

Pages::Figure figureOf(const QString& title, const UPainter& diagram)
{
    const double scale = std::min(0.8, static_cast<double>(Pages::width()) / diagram.size().width());
    Pages::Figure figure{title, QPicture()};
    QPainter painter(&figure.picture);
    painter.scale(scale, scale);
    diagram.paint(painter);
    painter.end();
    figure.picture.setBoundingRect({{0, 0}, diagram.size() * scale});
    return figure;
}

void addScoreTable(Pages& pages, const ScoreTable& table)
{
    std::vector<Pages::Column> columns;
    for (const QString& title : table.header)
        columns.push_back(columns.empty() ? Pages::Column{title, 2} : Pages::Column{title, 1, Qt::AlignRight});
    std::vector<Pages::Row> rows;
    for (const std::vector<ScoreTable::Cell>& cells : table.rows) {
        rows.emplace_back();
        for (const ScoreTable::Cell& cell : cells)
            rows.back().cells << cell.text;
    }
    pages.addTable(columns, rows);
    if (!table.summary.isEmpty())
        pages.addText(table.summary, muted);
}

} // namespace

Report::Report(std::shared_ptr<const ReportFacts> facts) : m_facts(std::move(facts))
{
    const Theme::LightScope light;
    m_colours = Theme::colours();
    for (const LayerType& type : layerCatalogue())
        m_familyColours[type.family] = Theme::familyColour(type.family);

    if (std::optional<UShape> shape = findUShape(m_facts->plan))
        m_diagram = figureOf(tr("Feature maps and skips"), UPainter(std::move(*shape), QGuiApplication::font()));

    const int half = Pages::width() / 2;
    for (const TitledChart& chart : m_facts->curves)
        m_curves.push_back(figureOf(chart, {half, half * 3 / 5}));
    if (const std::shared_ptr<const ErrorAnalysis>& analysis = m_facts->analysis) {
        const QSize size(half, half * 9 / 10);
        const auto paintMatrix = [&](QPaintDevice& device, QSize room) {
            QPainter painter(&device);
            ConfusionPicture({analysis, &analysis->confusion}).paint(painter, room);
        };
        m_results.push_back(viewOf(analysis->question).style().showsNumbers
                                ? figureOf(RegressionCharts::overview(*analysis, 0), size)
                                : figureOf(tr("Confusion matrix"), size, paintMatrix));
        m_results.push_back(figureOf(viewOf(analysis->question).curves(*analysis, {}), size));
    }
}

void Report::write(const std::filesystem::path& file) const
{
    Pages pages(m_facts->name, m_colours);
    addOpening(pages);
    addResults(pages);
    addMessages(pages);
    addCurves(pages);
    addScores(pages);
    addModel(pages);
    addSettings(pages);
    writeFileAtomically(file, pages.finish().toStdString());
}

void Report::addOpening(Pages& pages) const
{
    const RunRecord& record = m_facts->record;
    pages.addText(m_facts->name, {.points = 20, .isBold = true});
    for (const QString& line : {text(m_facts->experiment.name), text(m_facts->experiment.description), m_facts->note}) {
        if (!line.isEmpty() && line != m_facts->name)
            pages.addText(line, muted);
    }
    pages.addSpace(spacing::tight);

    const QString state = record.state == RunState::Running ? tr("Still training") : RunText::state(record, {});
    std::vector<Pages::Row> rows{
        {{tr("State"), tr("%1 at step %2 of %3, after %4. %5")
                           .arg(state, RunText::count(record.steps), RunText::count(record.plannedSteps),
                                RunText::duration(record.seconds), text(record.failure))}},
        {{tr("Started"),
          tr("%1, with Strata %2")
              .arg(QDateTime::fromSecsSinceEpoch(record.started).toString("yyyy-MM-dd HH:mm"), text(record.version))}},
        {{tr("Device"), tr("%1: %2").arg(text(record.device), text(record.deviceDescription))}},
        {{tr("Trained on"),
          text(counted(record.trainingSamples, record.syntheticData ? "synthetic sample" : "sample"))}}};
    if (!record.parent.empty())
        rows.push_back(
            {{tr("Forked from"), tr("%1, at step %2").arg(text(record.parent), RunText::count(record.parentStep))}});
    pages.addTable({{.weight = 1}, {.weight = 6}}, rows);
}

void Report::addResults(Pages& pages) const
{
    if (const std::shared_ptr<const CrossValidation>& results = m_facts->crossValidation) {
        pages.addHeading(tr("Cross-validation"));
        pages.addHighlights(ResultText::figures(results->pooled.metrics));
        addScoreTable(pages, ResultText::foldTable(*results));
        pages.addText(ResultText::baseline(results->pooled.baseline), muted);
        for (const std::string& warning : results->pooled.warnings)
            pages.addText(text(warning), {.colour = &Colours::warning});
        pages.addFigures(m_results);
        pages.addText(tr("The findings, the curves and the settings below are those of fold %1.")
                          .arg(m_facts->experiment.data.folds->integer("index")),
                      muted);
        return;
    }
    pages.addHeading(tr("Results"));
    if (const std::shared_ptr<const ErrorAnalysis>& analysis = m_facts->analysis) {
        pages.addText(tr("The checkpoint of step %1, on the %2 of the %3 split")
                          .arg(RunText::count(m_facts->inspectedStep),
                               text(counted(std::ssize(analysis->scoredSamples), "sample")),
                               ResultText::split(analysis->split).toLower()),
                      strong);
        pages.addHighlights(ResultText::figures(analysis->metrics));
        pages.addText(ResultText::baseline(analysis->baseline), {.colour = &Colours::mutedText});
        for (const std::string& warning : analysis->warnings)
            pages.addText(text(warning), {.colour = &Colours::warning});
        pages.addFigures(m_results);
    } else {
        pages.addText(tr("No checkpoint was scored for this report. %1").arg(m_facts->whyNotInspected),
                      {.colour = &Colours::warning});
    }

    const Scores& best = m_facts->record.best;
    Metrics validated;
    for (const auto& [metric, value] : best.values) {
        if (const MetricName name(metric); name.source == "validation")
            validated[name.measure] = value;
    }
    if (validated.empty() || (m_facts->analysis && m_facts->analysis->split == Split::Validation))
        return;
    pages.addSpace(spacing::normal);
    pages.addText(tr("The best validation during training, at step %1").arg(RunText::count(best.step)), strong);
    pages.addHighlights(ResultText::figures(validated));
    if (!m_facts->record.baseline.metrics.empty())
        pages.addText(ResultText::baseline(m_facts->record.baseline), {.colour = &Colours::mutedText});
}

void Report::addMessages(Pages& pages) const
{
    pages.addHeading(tr("Findings"));
    int findings = 0;
    std::vector<Pages::Row> others;
    for (const RunMessage& message : m_facts->messages) {
        if (!message.isFinding()) {
            others.push_back({{RunText::count(message.step), text(message.text)}});
            continue;
        }
        pages.addText(
            tr("%1. Step %2: %3").arg(QString::number(++findings), RunText::count(message.step), text(message.text)),
            strong);
        pages.addText(text(message.evidence), muted);
        pages.addText(text(message.advice), body);
        pages.addSpace(spacing::tight);
    }
    if (findings == 0)
        pages.addText(tr("The run raised none."), muted);
    if (const std::int64_t more = std::ssize(others) - mostMessages; more > 0) {
        others.resize(mostMessages);
        others.push_back({{{}, tr("And %1 more.").arg(RunText::count(more))}});
    }
    if (!others.empty())
        pages.addTable({{tr("Step"), 1}, {tr("Other messages"), 12}}, others);
}

void Report::addCurves(Pages& pages) const
{
    if (!m_curves.empty())
        pages.addHeading(tr("Curves"));
    for (auto first = m_curves.begin(), end = first; first != m_curves.end(); first = end) {
        end = std::ranges::next(first, 2, m_curves.end());
        pages.addFigures({first, end});
    }
}

void Report::addScores(Pages& pages) const
{
    if (!m_facts->analysis)
        return;
    const ScoreTable table = viewOf(m_facts->analysis->question).table(*m_facts->analysis);
    pages.addHeading(table.title);
    addScoreTable(pages, table);
    if (m_facts->crossValidation)
        addMistakes(pages);
}

void Report::addMistakes(Pages& pages) const
{
    const CrossValidation& results = *m_facts->crossValidation;
    const Question& question = results.pooled.question;
    std::vector<Pages::Row> rows;
    for (const ScoredSample& sample : results.pooled.scoredSamples) {
        if (question.task->takes(LabelKind::Classes) && sample.truth != sample.predicted && rows.size() < mostMessages)
            rows.push_back({{text(results.dataset.correctionOf(sample.row).sample),
                             text(question.names[sample.truth.front()]), text(question.names[sample.predicted.front()]),
                             viewOf(question).subjectValue(sample, sample.predicted.front())}});
    }
    if (rows.empty())
        return;
    pages.addHeading(tr("The worst mistakes"));
    pages.addTable({{tr("Sample"), 4}, {tr("Truth"), 2}, {tr("Prediction"), 2}, {tr("Probability"), 1, Qt::AlignRight}},
                   rows);
}

void Report::addModel(Pages& pages) const
{
    const PlanRows planned = rowsOf(m_facts->plan);
    std::vector<Pages::Row> layers;
    for (const PlanRows::LayerRow& layer : planned.layers) {
        Pages::Row row{{text(layer.name), text(layer.type), text(layer.settings), text(layer.output),
                        text(layer.parameters), text(layer.macs)},
                       layer.depth};
        row.style.isBold = layer.family == LayerFamily::Container;
        if (layer.family)
            row.stripe = m_familyColours.at(*layer.family);
        else
            row.style.colour = &Colours::mutedText;
        layers.push_back(std::move(row));
    }
    pages.addHeading(tr("Stack"));
    if (m_diagram)
        pages.addFigures({*m_diagram});
    pages.addTable({{tr("Layer"), 4},
                    {tr("Type"), 2.1},
                    {tr("Settings"), 3.6},
                    {tr("Output"), 2.2, Qt::AlignRight},
                    {tr("Parameters"), 1.9, Qt::AlignRight},
                    {tr("MACs"), 2.2, Qt::AlignRight}},
                   layers);

    std::vector<Pages::Row> tensors;
    tensors.reserve(planned.tensors.size());
    for (const PlanRows::TensorRow& tensor : planned.tensors)
        tensors.push_back({{text(tensor.name), text(tensor.kind), text(tensor.shape), text(tensor.values)}});
    const Totals& totals = m_facts->plan.totals;
    pages.addHeading(tr("Parameters"));
    pages.addHighlights({{tr("Total"), RunText::count(totals.parameters())},
                         {tr("Trainable"), RunText::count(totals.trainable)},
                         {tr("Frozen"), RunText::count(totals.frozen)},
                         {tr("Running statistics"), RunText::count(totals.statistics)},
                         {tr("MACs for one sample"), text(formatCompact(totals.macs))}});
    pages.addTable(
        {{tr("Tensor"), 4}, {tr("Kind"), 1.4}, {tr("Shape"), 1.4, Qt::AlignRight}, {tr("Values"), 1.4, Qt::AlignRight}},
        tensors);
}

void Report::addSettings(Pages& pages) const
{
    const RunSettings settings(m_facts->experiment);
    std::vector<Pages::Row> rows;
    for (const char* section : {"training.", "data."}) {
        for (const auto& [key, value] : settings.values) {
            static const QRegularExpression manyDigits(R"((\.\d{7})\d+(?![\w./]))");
            const QString shown = text(value).replace(manyDigits, "\\1");
            if (key.starts_with(section) && value != "null")
                rows.push_back({{text(key), shown.size() > longestSetting ? shown.left(longestSetting) + "…" : shown}});
        }
    }
    pages.addHeading(tr("Settings"));
    pages.addTable({{tr("Setting"), 1}, {tr("Value"), 2}}, rows);
}

} // namespace strata

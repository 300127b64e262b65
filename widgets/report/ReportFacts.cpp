#include "report/ReportFacts.h"

#include "core/Error.h"
#include "evaluation/CrossValidation.h"
#include "evaluation/Inference.h"
#include "runs/start/Lineage.h"
#include "runs/store/RunLabel.h"
#include "session/RunText.h"
#include "sweeps/Folds.h"
#include "tasks/Metric.h"

#include <algorithm>

namespace strata {
namespace {

QString tr(const char* text)
{
    return QCoreApplication::translate("Report", text);
}

/// Heavier for a longer run, so that the trend shows whatever its length.
double smoothingFor(std::size_t points)
{
    return 1 - 1 / std::clamp(static_cast<double>(points) / 60, 4.0, 1000.0);
}

ChartLine lineOf(const std::vector<MetricPoint>& points, const LineStyle& style)
{
    ChartLine line{.style = style, .smoother = Smoother(smoothingFor(points.size()))};
    for (const MetricPoint& point : points) {
        line.raw.append({point.epoch, point.value});
        if (style.kind == LineStyle::Kind::Noisy)
            line.smoothed.append(line.smoother.next(ChartPoint{point.epoch, point.value}));
    }
    return line;
}

/// One for each measure, the loss first, with a line for each split or subset that it was measured on.
std::vector<TitledChart> chartsOf(const Curves& curves)
{
    std::vector<std::string> measures{"loss"};
    std::vector<std::string> sources{"train", "validation"};
    const auto note = [](std::vector<std::string>& all, const std::string& one) {
        if (std::ranges::count(all, one) == 0)
            all.push_back(one);
    };
    for (const auto& [metric, points] : curves) {
        if (const MetricName name(metric);
            !name.source.empty() && name.source != "speed" && name.measure != "penalty") {
            note(measures, name.measure);
            note(sources, name.source);
        }
    }

    std::vector<TitledChart> charts;
    for (const std::string& measure : measures) {
        const auto format = metricNamed(measure).isShare ? ChartAxis::Format::Percent : ChartAxis::Format::Number;
        Chart chart{.xAxis = {tr("Epoch")}, .yAxis = {RunText::measure(measure), format}};
        for (int source = 0; source < std::ssize(sources); ++source) {
            const auto kind = source == 0 ? LineStyle::Kind::Noisy : LineStyle::Kind::Dotted;
            if (const auto found = curves.find(sources[source] + '/' + measure); found != curves.end())
                chart.lines.push_back(lineOf(found->second, {RunText::source(sources[source]), source, kind}));
        }
        if (!chart.lines.empty())
            charts.push_back({RunText::measure(measure), std::move(chart)});
    }
    if (const auto rates = curves.find("learning_rate"); rates != curves.end()) {
        charts.push_back(
            {tr("Learning rate"),
             {.xAxis = {tr("Epoch")}, .yAxis = {tr("Rate")}, .lines = {lineOf(rates->second, {tr("Used")})}}});
    }
    return charts;
}

/// By the numbers that the findings have in the text.
void pinFindings(ReportFacts& facts)
{
    if (facts.curves.empty())
        return;
    std::vector<ChartMarker>& markers = facts.curves.front().chart.markers;
    int number = 0;
    for (const RunMessage& message : facts.messages) {
        if (!message.isFinding())
            continue;
        const double epoch = static_cast<double>(message.step) / static_cast<double>(facts.record.stepsPerEpoch);
        const QString label = QString::number(++number);
        if (!markers.empty() && markers.back().x == epoch)
            markers.back().label += ", " + label;
        else
            markers.push_back({.x = epoch, .label = label});
    }
}

} // namespace

ReportFacts gatherReportFacts(const std::filesystem::path& run, const Progress& progress)
{
    report(progress, "Reading the run", 0);
    const RunFolder folder(run);
    const RunLabel label = readRunLabel(folder.path());
    ReportFacts facts{.name =
                          QString::fromStdString(label.name.empty() ? folder.path().filename().string() : label.name),
                      .note = QString::fromStdString(label.note),
                      .experiment = folder.experiment(),
                      .record = folder.record(),
                      .messages = folder.messages(),
                      .curves = chartsOf(folder.curves())};
    facts.plan = analyse(facts.experiment.model);
    const std::vector<RunMessage> said = facts.messages;
    std::erase_if(facts.messages, [&](const RunMessage& message) {
        return message.topic.starts_with(withdrawnPrefix) || isWithdrawn(message, said);
    });
    pinFindings(facts);
    try {
        if (const std::vector<std::filesystem::path> folds = foldsBeside(run); !folds.empty()) {
            facts.crossValidation = std::make_shared<CrossValidation>(crossValidate(folds, progress));
            facts.analysis = {facts.crossValidation, &facts.crossValidation->pooled};
            return facts;
        }
        const TrainedModel model = loadTrainedModel(folder, "best", WeightKind::Raw);
        const Dataset dataset = openScoringData(model, Split::Test, progress);
        facts.analysis = std::make_shared<ErrorAnalysis>(
            analyseErrors(model, dataset, splitToScore(dataset, Split::Test), progress));
        facts.inspectedStep = model.step;
    } catch (const InputError& error) {
        facts.whyNotInspected = QString::fromUtf8(error.what());
    }
    return facts;
}

} // namespace strata

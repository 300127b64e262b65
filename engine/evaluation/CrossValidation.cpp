#include "evaluation/CrossValidation.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "evaluation/MaskAnalysis.h"
#include "runs/start/Lineage.h"
#include "tasks/Metric.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace strata {
namespace {

/// The second class, unless its name says that it is the one without a finding.
std::optional<int> positiveClassOf(const Question& question)
{
    if (!question.task->takes(LabelKind::Classes) || question.names.size() != 2)
        return std::nullopt;
    const std::string second = data::lowerAscii(question.names[1]);
    constexpr std::array<std::string_view, 9> negatives{"normal", "healthy", "control", "negative", "benign",
                                                        "no ",    "no_",     "non",     "not"};
    const auto startsIt = [&](std::string_view word) { return second.starts_with(word); };
    return second == "no" || second == "ok" || std::ranges::any_of(negatives, startsIt) ? 0 : 1;
}

/// Halfway between two scores, where sensitivity and specificity add up to the most. Of equals, the nearest to 0.5.
double youdenThreshold(std::vector<ScoredSample> samples, int positive)
{
    const auto scoreOf = [&](const ScoredSample& sample) { return double{sample.outputs[positive]}; };
    const auto isPositive = [&](const ScoredSample& sample) { return sample.truth.front() == positive; };
    std::erase_if(samples, [&](const ScoredSample& sample) { return std::isnan(scoreOf(sample)); });
    std::ranges::sort(samples, {}, scoreOf);
    const std::int64_t positives = std::ranges::count_if(samples, isPositive);
    const std::int64_t negatives = std::ssize(samples) - positives;
    std::pair<std::int64_t, double> best{0, 0};
    double threshold = 0.5;
    std::int64_t gain = 0;
    for (std::size_t at = 0; at + 1 < samples.size(); ++at) {
        gain += isPositive(samples[at]) ? -negatives : positives;
        const double middle = (scoreOf(samples[at]) + scoreOf(samples[at + 1])) / 2;
        if (const std::pair merit(gain, -std::abs(middle - 0.5)); merit > best && middle > scoreOf(samples[at])) {
            best = merit;
            threshold = middle;
        }
    }
    return threshold;
}

class Pooler {
public:
    explicit Pooler(const Progress& progress) : m_progress(progress) {}

    void add(const std::filesystem::path& run)
    {
        auto model = std::make_shared<TrainedModel>(loadTrainedModel(RunFolder(run), "best", WeightKind::Raw));
        const Dataset dataset = openScoringData(*model, {}, m_progress);
        if (!model->experiment.data.folds)
            throw InputError("{} is no fold of a cross-validation.", run.string());
        ErrorAnalysis analysis = analyseErrors(*model, dataset, Split::Test, m_progress);
        CrossValidation::Fold fold{.model = model, .dataset = dataset, .metrics = analysis.metrics};
        for (const std::uint32_t row : dataset.split(Split::Test).rows) {
            if (!m_foldOf.emplace(row, m_folds.size()).second)
                throw InputError("{} holds out {}, and so does another fold. The data has changed between them.",
                                 run.string(), dataset.correctionOf(row).sample);
        }
        m_positive = positiveClassOf(analysis.question);
        if (m_positive && !dataset.split(Split::Validation).empty())
            fold.threshold = youdenThreshold(
                analyseErrors(*model, dataset, Split::Validation, m_progress).scoredSamples, *m_positive);
        m_folds.push_back(std::move(fold));
        m_analyses.push_back(std::move(analysis));
        if (!m_dataset)
            m_dataset = dataset;
    }

    CrossValidation pool() &&
    {
        CrossValidation result{.dataset = *m_dataset, .pooled = pooledAnalysis()};
        const std::vector<ScoredSample>& samples = result.pooled.scoredSamples;
        std::vector<std::uint64_t> units(samples.size());
        std::ranges::transform(samples, units.begin(),
                               [&](const ScoredSample& sample) { return m_dataset->unitOf(sample.row); });
        const Bootstrap bootstrap(units);
        result.groups = bootstrap.groups();
        const int outputs = std::max(static_cast<int>(samples.front().outputs.size()), 1);
        for (const auto& [metric, statistic] : statisticsOf(result.pooled.question, samples)) {
            Estimate estimate = bootstrap.estimate(statistic, outputs, m_progress);
            const bool isShareOfSamples =
                metric == "accuracy" && result.pooled.question.task->takes(LabelKind::Classes);
            if (isShareOfSamples || (metric == "auc" && estimate.low == 1))
                estimate = Bootstrap::widened(estimate, static_cast<double>(samples.size()), result.groups);
            if (!std::isnan(estimate.value))
                result.estimates[metric] = estimate;
        }
        if (m_positive) {
            result.positive = result.pooled.question.names[*m_positive];
            addRecall(result, bootstrap, "sensitivity", *m_positive);
            addRecall(result, bootstrap, "specificity", 1 - *m_positive);
        }
        for (const auto& [metric, estimate] : result.estimates)
            result.pooled.metrics[metric] = estimate.value;
        result.folds = std::move(m_folds);
        return result;
    }

private:
    ErrorAnalysis pooledAnalysis() const
    {
        std::vector<ScoredSample> samples;
        for (const ErrorAnalysis& analysis : m_analyses)
            std::ranges::copy(analysis.scoredSamples, std::back_inserter(samples));
        const auto count = static_cast<double>(samples.size());
        const Question& question = m_analyses.front().question;
        ErrorAnalysis pooled = question.task->takes(LabelKind::Masks)
                                   ? pooledMasks(m_analyses)
                                   : analyseErrors(question, std::move(samples), m_progress);
        pooled.baseline.rule = "each fold's own, such as " + m_analyses.front().baseline.rule;
        for (const ErrorAnalysis& analysis : m_analyses) {
            for (const auto& [metric, value] : analysis.baseline.metrics) {
                if (metric != "auc") // A fold with one class has none.
                    pooled.baseline.metrics[metric] +=
                        value * static_cast<double>(analysis.scoredSamples.size()) / count;
            }
            for (const std::string& warning : analysis.warnings) {
                if (std::ranges::count(pooled.warnings, warning) == 0 &&
                    !warning.starts_with("The model does not beat"))
                    pooled.warnings.push_back(warning);
            }
        }
        return pooled;
    }

    /// The share of one class that is called so, at the threshold of each sample's fold.
    void addRecall(CrossValidation& result, const Bootstrap& bootstrap, const std::string& metric, int label)
    {
        std::vector<double> hits;
        std::vector<double> members;
        std::vector<std::array<double, 2>> byFold(m_folds.size());
        std::set<int> groups;
        for (const ScoredSample& sample : result.pooled.scoredSamples) {
            const std::size_t fold = m_foldOf.at(sample.row);
            const bool isCalledPositive = sample.outputs[*m_positive] >= m_folds[fold].threshold;
            if (sample.truth.front() == label)
                groups.insert(bootstrap.groupOf(members.size()));
            byFold[fold][1] += members.emplace_back(sample.truth.front() == label);
            byFold[fold][0] += hits.emplace_back(members.back() > 0 && isCalledPositive == (label == *m_positive));
        }
        if (groups.empty())
            return;
        result.estimates[metric] =
            Bootstrap::widened(bootstrap.estimate(ratioOf(hits, members), 1, m_progress),
                               static_cast<double>(std::ranges::count(members, 1)), static_cast<double>(groups.size()));
        for (std::size_t fold = 0; fold < m_folds.size(); ++fold) {
            if (byFold[fold][1] > 0)
                m_folds[fold].metrics[metric] = byFold[fold][0] / byFold[fold][1];
        }
    }

    const Progress& m_progress;
    std::optional<Dataset> m_dataset;
    std::optional<int> m_positive;
    std::vector<CrossValidation::Fold> m_folds;
    std::vector<ErrorAnalysis> m_analyses;
    std::map<std::uint32_t, std::size_t> m_foldOf;
};

} // namespace

const CrossValidation::Fold& CrossValidation::foldOf(std::uint32_t row) const
{
    return *std::ranges::find_if(
        folds, [&](const Fold& fold) { return std::ranges::count(fold.dataset.split(Split::Test).rows, row) > 0; });
}

std::vector<std::string> CrossValidation::metrics() const
{
    std::vector<std::string> names;
    names.reserve(estimates.size());
    for (const auto& [metric, estimate] : estimates)
        names.push_back(metric);
    std::ranges::stable_sort(names, {}, [](const std::string& metric) { return metricNamed(metric).placeInList; });
    return names;
}

std::string CrossValidation::describe() const
{
    const auto samples = std::ssize(pooled.scoredSamples);
    std::string text = fmt::format("Each of {} was predicted by the one of {} that had held it out. The 95% intervals "
                                   "come from resampling {}, and do not allow for the luck of training.",
                                   counted(samples, "sample"), counted(std::ssize(folds), "fold"),
                                   groups == samples ? "the samples" : "their " + counted(groups, "group") + " whole");
    if (!positive.empty()) {
        text += fmt::format(R"( Sensitivity is that for "{}". It and specificity hold at each fold's own threshold, )"
                            "which was chosen on its validation split; accuracy and the confusion matrix hold at 0.5.",
                            positive);
    }
    return text;
}

std::string formatEstimate(const std::string& metric, const Estimate& estimate)
{
    const Metric known = metricNamed(metric);
    return fmt::format("{} ({} to {})", known.format(estimate.value), known.format(estimate.low),
                       known.format(estimate.high));
}

CrossValidation crossValidate(const std::vector<std::filesystem::path>& runs, const Progress& progress)
{
    Pooler pooler(progress);
    for (const std::filesystem::path& run : runs)
        pooler.add(run);
    return std::move(pooler).pool();
}

} // namespace strata

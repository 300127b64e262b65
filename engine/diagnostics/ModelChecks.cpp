#include "diagnostics/ModelChecks.h"

#include "core/Text.h"
#include "diagnostics/LayerSigns.h"
#include "diagnostics/SnapshotTaking.h"
#include "training/Evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace strata {
namespace {

constexpr int fewestProbed = 32;

/// "a loss of 0.12 and an accuracy of 96%"
std::string describe(const Metrics& metrics)
{
    std::string text = fmt::format("a loss of {:.3g}", metrics.at("loss"));
    if (metrics.contains("cer"))
        return text + fmt::format(" and a character error rate of {:.0f}%", 100 * metrics.at("cer"));
    if (metrics.contains("accuracy"))
        return text + fmt::format(" and an accuracy of {:.0f}%", 100 * metrics.at("accuracy"));
    return text;
}

int classOf(const Prediction& prediction)
{
    const std::vector<float>& outputs = prediction.outputs;
    if (outputs.size() == 1)
        return outputs.front() > 0.5F ? 1 : 0;
    return static_cast<int>(std::ranges::max_element(outputs) - outputs.begin());
}

std::string singleClassAdvice(const std::vector<std::int64_t>& counts, int predicted)
{
    const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}));
    const double share = predicted < std::ssize(counts) ? static_cast<double>(counts[predicted]) / total : 0;
    if (share * static_cast<double>(counts.size()) < 1.3)
        return "Find a better learning rate with the range test, and check that the samples differ after scaling.";
    return fmt::format("That class is {:.0f}% of the training data. Set data.balance, or give "
                       "training.class_weights, so that the rare classes count.",
                       100 * share);
}

} // namespace

ModelChecks::ModelChecks(const Experiment& experiment, const Dataset& dataset, Parameters& weights,
                         ProbeBatches::Warn warn)
    : m_experiment(experiment), m_dataset(dataset), m_weights(weights), m_warn(std::move(warn))
{
}

ProbeBatches ModelChecks::probeBatches(ProbeBatches::Draw draw) const
{
    const Training& training = m_experiment.training;
    return {m_dataset, training, std::clamp(8 * training.batchSize(), fewestProbed, 256), m_warn, draw};
}

std::optional<Diagnosis> ModelChecks::batchNormGap(double chance, const std::function<void()>& poll) const
{
    const Probe probe(m_weights, m_experiment.model, m_experiment.training, poll);
    std::int64_t samples = 0;
    const auto score = [&](ProbeBatches batches, Mode mode) {
        Metrics metrics = probe.score([&] { return batches.next(); }, mode);
        samples = batches.samples();
        return metrics;
    };
    const auto isWide = [&](const Metrics& own, const Metrics& running, double share) {
        return samples > 0 && running.at("loss") - own.at("loss") > share * std::max(own.at("loss") / 2, chance / 10);
    };
    // A run that recalibrates has no scores that would clear it of suspicion, so a cheap glance has to.
    const bool recalibrates = m_experiment.training.settings.flag("recalibrate");
    const auto glance = [&](Mode mode) {
        return score({m_dataset, m_experiment.training, fewestProbed, m_warn}, mode);
    };
    if (recalibrates && !isWide(glance({.batchStatistics = true}), glance({}), 0.5))
        return std::nullopt;
    const Metrics own = score(probeBatches(), {.batchStatistics = true});
    const Metrics running = score(probeBatches(), {});
    if (!isWide(own, running, 1) || own.at("loss") >= chance)
        return std::nullopt;
    const std::string evidence =
        fmt::format("The same {} give {} with each batch's own statistics, but {} with the moving averages.",
                    counted(samples, "training sample"), describe(own), describe(running));
    if (recalibrates)
        return Diagnosis{
            .topic = Topic::BatchNormGap,
            .text = "The moving averages of the batch norms lag behind the weights. Scores and checkpoints "
                    "do not suffer, since they use statistics that are measured afresh.",
            .evidence = evidence,
            .advice = "Nothing needs to change here. To train this model with a program that does not "
                      "recalibrate, give each batch_norm a decay of 0.9 or less, or lower the learning rate.",
            .isHarmless = true};
    return Diagnosis{
        .topic = Topic::BatchNormGap,
        .text = "The model learns, but the running statistics of its batch norms do not fit it, so validation and "
                "predictions are worse than they should be.",
        .evidence = evidence,
        .advice = "Recalibrate the statistics, and set training.recalibrate to keep the gap closed."};
}

std::optional<Diagnosis> ModelChecks::singleClass(const std::function<void()>& poll) const
{
    const std::vector<std::int64_t> counts = m_dataset.classCounts(m_dataset.split(Split::Train));
    const std::int64_t present = std::ssize(counts) - std::ranges::count(counts, 0);
    Evaluator evaluator(m_weights, m_experiment.model, m_experiment.training);
    ProbeBatches batches = probeBatches(ProbeBatches::Draw::EvenlyByClass);
    std::set<int> predicted;
    for (const Batch* batch = nullptr; predicted.size() < 2 && (batch = batches.next()) != nullptr; poll()) {
        for (const Prediction& prediction : evaluator.predict(*batch))
            predicted.insert(classOf(prediction));
    }
    if (predicted.size() != 1 || present < 2)
        return std::nullopt;

    const int only = *predicted.begin();
    const std::vector<std::string>& names = m_dataset.resolved().classes;
    const std::string name =
        only < std::ssize(names) ? fmt::format("\"{}\"", names[only]) : fmt::format("the spare output {}", only);
    return Diagnosis{.topic = Topic::SingleClass,
                     .text = fmt::format("The model predicts a single class, {}, whatever it is shown.", name),
                     .evidence = fmt::format("It gave that answer for all of {}, drawn in turn from the {}.",
                                             counted(batches.samples(), "training sample"),
                                             counted(present, "class", "classes")),
                     .advice = singleClassAdvice(counts, only)};
}

std::optional<Diagnosis> ModelChecks::deadUnits() const
{
    const Probe probe(m_weights, m_experiment.model, m_experiment.training);
    ProbeBatches batches = probeBatches();
    std::vector<LayerSummary> sums;
    while (const Batch* batch = batches.next()) {
        std::vector<LayerSummary> layers = probe.summarise(*batch, {.batchStatistics = true});
        std::erase_if(layers, [](const LayerSummary& layer) { return !canDie(layer); });
        for (std::size_t index = 0; index < sums.size(); ++index)
            std::ranges::transform(layers[index].means, sums[index].means, layers[index].means.begin(), std::plus<>());
        sums = std::move(layers);
    }
    std::vector<DeadLayer> layers(sums.size());
    std::ranges::transform(sums, layers.begin(), [](const LayerSummary& sum) {
        return DeadLayer{.path = sum.path, .dead = std::ranges::count(sum.means, 0.0F), .units = std::ssize(sum.means)};
    });
    return strata::deadUnits(std::move(layers), batches.samples());
}

} // namespace strata

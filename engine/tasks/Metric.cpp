#include "tasks/Metric.h"
#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

namespace strata {
namespace {

using Direction = Metric::Direction;

const std::vector<Metric>& ownMetrics()
{
    constexpr Direction higher = Direction::HigherIsBetter;
    constexpr Direction lower = Direction::LowerIsBetter;
    static const std::vector<Metric> metrics{
        {.name = "cer",
         .title = "Character error rate",
         .direction = lower,
         .isShare = true,
         .priority = 3,
         .placeInList = 0},
        {.name = "dice", .title = "Dice", .direction = higher, .priority = 3, .placeInList = 0},
        {.name = "iou", .title = "IoU", .direction = higher, .placeInList = 0},
        {.name = "case_dice", .title = "Dice by case", .direction = higher},
        {.name = "case_iou", .title = "IoU by case", .direction = higher},
        {.name = "accuracy",
         .title = "Accuracy",
         .direction = higher,
         .isShare = true,
         .priority = 2,
         .placeInList = 1},
        {.name = "auc", .title = "AUC", .direction = higher},
        {.name = "sensitivity", .title = "Sensitivity", .direction = higher, .isShare = true},
        {.name = "specificity", .title = "Specificity", .direction = higher, .isShare = true},
        {.name = "mae", .title = "Mean absolute error", .direction = lower},
        {.name = "r2", .title = "R²", .direction = higher},
        {.name = "loss", .title = "Loss", .direction = lower, .priority = 1, .placeInList = 3}};
    return metrics;
}

char lowerCaseLetter(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Gives each word in lower case, and once more without its last digits, so that "mAP50" is known as "map".
std::vector<std::string> wordsInName(std::string_view name)
{
    std::vector<std::string> words;
    std::string word;
    for (const char written : std::string(name) + ' ') {
        const char letter = lowerCaseLetter(written);
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
            word += letter;
        } else {
            words.push_back(word);
            words.push_back(word.substr(0, word.find_last_not_of("0123456789") + 1));
            word.clear();
        }
    }
    return words;
}

/// Words that give a name its direction.
struct Keywords {
    Direction direction;
    std::set<std::string_view> words;
    /// These also count at the end of a word, as in "BinaryAccuracy".
    std::vector<std::string_view> endings;

    bool match(const std::string& word) const
    {
        return words.contains(word) ||
               std::ranges::any_of(endings, [&](std::string_view ending) { return word.ends_with(ending); });
    }
};

Direction directionOfImported(std::string_view name)
{
    // The first that matches decides, so "f1_threshold" has no direction, and "dice_loss" is a loss.
    static const std::vector<Keywords> table{
        {Direction::Unknown, {"count", "scale", "std", "stddev", "threshold", "time", "var", "variance", "weight"}, {}},
        {Direction::LowerIsBetter,
         {"bce",  "bpc",   "brier", "cer",  "ece", "eer",  "err", "fid", "fnr",  "fpr",   "hausdorff",
          "hd95", "lpips", "mae",   "mape", "mse", "msle", "nll", "ppl", "rmse", "smape", "wer"},
         {"crossentropy", "error", "loss", "perplexity"}},
        {Direction::HigherIsBetter,
         {"acc",     "ap",    "auprc",  "auroc",       "bleu",     "dsc",         "f1",   "fbeta",   "iou",
          "jaccard", "kappa", "map",    "mcc",         "miou",     "mrr",         "ndcg", "pearson", "psnr",
          "r2",      "rouge", "rougel", "sensitivity", "spearman", "specificity", "ssim"},
         {"accuracy", "auc", "dice", "f1score", "meaniou", "precision", "r2score", "recall"}}};
    const std::vector<std::string> words = wordsInName(name);
    for (const Keywords& keywords : table) {
        if (std::ranges::any_of(words, [&](const std::string& word) { return keywords.match(word); }))
            return keywords.direction;
    }
    return Direction::Unknown;
}

} // namespace

double Metric::merit(double value) const
{
    if (!hasDirection())
        return std::nan("");
    return direction == Direction::HigherIsBetter ? value : -value;
}

std::string Metric::phrase() const
{
    std::string lowered = title;
    std::ranges::transform(title, lowered.begin(), lowerCaseLetter);
    const bool isAcronym = std::ranges::all_of(title, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
    return isAcronym || title.starts_with("Dice") || title.starts_with("IoU") || name == "r2" ? title : lowered;
}

std::string Metric::format(double value) const
{
    if (!isShare && std::abs(value) >= 1000 && std::abs(value) < 1e15)
        return formatCount(std::llround(value));
    return isShare ? fmt::format("{:.2f}%", 100 * value) : fmt::format("{:#.4g}", value);
}

Metric metricNamed(std::string_view name)
{
    const std::string measure(name.substr(name.rfind('/') + 1));
    // Other programs log one minus an overlap as "Loss/dice".
    const bool isItsLoss = (measure == "dice" || measure == "iou") && std::ranges::count(wordsInName(name), "loss") > 0;
    if (const auto own = std::ranges::find(ownMetrics(), measure, &Metric::name);
        own != ownMetrics().end() && !isItsLoss)
        return *own;

    // A tag may also have its measure before the slash, as in "IoU/road".
    Metric metric{.name = measure, .title = measure, .direction = directionOfImported(name)};
    if (measure.ends_with("accuracy")) {
        metric.direction = Direction::HigherIsBetter;
        metric.isShare = true;
        metric.placeInList = 1;
    }
    if (measure.starts_with("top") && measure.ends_with("_accuracy"))
        metric.title = fmt::format("Top-{} accuracy", measure.substr(3, measure.find('_') - 3));
    return metric;
}

} // namespace strata

#include "exchange/tensorboard/Metrics.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace strata::tensorboard {
namespace {

struct Curve {
    /// With its subfolder. It is the name of a curve that gets no better one.
    std::string tag;
    std::string split;
    std::string measure;
    /// As Keras writes "epoch_loss".
    bool stepsAreEpochs = false;
    std::vector<Point> points;

    bool knowsEpochs() const { return !std::isnan(points.front().epoch); }
};

std::vector<std::string> wordsOf(std::string_view tag)
{
    std::vector<std::string> words(1);
    for (const char letter : tag) {
        if (std::string_view("/_- ").find(letter) == std::string_view::npos)
            words.back() += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        else if (!words.back().empty())
            words.emplace_back();
    }
    return words;
}

/// "Loss/val", "val_loss" and "epoch_val_loss" all measure "loss" on "validation".
Curve curveNamed(const std::string& part, const std::string& tag)
{
    static const std::map<std::string, std::string> synonyms{{"acc", "accuracy"},
                                                             {"binary_accuracy", "accuracy"},
                                                             {"categorical_accuracy", "accuracy"},
                                                             {"sparse_categorical_accuracy", "accuracy"},
                                                             {"lr", "learning_rate"}};
    Curve curve{.tag = part.empty() ? tag : part + '/' + tag, .split = splitNamed(part)};
    std::string rate;
    for (const std::string& word : wordsOf(tag)) {
        const std::string split = splitNamed(word);
        if (!split.empty() && curve.split.empty())
            curve.split = split;
        else if (word == "epoch" || word == "step" || word == "batch")
            rate = word;
        else if (split != curve.split || split.empty())
            curve.measure += (curve.measure.empty() ? "" : "_") + word;
    }
    if (curve.measure.empty())
        curve.measure = rate;
    if (const auto synonym = synonyms.find(curve.measure); synonym != synonyms.end())
        curve.measure = synonym->second;
    curve.stepsAreEpochs = tag.starts_with("epoch_");
    return curve;
}

/// As on TensorBoard's page, a step that comes again replaces all from there on.
std::vector<Point> pointsOf(const std::vector<ScalarEvent>& events, double started)
{
    std::vector<Point> points;
    for (const ScalarEvent& event : events) {
        while (!points.empty() && points.back().step >= event.step)
            points.pop_back();
        const double seconds = event.time - started;
        const bool sound = seconds > 0 && seconds < 1e10;
        // A clock may have been set back, and a chart needs its points in order.
        const double before = points.empty() ? 0 : points.back().seconds;
        points.push_back({event.step, NAN, sound ? std::max(seconds, before) : before, event.value});
    }
    return points;
}

/// Steps, with the epochs done by then. Lightning logs the number of the epoch under way, Hugging Face a fraction.
std::map<double, double> milestonesOf(const std::vector<Point>& epochs)
{
    const bool numbered = std::ranges::all_of(epochs, [](const Point& at) { return at.value == std::floor(at.value); });
    std::map<double, double> milestones;
    if (epochs.front().value < 1)
        milestones[numbered ? -1 : 0] = 0;
    for (auto at = epochs.begin(); at != epochs.end(); ++at) {
        if (!std::isfinite(at->value) || (at != epochs.begin() && at->value < at[-1].value))
            return {};
        if (!numbered || at + 1 == epochs.end() || at[1].value != at->value)
            milestones[static_cast<double>(at->step)] = at->value + (numbered && epochs.front().value < 1 ? 1 : 0);
    }
    return milestones;
}

double epochAt(const std::map<double, double>& milestones, double step)
{
    auto after = milestones.lower_bound(step);
    after = after == milestones.end() ? std::prev(after) : after == milestones.begin() ? std::next(after) : after;
    const auto before = std::prev(after);
    return std::lerp(before->second, after->second, (step - before->first) / (after->first - before->first));
}

/// Whether it has a point at every step from 0 or 1.
bool isUnbroken(const Curve& curve)
{
    const std::int64_t first = curve.points.front().step;
    return (first == 0 || first == 1) && curve.points.back().step - first == std::ssize(curve.points) - 1;
}

void findEpochs(std::vector<Curve>& curves)
{
    const auto logged = std::ranges::find(curves, "epoch", &Curve::measure);
    const auto milestones = logged == curves.end() ? std::map<double, double>() : milestonesOf(logged->points);
    // Nobody validates after every batch, so such steps are epochs.
    const auto validation = std::ranges::find_if(curves, [](const Curve& curve) {
        return !curve.split.empty() && curve.split != "train" && curve.points.size() > 1 && isUnbroken(curve);
    });
    for (Curve& curve : curves) {
        const bool alongside = validation != curves.end() && isUnbroken(curve) && curve.points.size() > 1 &&
                               curve.points.size() <= validation->points.size() + 1;
        const double offset = curve.stepsAreEpochs || curve.points.front().step == 0 ? 1 : 0;
        for (Point& point : curve.points) {
            const auto step = static_cast<double>(point.step);
            if (milestones.size() > 1)
                point.epoch = epochAt(milestones, step);
            else if (curve.stepsAreEpochs || alongside)
                point.epoch = step + offset;
        }
    }
}

/// Losses, accuracies and whatever is validated get a split, which is training unless the tag names another.
std::string metricName(const Curve& curve, const std::set<std::string>& validated)
{
    if (curve.measure == "learning_rate")
        return curve.measure;
    if (curve.measure == "loss" || curve.measure == "accuracy" || validated.contains(curve.measure))
        return (curve.split.empty() ? "train" : curve.split) + '/' + curve.measure;
    return curve.tag;
}

void turnPercentToShare(std::vector<Point>& points)
{
    if (std::ranges::any_of(points, [](const Point& point) { return point.value > 1.001; })) {
        for (Point& point : points)
            point.value /= 100;
    }
}

} // namespace

std::string splitNamed(std::string_view word)
{
    static const std::map<std::string_view, std::string> splits{
        {"train", "train"},           {"training", "train"},        {"val", "validation"},
        {"valid", "validation"},      {"validation", "validation"}, {"eval", "validation"},
        {"evaluation", "validation"}, {"dev", "validation"},        {"test", "test"},
        {"testing", "test"}};
    const auto found = splits.find(word);
    return found == splits.end() ? "" : found->second;
}

Metrics metricsOf(const std::map<std::string, Events>& parts, double started)
{
    std::vector<Curve> curves;
    std::set<std::string> validated;
    for (const auto& [part, events] : parts) {
        for (const auto& [tag, scalars] : events.scalars) {
            Curve& curve = curves.emplace_back(curveNamed(part, tag));
            curve.points = pointsOf(scalars, started);
            if (curve.split == "validation" && !curve.measure.empty())
                validated.insert(curve.measure);
        }
    }
    findEpochs(curves);

    // Of several that ask for one name, it goes to the one that knows its epochs, and then to the finest.
    std::multimap<std::pair<bool, std::size_t>, Curve*, std::greater<>> ranked;
    for (Curve& curve : curves)
        ranked.emplace(std::pair(curve.knowsEpochs(), curve.points.size()), &curve);
    Metrics metrics;
    for (const auto& [rank, curve] : ranked) {
        std::string name = metricName(*curve, validated);
        if (metrics.contains(name))
            name = curve->tag;
        while (metrics.contains(name))
            name += "′";
        if (name.ends_with("accuracy"))
            turnPercentToShare(curve->points);
        metrics[name] = std::move(curve->points);
    }
    return metrics;
}

} // namespace strata::tensorboard

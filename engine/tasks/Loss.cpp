#include "tasks/Loss.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace strata {

double LabelTotals::crossEntropy(double smoothing) const
{
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    double loss = 0;
    for (const double sum : sums) {
        const double smoothed = std::lerp(sum, total / static_cast<double>(sums.size()), smoothing);
        loss += surprise(smoothed, smoothed / total);
    }
    return loss / samples;
}

std::vector<TrainingProblem> classWeightProblems(const Settings& settings, int outputs)
{
    const std::vector<double> weights = settings.numbers("class_weights");
    if (weights.empty() || std::ssize(weights) == outputs)
        return {};
    return {{"class_weights", fmt::format("The model has {}, so it takes as many weights, not {}.",
                                          counted(outputs, "output"), weights.size())}};
}

double surprise(double weight, double probability)
{
    return weight > 0 && probability > 0 ? -weight * std::log(probability) : 0;
}

void requireLabelsFit(bool fit)
{
    if (!fit)
        throw std::logic_error("a batch's labels do not fit the model's output");
}

bool allWithin(const std::vector<int>& labels, int first, int end)
{
    return std::ranges::all_of(labels, [=](int label) { return label >= first && label < end; });
}

} // namespace strata

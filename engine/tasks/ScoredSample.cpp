#include "tasks/ScoredSample.h"

#include <algorithm>

namespace strata {

std::vector<Reading> alignTexts(const std::vector<int>& truth, const std::vector<int>& predicted)
{
    // edits[t][p] turns the truth from t on into the prediction from p on.
    const int truthEnd = static_cast<int>(truth.size());
    const int predictedEnd = static_cast<int>(predicted.size());
    std::vector edits(truthEnd + 1, std::vector<int>(predictedEnd + 1));
    const auto ifPaired = [&](int t, int p) { return edits[t + 1][p + 1] + (truth[t] == predicted[p] ? 0 : 1); };
    for (int t = truthEnd; t >= 0; --t) {
        for (int p = predictedEnd; p >= 0; --p) {
            edits[t][p] = t == truthEnd || p == predictedEnd
                              ? truthEnd - t + predictedEnd - p
                              : std::min({ifPaired(t, p), edits[t + 1][p] + 1, edits[t][p + 1] + 1});
        }
    }

    std::vector<Reading> readings;
    for (int t = 0, p = 0; t < truthEnd || p < predictedEnd;) {
        if (t < truthEnd && p < predictedEnd && edits[t][p] == ifPaired(t, p))
            readings.push_back({truth[t++], predicted[p++]});
        else if (t < truthEnd && edits[t][p] == edits[t + 1][p] + 1)
            readings.push_back({.truth = truth[t++]});
        else
            readings.push_back({.predicted = predicted[p++]});
    }
    return readings;
}

} // namespace strata

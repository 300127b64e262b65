#pragma once

#include "results/ResultText.h"

namespace strata {

/// One output of a regression or a forecast, under the target's own name and in its own units.
class RegressionCharts {
    Q_DECLARE_TR_FUNCTIONS(RegressionCharts)

public:
    static TitledChart predictedAgainstTrue(const ErrorAnalysis& analysis, int output);
    static TitledChart residuals(const ErrorAnalysis& analysis, int output);
    /// Draws the truth of the output's target, and over it forecasts of the whole horizon, each from where the last
    /// one ended.
    static TitledChart forecast(const ErrorAnalysis& analysis, int output);
    /// It is the forecast for a time series, and otherwise the predictions against the truth.
    static TitledChart overview(const ErrorAnalysis& analysis, int output);
};

} // namespace strata

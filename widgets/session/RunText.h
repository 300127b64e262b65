#pragma once

#include "common/Theme.h"
#include "runner/RunData.h"

#include <QCoreApplication>

namespace strata {

/// A metric's name in two parts: "validation_average" and "accuracy".
struct MetricName {
    explicit MetricName(std::string_view metric);

    /// Empty for "learning_rate".
    std::string source;
    std::string measure;
};

/// The words for runs and their metrics, the same wherever they appear.
class RunText {
    Q_DECLARE_TR_FUNCTIONS(RunText)

public:
    /// "Validation, averaged weights". A watched subset keeps the name that the user gave it.
    static QString source(const std::string& source);
    /// "Top-5 accuracy"
    static QString measure(const std::string& measure);
    /// "Validation accuracy"
    static QString metric(const std::string& metric);
    /// "91.25%" or "0.2841"
    static QString value(const std::string& measure, double value);

    /// "Validating", "Paused", "Diverged"
    static QString state(const RunRecord& record, const std::optional<RunProgress>& progress);
    /// Whether its process died.
    static bool isInterrupted(const RunRecord& record);
    static bool missesBaseline(const RunRecord& record);
    static QColor Colours::* stateColour(const RunRecord& record);
    /// "mlp-2 · Epoch 3 of 10 · step 1,204 · 2,310 samples/s · 4 min left"
    static QString status(const QString& name, const RunData& run);

    static QString count(std::int64_t count);
    static QString duration(double seconds);
};

} // namespace strata

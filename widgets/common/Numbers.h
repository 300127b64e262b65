#pragma once

#include <QString>

/// Measured values as the window shows them. Counts, sizes and durations are in core/Text.h.
namespace strata {

/// To `digits` significant digits, but never cutting whole ones: "0.2841", "12,480", "2.5e-6", "NaN", "∞".
QString formatMeasure(double value, int digits = 4);

/// A share from 0 to 1: "91.25%".
QString formatPercent(double share, int decimals = 2);

} // namespace strata

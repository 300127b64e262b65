#pragma once

#include "results/ResultText.h"

class QStandardItemModel;

namespace strata {

/// A cell's value, or in the first column the number of its row.
inline constexpr int scoreSortRole = Qt::UserRole;

/// Replaces all that the model holds.
void fillWithScores(QStandardItemModel& model, const ScoreTable& table);

} // namespace strata

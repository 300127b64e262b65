#pragma once

#include <QString>

/// The engine's messages name settings as the experiment file does. The window has its own words for them.
namespace strata {

/// Turns `data.train` into “Training” on the Data page, and `"label_column"` into “Label column”.
QString withFieldNames(const QString& message);

/// The page with the first field that a message names: "Model", "Data" or "Train". Empty if it names none.
QString pageToMend(const QString& message);

} // namespace strata

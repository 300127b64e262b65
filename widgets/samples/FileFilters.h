#pragma once

#include <QStringList>

/// Name filters for file dialogs, from the tables of formats. Each list starts with all files, since a format is
/// recognised by its content, whatever the name.
namespace strata {

QStringList sourceFileFilters();
/// Single samples can be predicted, and so can sources.
QStringList predictionFileFilters();

} // namespace strata

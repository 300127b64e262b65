#pragma once

#include "common/Theme.h"

#include <QIcon>

namespace strata {

/// resources/icons/NAME.svg in one of the theme's colours. It is sharp at any scale and follows the theme by itself.
QIcon icon(const QString& name, QColor Colours::* colour = &Colours::text);

/// The same in a colour of the caller's.
QIcon icon(const QString& name, const QColor& colour);

} // namespace strata

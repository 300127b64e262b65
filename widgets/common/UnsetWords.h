#pragma once

#include "settings/Settings.h"

#include <QString>

namespace strata {

/// What holds while a setting without a default is left empty: "none", "automatic".
QString unsetWords(const Setting& setting);

} // namespace strata

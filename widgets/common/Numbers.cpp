#include "common/Numbers.h"

#include "core/Text.h"

#include <QLocale>

#include <cmath>

namespace strata {

QString formatMeasure(double value, int digits)
{
    if (std::isnan(value))
        return "NaN";
    if (std::isinf(value))
        return value > 0 ? "∞" : "-∞";

    const double size = std::abs(value);
    if (size >= std::pow(10, digits - 1) && size < 1e15)
        return QString::fromStdString(formatCount(std::llround(value)));
    const QLocale grouping(QLocale::English, QLocale::UnitedStates);
    return grouping.toString(value, 'g', digits).toLower().replace("e-0", "e-").replace("e+0", "e").replace("e+", "e");
}

QString formatPercent(double share, int decimals)
{
    return std::isfinite(share) ? QString::number(100 * share, 'f', decimals) + '%' : formatMeasure(share);
}

} // namespace strata

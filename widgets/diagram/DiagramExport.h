#pragma once

#include "diagram/Diagram.h"

#include <QFont>

namespace strata {

struct DiagramHeading {
    QString title;
    QString totals;
};

/// Writes a picture in the theme's colours: a U for a U-Net, and otherwise the stack as `diagram` has it. The format is
/// PDF or PNG if the file's name ends so, and else SVG. Throws std::system_error.
void writeDiagram(const QString& filePath, const Diagram& diagram, const Plan& plan, const DiagramHeading& heading,
                  const QFont& font);

} // namespace strata

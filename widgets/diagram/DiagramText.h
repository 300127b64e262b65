#pragma once

#include "diagram/Diagram.h"

#include <QCoreApplication>

namespace strata {

/// The words of a Diagram: on its rows, in tooltips and for screen readers.
class DiagramText {
    Q_DECLARE_TR_FUNCTIONS(DiagramText)

public:
    /// An unknown shape is "?".
    static QString shape(const Shape& sizes);
    /// Gives a layer's main settings and its links. `list` is the path of its list, which links within it leave out.
    static QString detail(const Layer& layer, const PlannedLayer* planned, const QString& list);
    static QString mark(Diagram::Mark which);

    /// Gives all that a row shows, and a line for each link that it does not name itself.
    static QString row(const Diagram& diagram, int index);
    /// Gives a whole sentence.
    static QString link(const Diagram::Link& which);
};

} // namespace strata

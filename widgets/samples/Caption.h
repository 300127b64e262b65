#pragma once

#include "common/Theme.h"

#include <QRect>

#include <vector>

class QPainter;

namespace strata {

/// A line of words under a sample.
struct Caption {
    struct Stretch {
        int start = 0;
        int length = 0;

        bool operator==(const Stretch&) const = default;
    };

    QString text;
    QColor Colours::* colour = &Colours::text;
    /// Stands at the right, where the text gives way to it.
    QString value;
    /// Parts of the text that are highlighted and underlined.
    std::vector<Stretch> marks;
    QColor Colours::* markColour = &Colours::error;
};

enum class Overflow { Elide, Wrap };

/// In the painter's font, from the top of `box`. Returns the height that it took.
int paintCaption(QPainter& painter, const QRect& box, const Caption& caption, Overflow overflow = Overflow::Elide);

} // namespace strata

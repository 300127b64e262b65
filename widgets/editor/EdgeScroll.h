#pragma once

#include <QTimer>

class QAbstractScrollArea;

namespace strata {

/// Scrolls a view while something is dragged near or past its top or bottom edge, the faster the further.
class EdgeScroll {
public:
    explicit EdgeScroll(QAbstractScrollArea* view);

    /// `y` is the pointer's, in the viewport.
    void follow(double y);
    void stop() { m_timer.stop(); }

private:
    QAbstractScrollArea* m_view;
    QTimer m_timer;
    int m_step = 0;
};

} // namespace strata

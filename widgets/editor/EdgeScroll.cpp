#include "editor/EdgeScroll.h"

#include <QAbstractScrollArea>
#include <QScrollBar>

#include <algorithm>

namespace strata {

EdgeScroll::EdgeScroll(QAbstractScrollArea* view) : m_view(view)
{
    m_timer.setInterval(20);
    QObject::connect(&m_timer, &QTimer::timeout, view, [this] {
        QScrollBar* bar = m_view->verticalScrollBar();
        bar->setValue(bar->value() + m_step);
    });
}

void EdgeScroll::follow(double y)
{
    constexpr double edge = 24;
    const double beyond = std::min(0.0, y - edge) + std::max(0.0, y - (m_view->viewport()->height() - edge));
    m_step = static_cast<int>(std::clamp(beyond / 2, -60.0, 60.0));
    if (m_step == 0)
        m_timer.stop();
    else if (!m_timer.isActive())
        m_timer.start();
}

} // namespace strata

#include "common/SteadyBox.h"

#include <QEvent>

namespace strata {

SteadyBox::SteadyBox(QWidget* content) : m_content(content)
{
    content->setParent(this);
    setSizePolicy(content->sizePolicy().horizontalPolicy(), QSizePolicy::Minimum);
}

bool SteadyBox::event(QEvent* event)
{
    if (event->type() == QEvent::Resize)
        m_content->resize(size());
    // A box that was hidden has not been told of its content's changes.
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Show) {
        const QSize room = sizeHint();
        if (std::exchange(m_room, room) != room)
            updateGeometry();
    }
    return QWidget::event(event);
}

} // namespace strata

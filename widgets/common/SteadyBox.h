#pragma once

#include <QWidget>

namespace strata {

/// Holds a widget whose text changes many times a second, and keeps the most room that it has ever needed.
/// A label on its own has every layout above it redone for each new text, and a QTabWidget then repaints its whole
/// page.
class SteadyBox : public QWidget {
public:
    explicit SteadyBox(QWidget* content);

    QSize sizeHint() const override { return m_room.expandedTo(m_content->sizeHint()); }

protected:
    bool event(QEvent* event) override;

private:
    QWidget* m_content;
    QSize m_room;
};

} // namespace strata

#pragma once

#include <QListView>
#include <QScrollBar>

#include <algorithm>

namespace strata {

/// Makes a list a frameless grid that fills its width and scrolls downwards.
inline void makeGrid(QListView& view)
{
    view.setProperty("role", "flat");
    view.setViewMode(QListView::IconMode);
    view.setMovement(QListView::Static);
    view.setResizeMode(QListView::Adjust);
    view.setVerticalScrollMode(QListView::ScrollPerPixel);
    view.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

/// The width at which as many columns as fit, each at least `narrowest`, share a grid's whole width.
inline int columnWidth(const QListView& view, double narrowest)
{
    const int room = std::max(1, view.width() - view.verticalScrollBar()->sizeHint().width() - 4);
    return room / std::max(1, static_cast<int>(room / narrowest));
}

} // namespace strata

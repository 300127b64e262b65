#include "inspect/ConfusionView.h"

#include "common/Controls.h"
#include "common/Theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr double zoomStep = 1.4;

} // namespace

ConfusionView::ConfusionView(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleName(tr("Confusion matrix"));
    setAccessibleDescription(tr("The arrows choose a cell, Escape none, plus and minus zoom, and 0 shows everything."));
}

void ConfusionView::setConfusion(std::shared_ptr<const Confusion> confusion)
{
    m_picture = ConfusionPicture(std::move(confusion));
    m_chosen.reset();
    update();
}

void ConfusionView::choose(std::optional<Reading> cell)
{
    if (const ConfusionPicture::View& view = m_picture.view();
        cell && !view.cells().contains(cell->predicted, cell->truth))
        setView({QPoint(cell->predicted - view.span / 2, cell->truth - view.span / 2), view.span});
    update();
    if (std::exchange(m_chosen, cell) != cell)
        emit chosenChanged();
}

void ConfusionView::zoom(double factor)
{
    const ConfusionPicture::View& view = m_picture.view();
    if (m_chosen && view.cells().contains(m_chosen->predicted, m_chosen->truth))
        zoomAbout((QPointF(m_chosen->predicted + 0.5, m_chosen->truth + 0.5) - view.first) / view.span, factor);
    else
        zoomAbout({0.5, 0.5}, factor);
}

void ConfusionView::showAll()
{
    setView({.span = m_picture.confusion().size()});
}

void ConfusionView::zoomAbout(QPointF anchor, double factor)
{
    const ConfusionPicture::View before = m_picture.view();
    const double wanted = before.span / factor;
    setView({.span = static_cast<int>(factor > 1 ? std::floor(wanted) : std::ceil(wanted))});
    const int span = m_picture.view().span;
    setView({before.first + (anchor * (before.span - span)).toPoint(), span});
}

void ConfusionView::setView(ConfusionPicture::View view)
{
    m_picture.setView(view);
    update();
}

void ConfusionView::step(int rows, int columns)
{
    const int last = m_picture.confusion().size() - 1;
    if (m_chosen)
        choose(
            Reading{std::clamp(m_chosen->truth + rows, 0, last), std::clamp(m_chosen->predicted + columns, 0, last)});
    else if (last >= 0)
        choose(Reading{m_picture.view().first.y(), m_picture.view().first.x()});
}

void ConfusionView::paintFigure(QPaintDevice& device, QSize size) const
{
    QPainter painter(&device);
    m_picture.paint(painter, size);
}

FigureData ConfusionView::figureData() const
{
    FigureData table{.header = {tr("Truth"), tr("Prediction"), tr("Count")}};
    const QStringList& labels = m_picture.labels();
    for (const auto& [place, cell] : m_picture.confusion().cells)
        table.rows.push_back({{labels[place.truth], labels[place.predicted]}, {static_cast<double>(cell.count)}});
    return table;
}

bool ConfusionView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<Reading> cell = m_picture.cellAt(help->pos(), size());
    QToolTip::showText(help->globalPos(), cell ? plainToolTip(m_picture.describe(*cell)) : QString(), this);
    return true;
}

void ConfusionView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    m_picture.paint(painter, size(), m_chosen);
    if (hasFocus() && !m_chosen) {
        painter.setPen(Theme::colours().accent);
        painter.drawRect(m_picture.area(size()));
    }
}

void ConfusionView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton)
        m_drag = Drag{event->position(), m_picture.view()};
}

void ConfusionView::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_drag)
        return;
    const QPointF moved = event->position() - m_drag->from;
    m_drag->hasMoved = m_drag->hasMoved || moved.manhattanLength() > spacing::normal;
    const QRectF area = m_picture.area(size());
    const QPointF cells = QPointF(moved.x() / area.width(), moved.y() / area.height()) * m_drag->view.span;
    if (m_drag->hasMoved)
        setView({m_drag->view.first - cells.toPoint(), m_drag->view.span});
}

void ConfusionView::mouseReleaseEvent(QMouseEvent* event)
{
    if (const std::optional<Drag> drag = std::exchange(m_drag, {}); drag && !drag->hasMoved)
        choose(m_picture.cellAt(event->position(), size()));
}

void ConfusionView::wheelEvent(QWheelEvent* event)
{
    const QRectF area = m_picture.area(size());
    const QPointF within = event->position() - area.topLeft();
    zoomAbout({std::clamp(within.x() / area.width(), 0.0, 1.0), std::clamp(within.y() / area.height(), 0.0, 1.0)},
              std::pow(zoomStep, event->angleDelta().y() / 120.0));
}

void ConfusionView::keyPressEvent(QKeyEvent* event)
{
    switch (event->key()) {
    case Qt::Key_Left: step(0, -1); break;
    case Qt::Key_Right: step(0, 1); break;
    case Qt::Key_Up: step(-1, 0); break;
    case Qt::Key_Down: step(1, 0); break;
    case Qt::Key_Escape: choose({}); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(zoomStep); break;
    case Qt::Key_Minus: zoom(1 / zoomStep); break;
    case Qt::Key_0:
    case Qt::Key_Home: showAll(); break;
    default: QWidget::keyPressEvent(event);
    }
}

} // namespace strata

#include "viewer/PlaneView.h"

#include "common/Theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <map>

namespace strata {
namespace {

/// Dark in both themes, as greys are judged against their surroundings.
constexpr QRgb backdrop = 0xff101216;
constexpr int captionRoom = 20;

QString titleOf(Overlay overlay)
{
    const std::array titles{QString(), PlaneView::tr("Truth"), PlaneView::tr("Prediction"), PlaneView::tr("Error")};
    return titles.at(static_cast<std::size_t>(overlay));
}

/// The cells of one axis that a line of pixels covers, times their stride. A pixel outside the sample covers none.
struct Coverage {
    Coverage(int pixels, double first, double step, int size, std::int64_t stride)
        : taps(std::clamp(static_cast<int>(std::abs(step)), 1, 3))
    {
        for (int pixel = 0; pixel < pixels; ++pixel) {
            const double middle = first + (pixel + 0.5) * step;
            for (int tap = 0; tap < taps; ++tap) {
                const double place = std::clamp<double>(middle + ((tap + 0.5) / taps - 0.5) * step, 0, size - 1);
                offsets.push_back(middle < 0 || middle >= size ? -1 : static_cast<int>(place) * stride);
            }
        }
    }

    std::span<const std::int64_t> of(int pixel) const { return std::span(offsets).subspan(pixel * taps, taps); }

    /// Where a picture is shown much smaller, a few cells are averaged.
    int taps;
    std::vector<std::int64_t> offsets;
};

QRgb meanColour(const data::Grid& grid, std::int64_t slice, std::span<const std::int64_t> rows,
                std::span<const std::int64_t> columns, const std::array<float, 2>& window)
{
    const int channels = grid.extent.channels;
    const int step = channels == 3 ? 1 : 0;
    std::array<float, 3> sums{};
    for (const std::int64_t row : rows) {
        for (const std::int64_t column : columns) {
            const float* value = &grid.values[(slice + row + column) * channels];
            for (float& sum : sums)
                sum += *std::exchange(value, value + step);
        }
    }
    const auto level = [&](float sum) {
        const float share =
            (sum / static_cast<float>(rows.size() * columns.size()) - window[0]) / (window[1] - window[0]);
        return share > 0 ? static_cast<int>(255 * std::min(share, 1.0F)) : 0;
    };
    return qRgb(level(sums[0]), level(sums[1]), level(sums[2]));
}

} // namespace

PlaneView::PlaneView(Scene* scene, Plane plane, Overlay overlay, QWidget* parent)
    : QWidget(parent), m_scene(scene), m_plane(std::move(plane)), m_overlay(overlay)
{
    setAccessibleName(
        QStringList{QString::fromStdString(m_plane.name), titleOf(overlay), tr("view")}.join(' ').simplified());
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    connect(scene, &Scene::changed, this, [this] {
        m_rendered = {};
        setCursor(paints() ? Qt::CrossCursor : Qt::ArrowCursor);
        update();
    });
}

bool PlaneView::paints() const
{
    return m_scene->look().tool != Scene::Tool::Pointer && !m_scene->mask(m_overlay).empty();
}

QPointF PlaneView::scale() const
{
    const double fit = std::min(width() / (m_plane.width * m_plane.across),
                                std::max(height() - captionRoom, 1) / (m_plane.height * m_plane.down));
    return fit * m_scene->look().zoom *
           QPointF(m_plane.isMirrored ? -m_plane.across : m_plane.across,
                   m_plane.isUpsideDown ? -m_plane.down : m_plane.down);
}

Scene::Point PlaneView::pointAt(QPointF position) const
{
    const QPointF offset = position - QPointF(width(), height() + captionRoom) / 2;
    Scene::Point point = m_scene->look().cursor;
    point[m_plane.axes[1]] = m_scene->look().centre[m_plane.axes[1]] + offset.y() / scale().y();
    point[m_plane.axes[2]] = m_scene->look().centre[m_plane.axes[2]] + offset.x() / scale().x();
    return point;
}

QPointF PlaneView::positionOf(const Scene::Point& point) const
{
    const Scene::Point corner = pointAt({});
    return {(point[m_plane.axes[2]] - corner[m_plane.axes[2]]) * scale().x(),
            (point[m_plane.axes[1]] - corner[m_plane.axes[1]]) * scale().y()};
}

std::int64_t PlaneView::cellAt(QPointF position) const
{
    const Scene::Point point = pointAt(position);
    const std::array sizes{m_plane.slices, m_plane.height, m_plane.width};
    std::int64_t cell = 0;
    for (std::size_t at = 0; at < sizes.size(); ++at) {
        const double place = point[m_plane.axes[at]];
        if (place < 0 || place >= sizes[at])
            return -1;
        cell += static_cast<int>(place) * m_plane.strides[at];
    }
    return cell;
}

QRgb PlaneView::overlayAt(std::int64_t cell) const
{
    const MaskLegend& legend = m_scene->legend();
    if (m_overlay != Overlay::Error)
        return m_overlay == Overlay::None ? 0 : legend.colourOf(m_scene->mask(m_overlay)[cell]);
    const PixelClass truth = m_scene->mask(Overlay::Truth)[cell];
    const PixelClass predicted = m_scene->mask(Overlay::Prediction)[cell];
    if (truth == predicted || truth == ignoredPixel)
        return 0;
    if (legend.colourOf(truth) == 0)
        return extraColour;
    return legend.colourOf(predicted) == 0 ? missedColour : confusedColour;
}

QImage PlaneView::render() const
{
    const double ratio = devicePixelRatioF();
    QImage picture(size() * ratio, QImage::Format_RGB32);
    picture.setDevicePixelRatio(ratio);
    const Scene::Look& look = m_scene->look();
    const Scene::Point corner = pointAt({});
    const Coverage rows(picture.height(), corner[m_plane.axes[1]], 1 / scale().y() / ratio, m_plane.height,
                        m_plane.strides[1]);
    const Coverage columns(picture.width(), corner[m_plane.axes[2]], 1 / scale().x() / ratio, m_plane.width,
                           m_plane.strides[2]);
    const std::int64_t slice = static_cast<int>(look.cursor[m_plane.axes[0]]) * m_plane.strides[0];
    std::vector<QRgb> above(picture.width());
    for (int y = 0; y < picture.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        QRgb before = 0;
        for (int x = 0; x < picture.width(); ++x) {
            line[x] = backdrop;
            if (rows.of(y).front() < 0 || columns.of(x).front() < 0)
                continue;
            line[x] = meanColour(m_scene->sample()->original.grid, slice, rows.of(y), columns.of(x), look.window);
            const QRgb colour = overlayAt(slice + rows.of(y)[rows.taps / 2] + columns.of(x)[columns.taps / 2]);
            // An outline is drawn fully, so that it shows however faint the inside is.
            const QRgb neighbour = before != colour ? before : above[x];
            if (neighbour != colour && look.opacity > 0)
                line[x] = colour != 0 ? colour : neighbour;
            else
                line[x] = tinted(line[x], colour, m_overlay == Overlay::Error ? std::sqrt(look.opacity) : look.opacity);
            before = above[x] = colour;
        }
    }
    return picture;
}

void PlaneView::paintEvent(QPaintEvent*)
{
    if (m_rendered.isNull() || m_rendered.size() != size() * devicePixelRatioF())
        m_rendered = render();
    QPainter painter(this);
    painter.drawImage(0, 0, m_rendered);
    paintMarks(painter);
}

void PlaneView::paintMarks(QPainter& painter) const
{
    const Scene::Look& look = m_scene->look();
    if (m_plane.slices > 1 && !paints()) {
        constexpr double gap = 7;
        const QPointF cursor = positionOf(look.cursor);
        painter.setPen(QColor(255, 255, 255, 110));
        for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
            painter.drawLine(cursor + gap * way, cursor + (width() + height()) * look.zoom * way);
    }
    if (m_pointer && paints()) {
        const double radius = look.brushSize * std::min(std::abs(scale().x()), std::abs(scale().y())) / 2;
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::white);
        painter.drawEllipse(*m_pointer, radius, radius);
        painter.setRenderHint(QPainter::Antialiasing, false);
    }

    QStringList words{titleOf(m_overlay)};
    if (m_plane.slices > 1) {
        words << tr("%1 %2 of %3")
                     .arg(QString::fromStdString(m_plane.name))
                     .arg(std::ceil(look.cursor[m_plane.axes[0]]))
                     .arg(m_plane.slices);
    }
    words.removeAll(QString());
    const QRect strip(0, 0, width(), captionRoom);
    painter.fillRect(strip, QColor(backdrop));
    painter.setPen(QColor(225, 228, 233));
    painter.drawText(strip.adjusted(spacing::radius, 0, 0, 0), Qt::AlignVCenter, words.join(" · "));
    painter.setPen(QColor(240, 200, 90));
    const QRect inner = rect().adjusted(spacing::tight, captionRoom, 0, 0);
    for (const auto& [place, letter] :
         {std::pair(Qt::AlignHCenter | Qt::AlignTop, m_plane.top), {Qt::AlignLeft | Qt::AlignVCenter, m_plane.left}}) {
        painter.fillRect(painter.boundingRect(inner, place, QString::fromStdString(letter)), QColor(backdrop));
        painter.drawText(inner, place, QString::fromStdString(letter));
    }
    if (hasFocus()) {
        painter.setPen(Theme::colours().accent);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

void PlaneView::drag(const QMouseEvent& event)
{
    const QPointF moved = event.position() - m_pointer.value_or(event.position());
    const Scene::Point from = pointAt(event.position() - moved);
    const Scene::Point to = pointAt(event.position());
    const bool isLeft = event.buttons().testFlag(Qt::LeftButton) && !event.modifiers().testFlag(Qt::ShiftModifier);
    if (isLeft && paints())
        return m_scene->paint(m_overlay, m_plane, from, to);
    m_scene->change([&](Scene::Look& look) {
        if (event.buttons().testFlag(Qt::RightButton)) {
            constexpr float pixelsForAll = 200;
            const float span = look.window[1] - look.window[0];
            const float level = look.window[0] + span / 2 + span * static_cast<float>(moved.y()) / pixelsForAll;
            const float half = span / 2 * std::exp(static_cast<float>(moved.x()) / pixelsForAll);
            look.window = {level - half, level + half};
        } else if (isLeft && m_plane.slices > 1) {
            look.cursor = to;
        } else {
            for (const data::Axis axis : data::allAxes)
                look.centre[axis] += from[axis] - to[axis];
        }
    });
}

void PlaneView::mousePressEvent(QMouseEvent* event)
{
    m_pointer = event->position();
    drag(*event);
}

void PlaneView::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons() != Qt::NoButton)
        drag(*event);
    m_pointer = event->position();
    emit hovered(cellAt(event->position()));
    update();
}

void PlaneView::mouseReleaseEvent(QMouseEvent*)
{
    m_scene->endStroke();
}

void PlaneView::leaveEvent(QEvent*)
{
    m_pointer.reset();
    emit hovered(-1);
    update();
}

void PlaneView::zoomAbout(QPointF position, double factor)
{
    const Scene::Point anchor = pointAt(position);
    m_scene->change([&](Scene::Look& look) {
        look.zoom *= factor;
        for (const data::Axis axis : data::allAxes)
            look.centre[axis] = anchor[axis] + (look.centre[axis] - anchor[axis]) / factor;
    });
}

void PlaneView::wheelEvent(QWheelEvent* event)
{
    const double notches = event->angleDelta().y() / 120.0;
    if (m_plane.slices == 1 || event->modifiers().testFlag(Qt::ControlModifier))
        zoomAbout(event->position(), std::pow(1.25, notches));
    else if (notches != 0)
        m_scene->change([&](Scene::Look& look) { look.cursor[m_plane.axes[0]] += notches > 0 ? 1 : -1; });
}

void PlaneView::keyPressEvent(QKeyEvent* event)
{
    const std::map<int, int> steps{{Qt::Key_Up, 1}, {Qt::Key_Down, -1}, {Qt::Key_PageUp, 10}, {Qt::Key_PageDown, -10}};
    const QPointF anchor = positionOf(m_plane.slices > 1 ? m_scene->look().cursor : m_scene->look().centre);
    if (steps.contains(event->key()))
        m_scene->change([&](Scene::Look& look) { look.cursor[m_plane.axes[0]] += steps.at(event->key()); });
    else if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal || event->key() == Qt::Key_Minus)
        zoomAbout(anchor, event->key() == Qt::Key_Minus ? 1 / 1.5 : 1.5);
    else if (event->key() == Qt::Key_0)
        m_scene->showAll();
    else
        QWidget::keyPressEvent(event);
}

} // namespace strata

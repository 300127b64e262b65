#include "viewer/Scene.h"

#include <QLineF>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr double largestZoom = 64;

double distanceToLine(QPointF point, QPointF from, QPointF to)
{
    const QPointF along = to - from;
    const double length = QPointF::dotProduct(along, along);
    const double share = length > 0 ? std::clamp(QPointF::dotProduct(point - from, along) / length, 0.0, 1.0) : 0;
    return QLineF(point, from + share * along).length();
}

/// Along each axis, the slice in which the mask outlines most, or else the middle one.
Scene::Point middleOf(const Original& original, std::span<const PixelClass> mask, PixelClass blank)
{
    const std::array<int, 3>& sizes = original.grid.extent.sizes;
    std::array<std::vector<std::int64_t>, 3> counts;
    for (const data::Axis axis : data::allAxes)
        counts[axis].resize(sizes[axis]);
    for (std::int64_t cell = 0; sizes[data::Depth] > 1 && cell < std::ssize(mask); ++cell) {
        if (mask[cell] == blank || mask[cell] == ignoredPixel)
            continue;
        const std::int64_t row = cell / sizes[data::Width];
        ++counts[data::Depth][row / sizes[data::Height]];
        ++counts[data::Height][row % sizes[data::Height]];
        ++counts[data::Width][cell % sizes[data::Width]];
    }
    Scene::Point middle{};
    for (const data::Axis axis : data::allAxes) {
        const auto fullest = std::ranges::max_element(counts[axis]);
        middle[axis] = *fullest > 0 ? static_cast<double>(fullest - counts[axis].begin()) + 0.5 : sizes[axis] / 2.0;
    }
    return middle;
}

} // namespace

/// It holds what the mask does not, so undoing and redoing are the same swap.
class Scene::Stroke : public QUndoCommand {
public:
    Stroke(Scene* scene, Overlay overlay, Cells cells) : m_scene(scene), m_overlay(overlay), m_cells(std::move(cells))
    {
    }

    Overlay overlay() const { return m_overlay; }
    void undo() override { swap(); }

    void redo() override
    {
        if (std::exchange(m_isPushed, true))
            swap();
    }

private:
    void swap()
    {
        for (auto& [cell, label] : m_cells)
            std::swap(m_scene->maskToPaint(m_overlay)[cell], label);
        emit m_scene->changed();
    }

    Scene* m_scene;
    Overlay m_overlay;
    Cells m_cells;
    bool m_isPushed = false;
};

Scene::Scene(QObject* parent) : QObject(parent) {}

void Scene::setSample(std::shared_ptr<ViewedSample> sample, bool keepsWindow)
{
    m_paintedOver.clear();
    m_strokes.clear();
    m_sample = std::move(sample);
    if (m_sample) {
        const MaskLegend before = std::exchange(m_legend, MaskLegend(m_sample->resolved));
        if (before.names != m_legend.names)
            m_look.brushClass = m_legend.blank == 0 && m_legend.names.size() > 1 ? 1 : 0;
        const Original& original = m_sample->original;
        m_look.window = keepsWindow ? m_look.window : original.usualWindow();
        m_look.cursor =
            middleOf(original, original.mask.empty() ? m_sample->prediction : original.mask, m_legend.blank);
    }
    emit sampleChanged();
    showAll();
}

std::span<const PixelClass> Scene::mask(Overlay overlay) const
{
    if (!m_sample || (overlay != Overlay::Truth && overlay != Overlay::Prediction))
        return {};
    return overlay == Overlay::Truth ? m_sample->original.mask : m_sample->prediction;
}

std::vector<PixelClass>& Scene::maskToPaint(Overlay overlay)
{
    return overlay == Overlay::Truth ? m_sample->original.mask : m_sample->prediction;
}

void Scene::setLook(const Look& look)
{
    m_look = look;
    m_look.zoom = std::clamp(look.zoom, 1.0, largestZoom);
    for (const data::Axis axis : data::allAxes) {
        const double size = m_sample ? m_sample->original.grid.size(axis) : 1;
        const double margin = size / 2 / m_look.zoom;
        m_look.cursor[axis] = std::clamp(std::floor(look.cursor[axis]), 0.0, size - 1) + 0.5;
        m_look.centre[axis] = m_look.zoom > 1 ? std::clamp(look.centre[axis], margin / 2, size - margin / 2) : margin;
    }
    m_look.window[1] = std::max(look.window[1], std::nextafter(look.window[0], HUGE_VALF));
    emit changed();
}

void Scene::showAll()
{
    change([](Look& look) { look.zoom = 1; });
}

void Scene::paint(Overlay overlay, const Plane& plane, const Point& from, const Point& to)
{
    if (mask(overlay).empty())
        return;
    std::vector<PixelClass>& painted = maskToPaint(m_painting = overlay);
    const PixelClass label = m_look.tool == Tool::Eraser ? m_legend.blank : m_look.brushClass;
    const data::Axis through = plane.axes[0];
    const data::Axis down = plane.axes[1];
    const data::Axis across = plane.axes[2];
    const auto placeOf = [&](double y, double x) { return QPointF(x * plane.across, y * plane.down); };
    const double radius = m_look.brushSize * std::min(plane.across, plane.down) / 2;
    const auto range = [&](data::Axis axis, double step, int size) {
        const auto [low, high] = std::minmax(from[axis], to[axis]);
        return std::pair(static_cast<int>(std::clamp<double>(low - radius / step, 0, size)),
                         static_cast<int>(std::clamp<double>(high + radius / step + 1, 0, size)));
    };
    const auto [top, bottom] = range(down, plane.down, plane.height);
    const auto [left, right] = range(across, plane.across, plane.width);
    const QPointF start = placeOf(from[down], from[across]);
    const QPointF end = placeOf(to[down], to[across]);
    for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) {
            const std::int64_t cell = static_cast<int>(m_look.cursor[through]) * plane.strides[0] +
                                      y * plane.strides[1] + x * plane.strides[2];
            const bool isUnderPointer = y == std::floor(to[down]) && x == std::floor(to[across]);
            if (painted[cell] != label &&
                (isUnderPointer || distanceToLine(placeOf(y + 0.5, x + 0.5), start, end) <= radius))
                m_paintedOver.emplace_back(cell, std::exchange(painted[cell], label));
        }
    }
    emit changed();
}

void Scene::endStroke()
{
    if (!m_paintedOver.empty())
        m_strokes.push(new Stroke(this, m_painting, std::exchange(m_paintedOver, {})));
}

Overlay Scene::paintedOverlay() const
{
    if (m_strokes.index() > 0)
        return static_cast<const Stroke*>(m_strokes.command(m_strokes.index() - 1))->overlay();
    return mask(Overlay::Prediction).empty() ? Overlay::Truth : Overlay::Prediction;
}

} // namespace strata

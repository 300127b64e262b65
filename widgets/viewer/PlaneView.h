#pragma once

#include "viewer/Scene.h"

#include <QWidget>

namespace strata {

/// The colours of the error's overlay.
constexpr QRgb missedColour = 0xffd95fe8;
constexpr QRgb extraColour = 0xffe5482d;
constexpr QRgb confusedColour = 0xfff0e442;

/// One slice of a scene, with one overlay, to move through and to paint on.
class PlaneView : public QWidget {
    Q_OBJECT

public:
    PlaneView(Scene* scene, Plane plane, Overlay overlay, QWidget* parent = nullptr);

    const Plane& plane() const { return m_plane; }
    Overlay overlay() const { return m_overlay; }
    /// Both go between the widget's coordinates and the sample's.
    Scene::Point pointAt(QPointF position) const;
    QPointF positionOf(const Scene::Point& point) const;

    QSize minimumSizeHint() const override { return {90, 70}; }

signals:
    /// The cell under the pointer, or -1.
    void hovered(std::int64_t cell);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// The widget's pixels for each cell, across and down. They are negative where the plane runs backwards.
    QPointF scale() const;
    std::int64_t cellAt(QPointF position) const;
    QRgb overlayAt(std::int64_t cell) const;
    QImage render() const;
    void paintMarks(QPainter& painter) const;
    bool paints() const;
    void drag(const QMouseEvent& event);
    void zoomAbout(QPointF position, double factor);

    Scene* m_scene;
    Plane m_plane;
    Overlay m_overlay;
    /// Where the pointer was last seen, while it is over the view.
    std::optional<QPointF> m_pointer;
    /// Null once the scene has changed.
    QImage m_rendered;
};

} // namespace strata

#pragma once

#include "charts/FigureExport.h"
#include "results/ConfusionPicture.h"

#include <QWidget>

namespace strata {

/// A confusion matrix to zoom, pan and choose cells of, with the mouse or the keyboard.
class ConfusionView : public QWidget, public Figure {
    Q_OBJECT

public:
    explicit ConfusionView(QWidget* parent = nullptr);

    /// Shows all of it, with no cell chosen.
    void setConfusion(std::shared_ptr<const Confusion> confusion);
    const ConfusionPicture& picture() const { return m_picture; }

    std::optional<Reading> chosen() const { return m_chosen; }
    /// Brings it into view.
    void choose(std::optional<Reading> cell);
    /// About the chosen cell. A factor above 1 shows fewer cells.
    void zoom(double factor);
    void showAll();

    void paintFigure(QPaintDevice& device, QSize size) const override;
    FigureData figureData() const override;

    QSize minimumSizeHint() const override { return {220, 180}; }

signals:
    void chosenChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QPointF from;
        ConfusionPicture::View view;
        bool hasMoved = false;
    };

    /// `anchor` stays where it is. It is given as shares of the view's width and height.
    void zoomAbout(QPointF anchor, double factor);
    void setView(ConfusionPicture::View view);
    void step(int rows, int columns);

    ConfusionPicture m_picture;
    std::optional<Reading> m_chosen;
    std::optional<Drag> m_drag;
};

} // namespace strata

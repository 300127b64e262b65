#pragma once

#include "models/PartChart.h"

namespace strata {

/// One model as tiles whose areas are its parts' amounts. A click on a block opens it, and Backspace goes back out.
class Treemap : public PartChart {
    Q_OBJECT

public:
    explicit Treemap(QWidget* parent = nullptr);

    /// Stays inside the open block, as far as the model still has it.
    void setModel(ChartedModel model, Measure measure);
    /// "ResNet-164 › stage3"
    QString place() const;
    bool canGoOut() const { return !m_opened.empty(); }
    void goOut();

    FigureData figureData() const override;
    QSize minimumSizeHint() const override { return {240, 170}; }

signals:
    void placeChanged();

protected:
    std::vector<Cell> cellsIn(const QRectF& area) const override;
    void paintPlot(QPainter& painter, const QRectF& area) const override;
    void activate(const Cell& cell) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    const Part& shown() const;
    void open(const std::string& path, Measure measure);
    void paintTile(QPainter& painter, const Part& part, const QRectF& box) const;

    ChartedModel m_model;
    /// The containers that were opened, from the outermost. They point into m_model.
    std::vector<const Part*> m_opened;
};

/// A tile for each of `parts`, in their order, that fill `area` and are as near to squares as they can be.
std::vector<QRectF> tile(const std::vector<Part>& parts, QRectF area);

} // namespace strata

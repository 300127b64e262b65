#pragma once

#include "charts/FigureExport.h"
#include "diff/Breakdown.h"

#include <QWidget>

namespace strata {

/// A model's name, and its parts by one measure.
struct ChartedModel {
    QString name;
    Part whole;
};

/// What the bars and the treemap share: cells that stand for parts, a legend of their kinds, tooltips and keys.
class PartChart : public QWidget, public Figure {
    Q_OBJECT

public:
    struct Cell {
        QRectF box;
        const Part* part = nullptr;
        const ChartedModel* model = nullptr;
    };

    explicit PartChart(QWidget* parent = nullptr);

    /// Those that can be clicked, at the widget's size. They point into the chart, until its models change.
    std::vector<Cell> cells() const { return cellsIn(plotArea(size())); }

    void paintFigure(QPaintDevice& device, QSize size) const override;

    static QString nameOf(Measure measure);
    static QString nameOf(LayerFamily family);

signals:
    /// `path` is a Part's.
    void layerChosen(const QString& path);

protected:
    static constexpr int lineHeight = 18;

    virtual std::vector<Cell> cellsIn(const QRectF& area) const = 0;
    virtual void paintPlot(QPainter& painter, const QRectF& area) const = 0;
    /// By a click, or by Enter.
    virtual void activate(const Cell& cell);

    /// Call it whenever the cells change. `shown` are the parts whose kinds the legend names.
    void reset(Measure measure, const Part& shown);
    Measure measure() const { return m_measure; }
    QString amountText(std::int64_t amount, bool exact = false) const;
    /// The heading of the CSV's column of amounts.
    QString amountHeading() const;
    int legendHeight(int width) const;
    /// A part's name, or for one that stands for a whole kind the name of that.
    static QString titleOf(const Part& part);

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF plotArea(QSize size) const;
    /// Where each of m_families goes, from the legend's top.
    std::vector<QRectF> legendBoxes(int width) const;
    void paint(QPainter& painter, QSize size) const;
    int cellAt(QPointF point) const;
    void setCurrent(int cell);
    QString describe(const Cell& cell) const;

    Measure m_measure = Measure::Parameters;
    std::vector<LayerFamily> m_families;
    /// Under the pointer, or reached by the arrow keys.
    int m_current = -1;
};

} // namespace strata

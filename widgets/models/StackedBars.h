#pragma once

#include "models/PartChart.h"

namespace strata {

/// A bar for each model, divided into its layers or its kinds of layer.
class StackedBars : public PartChart {
    Q_OBJECT

public:
    enum class Division { ByLayer, ByKind };

    explicit StackedBars(Division division, QWidget* parent = nullptr);

    /// On a logarithmic axis, lengths do not add. A bar then ends at its total, and is divided by shares.
    void setModels(std::vector<ChartedModel> models, Measure measure, bool logarithmic);

    FigureData figureData() const override;
    QSize minimumSizeHint() const override;

protected:
    std::vector<Cell> cellsIn(const QRectF& area) const override;
    void paintPlot(QPainter& painter, const QRectF& area) const override;

private:
    void chooseTicks();
    double xOf(std::int64_t amount, const QRectF& area) const;
    QRectF barOf(std::size_t model, const QRectF& area) const;
    void paintAxis(QPainter& painter, const QRectF& area) const;

    Division m_division;
    std::vector<ChartedModel> m_models;
    bool m_logarithmic = false;
    /// The first and the last are the ends of the axis.
    std::vector<std::int64_t> m_ticks;
};

} // namespace strata

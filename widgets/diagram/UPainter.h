#pragma once

#include "diagram/UShape.h"

#include <QCoreApplication>
#include <QFont>
#include <QRectF>
#include <QStringList>

class QPainter;

namespace strata {

/// Draws a U-Net as its paper does: each feature map is a bar, as tall as its resolution and as wide as its channels.
class UPainter {
    Q_DECLARE_TR_FUNCTIONS(UPainter)

public:
    UPainter(UShape shape, const QFont& font);

    QSize size() const { return m_size; }
    /// The bar of a map, without the copy that a skip puts at its left.
    QRectF bar(int map) const { return m_bars[map]; }
    void paint(QPainter& painter) const;

private:
    /// The maps of one arm on one level.
    struct Stage {
        int first = 0;
        int last = 0;
        QString name;
        QString resolution;
    };

    void findStages();
    void placeBars();
    double captionWidth(const Stage& stage) const;
    /// Whether no bar stands between its ends.
    bool runsStraight(const UShape::Skip& skip) const;
    /// The channels that straight skips concatenate to a map.
    int copiedChannels(int map) const;
    QRectF wholeBar(int map) const;
    QColor stepColour(const QString& step) const;

    void paintMap(QPainter& painter, int map) const;
    void paintStep(QPainter& painter, int map) const;
    void paintSkip(QPainter& painter, const UShape::Skip& skip) const;
    void paintCaption(QPainter& painter, int stage) const;
    void paintLegend(QPainter& painter) const;

    UShape m_shape;
    QFont m_font;
    QFont m_nameFont;
    std::vector<Stage> m_stages;
    /// This indexes the deepest stage.
    int m_bottom = 0;
    std::vector<QRectF> m_bars;
    /// Each kind of step is here once, in the order of its colour.
    QStringList m_steps;
    /// Each entry of the legend has its box, and that of the skips comes last.
    std::vector<QRectF> m_legend;
    QSize m_size;
};

} // namespace strata

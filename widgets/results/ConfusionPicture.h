#pragma once

#include "evaluation/Confusion.h"

#include <QCoreApplication>
#include <QRect>

#include <memory>

class QPainter;

namespace strata {

/// Draws a confusion matrix of any size, or a square part of it. A cell is shaded by its share of its row.
class ConfusionPicture {
    Q_DECLARE_TR_FUNCTIONS(ConfusionPicture)

public:
    /// The cells in view: `span` columns from first.x(), and as many rows from first.y().
    struct View {
        QPoint first;
        int span = 0;

        QRect cells() const { return {first, QSize(span, span)}; }
    };

    explicit ConfusionPicture(std::shared_ptr<const Confusion> confusion = std::make_shared<Confusion>());

    const Confusion& confusion() const { return *m_confusion; }
    const QStringList& labels() const { return m_labels; }
    /// "cat → dog"
    QString name(Reading cell) const;
    /// The same with its count and its share.
    QString describe(Reading cell) const;

    const View& view() const { return m_view; }
    /// Keeps it within the matrix.
    void setView(View view);

    void paint(QPainter& painter, QSize size, std::optional<Reading> chosen = {}) const;
    /// Where the cells in view lie in a picture of that size.
    QRectF area(QSize size) const;
    /// Where cells are too small to aim at, the nearest that has samples.
    std::optional<Reading> cellAt(QPointF point, QSize size) const;

private:
    struct Layout {
        QRectF area;
        QSizeF cell;
        int labelWidth = 0;
        /// Of the labels above the columns, which slant where they are wider than a cell.
        int labelHeight = 0;
        bool slants = false;
    };

    Layout layOut(QSize size) const;
    QRectF boxOf(Reading cell, const Layout& layout) const;
    void paintCell(QPainter& painter, Reading cell, std::int64_t count, const Layout& layout) const;
    void paintLabels(QPainter& painter, const Layout& layout, std::optional<Reading> chosen) const;

    std::shared_ptr<const Confusion> m_confusion;
    QStringList m_labels;
    std::vector<std::int64_t> m_rowSums;
    int m_widestLabel = 0;
    View m_view;
};

} // namespace strata

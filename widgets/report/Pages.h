#pragma once

#include "common/Theme.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QPicture>

#include <functional>
#include <optional>
#include <vector>

namespace strata {

/// Lays headings, paragraphs, tables and figures out on A4 pages, and makes a PDF of them. A heading stays with what
/// follows it, no row is cut, and a table repeats its header on each page. Any one thread may use it.
class Pages {
public:
    struct Style {
        double points = 8.5;
        bool isBold = false;
        QColor Colours::* colour = &Colours::text;
    };

    struct Column {
        QString title;
        /// Its share of the width, against the other columns'.
        double weight = 1;
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
    };

    struct Row {
        QStringList cells;
        /// Indents the first cell.
        int depth = 0;
        /// A bar of this colour stands before the first cell.
        std::optional<QColor> stripe;
        Style style{.points = 7.5};
    };

    /// A drawing under its title. Its bounding rectangle is its size.
    struct Figure {
        QString title;
        QPicture picture;
    };

    /// `title` stands at the foot of each page.
    Pages(const QString& title, const Colours& colours);

    /// What a figure may fill, in the screen's pixels.
    static int width();

    void addHeading(const QString& text);
    void addText(const QString& text, const Style& style);
    void addSpace(double height);
    /// Large values under their names, side by side.
    void addHighlights(const std::vector<std::pair<QString, QString>>& values);
    /// Columns without titles get no header.
    void addTable(const std::vector<Column>& columns, const std::vector<Row>& rows);
    /// Side by side.
    void addFigures(const std::vector<Figure>& figures);

    /// The bytes of the file. Call it once.
    QByteArray finish();

private:
    /// Paints from the top left corner of its own place.
    using Drawing = std::function<void(QPainter&)>;

    struct Block {
        double height = 0;
        Drawing draw;
        bool staysWithNext = false;
        /// The index of the block that is repeated above this one, should this one begin a page.
        std::optional<std::size_t> header;
    };

    /// A text wrapped within `box`, which gives its place and width. The block's height includes the place.
    Block textBlock(const QString& text, const QRectF& box, const Style& style,
                    Qt::AlignmentFlag alignment = Qt::AlignLeft) const;
    Block rowBlock(const std::vector<Column>& columns, const Row& row, const QColor& rule) const;
    static Block together(const std::vector<Block>& parts);
    /// The indexes of the blocks on each page.
    std::vector<std::vector<std::size_t>> paginate(double height) const;

    QString m_title;
    Colours m_colours;
    QBuffer m_bytes;
    QPdfWriter m_writer{&m_bytes};
    std::vector<Block> m_blocks;
};

} // namespace strata

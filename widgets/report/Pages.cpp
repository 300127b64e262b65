#include "report/Pages.h"

#include <QGuiApplication>
#include <QPainter>

#include <algorithm>

namespace strata {
namespace {

constexpr double marginMillimetres = 17;
constexpr double footerHeight = 26;
constexpr double cellPadding = 2.5;
constexpr double indentStep = 9;
/// No text may outgrow a page.
constexpr int longestText = 1500;

QPageLayout a4()
{
    return {QPageSize(QPageSize::A4), QPageLayout::Portrait, QMarginsF(1, 1, 1, 0.7) * marginMillimetres,
            QPageLayout::Millimeter};
}

/// The pages have the screen's resolution, so that a chart's text and lines keep their proportions.
int resolution()
{
    return QPicture().logicalDpiX();
}

QFont fontOf(const Pages::Style& style)
{
    QFont font = QGuiApplication::font();
    font.setPointSizeF(style.points);
    font.setWeight(style.isBold ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

} // namespace

Pages::Pages(const QString& title, const Colours& colours) : m_title(title), m_colours(colours)
{
    m_bytes.open(QIODevice::WriteOnly);
    m_writer.setCreator("Strata");
    m_writer.setTitle(title);
    m_writer.setResolution(resolution());
    m_writer.setPageLayout(a4());
}

int Pages::width()
{
    return a4().paintRectPixels(resolution()).width();
}

Pages::Block Pages::textBlock(const QString& text, const QRectF& box, const Style& style,
                              Qt::AlignmentFlag alignment) const
{
    const QString shown = text.size() > longestText ? text.left(longestText).simplified() + "…" : text.simplified();
    const QFont font = fontOf(style);
    const QFontMetricsF metrics(font, &m_writer);
    const QRectF room(box.topLeft(), QSizeF(box.width(), m_writer.height()));
    int flags = int{alignment} | Qt::TextWordWrap;
    if (metrics.boundingRect(room, flags, shown).width() > box.width()) // A path has no spaces to wrap at.
        flags = int{alignment} | Qt::TextWrapAnywhere;
    return {box.top() + metrics.boundingRect(room, flags, shown).height(),
            [=, colour = m_colours.*style.colour](QPainter& painter) {
                painter.setFont(font);
                painter.setPen(colour);
                painter.drawText(room, flags | Qt::TextDontClip, shown);
            }};
}

Pages::Block Pages::together(const std::vector<Block>& parts)
{
    return {std::ranges::max_element(parts, {}, &Block::height)->height, [parts](QPainter& painter) {
                for (const Block& part : parts)
                    part.draw(painter);
            }};
}

void Pages::addHeading(const QString& text)
{
    m_blocks.push_back(textBlock(text, QRectF(0, spacing::section, width(), 0), {.points = 12, .isBold = true}));
    m_blocks.back().height += spacing::tight;
    m_blocks.back().staysWithNext = true;
}

void Pages::addText(const QString& text, const Style& style)
{
    m_blocks.push_back(textBlock(text, QRectF(0, 0, width(), 0), style));
    m_blocks.back().height += spacing::tight;
    m_blocks.back().staysWithNext = style.isBold;
}

void Pages::addSpace(double height)
{
    if (!m_blocks.empty())
        m_blocks.back().height += height;
}

void Pages::addHighlights(const std::vector<std::pair<QString, QString>>& values)
{
    const double each = (width() - 2.0 * spacing::wide) / static_cast<double>(values.size());
    std::vector<Block> parts;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const QRectF box(spacing::wide + each * static_cast<double>(at), spacing::normal, each, 0);
        parts.push_back(textBlock(values[at].first, box, {.points = 7.5, .colour = &Colours::mutedText}));
        parts.push_back(textBlock(values[at].second, box.translated(0, parts.back().height - box.top()), {12, true}));
    }
    const Block texts = together(parts);
    const QRectF ground(0, 0, width(), texts.height + spacing::normal);
    m_blocks.push_back({ground.height() + spacing::normal, [=, colour = m_colours.window](QPainter& painter) {
                            painter.setPen(Qt::NoPen);
                            painter.setBrush(colour);
                            painter.drawRoundedRect(ground, spacing::radius, spacing::radius);
                            texts.draw(painter);
                        }});
}

Pages::Block Pages::rowBlock(const std::vector<Column>& columns, const Row& row, const QColor& rule) const
{
    double weights = 0;
    for (const Column& column : columns)
        weights += column.weight;
    const double indent = std::min(indentStep * row.depth, width() * columns.front().weight / weights / 2);
    std::vector<Block> cells;
    double left = 0;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        const double right = left + width() * columns[at].weight / weights;
        const double start = at == 0 ? indent + (row.stripe ? spacing::normal : 0) : left + spacing::normal;
        cells.push_back(textBlock(row.cells.value(static_cast<qsizetype>(at)), {start, cellPadding, right - start, 0},
                                  row.style, columns[at].alignment));
        left = right;
    }
    const Block texts = together(cells);
    const double height = texts.height + cellPadding;
    return {height, [=, stripe = row.stripe](QPainter& painter) {
                if (stripe)
                    painter.fillRect(QRectF(indent, cellPadding, 3, height - 2 * cellPadding), *stripe);
                texts.draw(painter);
                painter.setPen(QPen(rule, 0.5));
                painter.drawLine(QLineF(0, height, left, height));
            }};
}

void Pages::addTable(const std::vector<Column>& columns, const std::vector<Row>& rows)
{
    Row titles{.style = {.points = 7.5, .isBold = true, .colour = &Colours::mutedText}};
    for (const Column& column : columns)
        titles.cells << column.title;
    std::optional<std::size_t> header;
    if (!titles.cells.join("").isEmpty()) {
        header = m_blocks.size();
        m_blocks.push_back(rowBlock(columns, titles, m_colours.mutedText));
        m_blocks.back().staysWithNext = true;
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
        m_blocks.push_back(rowBlock(columns, rows[at], m_colours.border));
        m_blocks.back().header = header;
        // Neither the first row nor the last is left alone on a page, and a bold one heads those below it.
        m_blocks.back().staysWithNext =
            at + 1 < rows.size() && (at == 0 || at + 2 == rows.size() || rows[at].style.isBold);
    }
    addSpace(spacing::normal);
}

void Pages::addFigures(const std::vector<Figure>& figures)
{
    std::vector<Block> parts;
    double left = 0;
    for (const Figure& figure : figures) {
        const QSize size = figure.picture.boundingRect().size();
        parts.push_back(textBlock(figure.title, QRectF(left, spacing::normal, size.width(), 0), {.isBold = true}));
        const QPointF corner(left, parts.back().height + spacing::tight);
        parts.push_back({corner.y() + size.height(), [corner, picture = figure.picture](QPainter& painter) {
                             painter.drawPicture(corner, picture);
                         }});
        left += size.width();
    }
    m_blocks.push_back(together(parts));
}

std::vector<std::vector<std::size_t>> Pages::paginate(double height) const
{
    std::vector<std::vector<std::size_t>> pages(1);
    double used = 0;
    const auto place = [&](std::size_t block) {
        pages.back().push_back(block);
        used += m_blocks[block].height;
    };
    for (std::size_t first = 0, end = 0; first < m_blocks.size(); first = end) {
        double needed = m_blocks[first].height;
        for (end = first + 1; end < m_blocks.size() && m_blocks[end - 1].staysWithNext; ++end)
            needed += m_blocks[end].height;
        if (used > 0 && used + needed > height) {
            pages.emplace_back();
            used = 0;
            if (m_blocks[first].header)
                place(*m_blocks[first].header);
        }
        for (std::size_t block = first; block < end; ++block)
            place(block);
    }
    return pages;
}

QByteArray Pages::finish()
{
    const double bottom = m_writer.height() - footerHeight;
    const auto pages = paginate(bottom);
    QPainter painter(&m_writer);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page > 0)
            m_writer.newPage();
        double top = 0;
        for (const std::size_t block : pages[page]) {
            painter.save();
            painter.translate(0, top);
            m_blocks[block].draw(painter);
            painter.restore();
            top += m_blocks[block].height;
        }
        const QRectF footer(0, bottom + spacing::wide, width(), 0);
        const Style faint{.points = 7, .colour = &Colours::mutedText};
        const QString number = QCoreApplication::translate("Pages", "Page %1 of %2").arg(page + 1).arg(pages.size());
        textBlock(m_title.left(100), footer, faint).draw(painter);
        textBlock(number, footer, faint, Qt::AlignRight).draw(painter);
    }
    painter.end();
    return m_bytes.data();
}

} // namespace strata

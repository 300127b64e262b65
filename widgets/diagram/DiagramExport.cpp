#include "diagram/DiagramExport.h"

#include "common/Theme.h"
#include "core/Files.h"
#include "diagram/DiagramPainter.h"
#include "diagram/Drawing.h"
#include "diagram/UPainter.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <system_error>

namespace strata {

namespace {

constexpr int headingHeight = 60;
constexpr int dotsPerInch = 96;
/// QPainter draws on no larger image.
constexpr int mostPixelsASide = 32'767;

/// A picture under its heading.
struct Sheet {
    DiagramHeading heading;
    QFont font;
    QSize body;
    std::function<void(QPainter&)> paintBody;

    QRect rect() const { return {0, 0, body.width(), headingHeight + body.height()}; }

    void paint(QPaintDevice& device) const
    {
        QPainter painter(&device);
        const Colours& colours = Theme::colours();
        painter.fillRect(rect(), colours.surface);
        const double room = body.width() - 36;
        drawing::drawText(painter, {18, 10, room, 24}, heading.title,
                          drawing::weighted(drawing::inPixels(font, 4), QFont::DemiBold), colours.text);
        drawing::drawText(painter, {18, 34, room, 20}, heading.totals, drawing::inPixels(font), colours.mutedText);
        painter.translate(0, headingHeight);
        paintBody(painter);
    }
};

Sheet sheetOf(const Diagram& diagram, const Plan& plan, const DiagramHeading& heading, const QFont& font)
{
    if (std::optional<UShape> shape = findUShape(plan)) {
        const UPainter picture(std::move(*shape), font);
        return {heading, font, picture.size(), [picture](QPainter& painter) { picture.paint(painter); }};
    }
    const int width = 780 + 9 * std::min(diagram.linkLanes, 24);
    const int rows = static_cast<int>(diagram.rows.size());
    const QSize size(width, DiagramPainter::headerHeight + rows * DiagramPainter::rowHeight + spacing::wide);
    return {heading, font, size, [rows, picture = DiagramPainter(diagram, width, font)](QPainter& painter) {
                picture.paintHeader(painter);
                painter.translate(0, DiagramPainter::headerHeight);
                picture.paint(painter, 0, rows - 1);
            }};
}

void writeSvg(const Sheet& sheet, QBuffer& buffer)
{
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(sheet.rect().size());
    generator.setViewBox(sheet.rect());
    generator.setResolution(dotsPerInch);
    // Qt writes these two into the XML as they stand.
    generator.setTitle(sheet.heading.title.toHtmlEscaped());
    generator.setDescription(sheet.heading.totals.toHtmlEscaped());
    sheet.paint(generator);
    // Qt names one font, and a viewer that lacks it would fall back on one with serifs.
    const QRegularExpression family(R"((font-family="[^"]*))");
    buffer.buffer() = QString::fromUtf8(buffer.data()).replace(family, "\\1, sans-serif").toUtf8();
}

void writePdf(const Sheet& sheet, QBuffer& buffer)
{
    QPdfWriter writer(&buffer);
    writer.setCreator("Strata");
    writer.setTitle(sheet.heading.title);
    writer.setResolution(dotsPerInch);
    writer.setPageSize(
        QPageSize(QSizeF(sheet.rect().size()) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    sheet.paint(writer);
}

void writePng(const Sheet& sheet, QBuffer& buffer)
{
    const QSize size = sheet.rect().size();
    const int scale = std::min(2, mostPixelsASide / std::max(size.width(), size.height()));
    if (scale == 0)
        throw std::system_error(
            std::make_error_code(std::errc::file_too_large),
            DiagramPainter::tr("For a diagram this long, fold some blocks, or choose SVG or PDF").toStdString());
    QImage image(size * scale, QImage::Format_RGB32);
    image.setDevicePixelRatio(scale);
    sheet.paint(image);
    image.save(&buffer, "PNG");
}

} // namespace

void writeDiagram(const QString& filePath, const Diagram& diagram, const Plan& plan, const DiagramHeading& heading,
                  const QFont& font)
{
    const Sheet sheet = sheetOf(diagram, plan, heading, font);
    const QString ending = QFileInfo(filePath).suffix().toLower();
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (ending == "pdf")
        writePdf(sheet, buffer);
    else if (ending == "png")
        writePng(sheet, buffer);
    else
        writeSvg(sheet, buffer);
    writeFileAtomically(filePath.toStdString(), buffer.data().toStdString());
}

} // namespace strata

#include "charts/FigureExport.h"

#include "common/Icons.h"
#include "core/Error.h"
#include "core/Files.h"
#include "exchange/Csv.h"

#include <QBuffer>
#include <QClipboard>
#include <QFileDialog>
#include <QFutureWatcher>
#include <QGuiApplication>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QSettings>
#include <QSvgGenerator>
#include <QToolButton>
#include <QtConcurrentRun>

#include <charconv>

namespace strata {
namespace {

constexpr int pngScale = 3;
constexpr auto folderKey = "figures/folder";

/// Text is sized in points and all else in pixels, so a file must have the screen's ratio between the two.
int screenDpi()
{
    return QPixmap(1, 1).logicalDpiX();
}

void paintForPrint(const Figure& figure, QPaintDevice& device, QSize size)
{
    const Theme::LightScope light;
    const auto* widget = dynamic_cast<const QWidget*>(&figure);
    if (widget == nullptr || widget->accessibleName().isEmpty())
        return figure.paintFigure(device, size);
    constexpr int titleHeight = 28;
    QPicture below;
    figure.paintFigure(below, size - QSize(0, titleHeight));
    QPainter painter(&device);
    painter.fillRect(0, 0, size.width(), titleHeight, Theme::colours().surface);
    QFont font = widget->font();
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(Theme::colours().text);
    painter.drawText(QRect(spacing::normal, 0, size.width(), titleHeight), Qt::AlignVCenter, widget->accessibleName());
    painter.drawPicture(0, titleHeight, below);
}

QImage imageOf(const Figure& figure, QSize size)
{
    QImage image(size * pngScale, QImage::Format_RGB32);
    image.setDevicePixelRatio(pngScale);
    image.fill(Qt::white);
    paintForPrint(figure, image, size);
    return image;
}

std::string pngOf(const QImage& image)
{
    QBuffer bytes;
    image.save(&bytes, "png");
    return bytes.data().toStdString();
}

std::string svgOf(const Figure& figure, QSize size)
{
    QBuffer bytes;
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setResolution(screenDpi());
    svg.setSize(size);
    svg.setViewBox(QRect({0, 0}, size));
    paintForPrint(figure, svg, size);
    return bytes.data().toStdString();
}

std::string pdfOf(const Figure& figure, QSize size)
{
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&bytes);
    pdf.setCreator("Strata");
    pdf.setResolution(screenDpi());
    pdf.setPageSize(QPageSize(QSizeF(size) / screenDpi(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintForPrint(figure, pdf, size);
    return bytes.data().toStdString();
}

/// Reads the figure now, and leaves the slow part to a function that any thread may call.
std::function<std::string()> encoderOf(const Figure& figure, QSize size, const QString& file)
{
    const QString ending = QFileInfo(file).suffix().toLower();
    if (ending == "png")
        return [image = imageOf(figure, size)] { return pngOf(image); };
    if (ending == "csv")
        return [data = figure.figureData()] { return csvText(data); };
    if (ending == "svg" || ending == "pdf")
        return [bytes = ending == "svg" ? svgOf(figure, size) : pdfOf(figure, size)] { return bytes; };
    throw InputError("{}: a figure's name must end in .png, .svg, .pdf or .csv.", file.toStdString());
}

class ExportMenu : public QMenu {
    Q_DECLARE_TR_FUNCTIONS(ExportMenu)

public:
    ExportMenu(QWidget* widget, const Figure* figure) : QMenu(widget), m_figure(figure)
    {
        addAction(tr("Export as &PNG…"), this, [this] { ask("png"); });
        addAction(tr("Export as &SVG…"), this, [this] { ask("svg"); });
        addAction(tr("Export as P&DF…"), this, [this] { ask("pdf"); });
        addAction(tr("Export the &Numbers as CSV…"), this, [this] { ask("csv"); });
        addAction(tr("&Copy as a Picture"), this,
                  [this] { QGuiApplication::clipboard()->setImage(imageOf(*m_figure, figureSize())); });
    }

private:
    /// A chart that is squeezed on the screen still makes a figure that can be read.
    QSize figureSize() const { return parentWidget()->size().expandedTo({640, 400}); }

    void ask(const QString& ending)
    {
        const QString name = parentWidget()->accessibleName().replace('/', '-');
        const QDir folder(QSettings().value(folderKey, QDir::homePath()).toString());
        auto* dialog = new QFileDialog(parentWidget(), tr("Export the Chart"), folder.path(),
                                       QString("%1 (*.%2)").arg(ending.toUpper(), ending));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(ending);
        dialog->selectFile((name.isEmpty() ? tr("Figure") : name) + '.' + ending);
        connect(dialog, &QFileDialog::fileSelected, this, &ExportMenu::save);
        dialog->open();
    }

    void save(const QString& file)
    {
        QSettings().setValue(folderKey, QFileInfo(file).absolutePath());
        try {
            auto* watcher = new QFutureWatcher<QString>(this);
            connect(watcher, &QFutureWatcherBase::finished, this, [this, watcher] {
                report(watcher->result());
                watcher->deleteLater();
            });
            watcher->setFuture(QtConcurrent::run([file, encode = encoderOf(*m_figure, figureSize(), file)] {
                try {
                    writeFileAtomically(file.toStdString(), encode());
                    return QString();
                } catch (const std::exception& error) {
                    return QString(error.what());
                }
            }));
        } catch (const InputError& error) {
            report(error.what());
        }
    }

    void report(const QString& problem)
    {
        if (problem.isEmpty())
            return;
        auto* box = new QMessageBox(QMessageBox::Warning, tr("Export the Chart"), problem, {}, parentWidget());
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    }

    const Figure* m_figure;
};

void appendNumber(std::string& text, double number)
{
    // Enough digits for every count, and too few for the noise of binary fractions.
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 15).ptr);
}

std::string fieldsOf(const QStringList& texts)
{
    std::string fields;
    for (const QString& text : texts)
        fields += csvField(text.toStdString()) + ',';
    return fields;
}

} // namespace

std::string csvText(const FigureData& data)
{
    std::string text = fieldsOf(data.header);
    if (!text.empty())
        text.back() = '\n';
    for (const FigureData::Rows& rows : data.rows) {
        const std::string labels = fieldsOf(rows.labels);
        const auto width = static_cast<std::size_t>(std::max<qsizetype>(data.header.size() - rows.labels.size(), 1));
        for (std::size_t at = 0; at < rows.numbers.size(); ++at) {
            if (at % width == 0)
                text += labels;
            appendNumber(text, rows.numbers[at]);
            text += (at + 1) % width == 0 ? '\n' : ',';
        }
    }
    return text;
}

void exportFigure(const Figure& figure, QSize size, const QString& file)
{
    writeFileAtomically(file.toStdString(), encoderOf(figure, size, file)());
}

QToolButton* exportButton(QWidget* widget, const Figure* figure)
{
    auto* menu = new ExportMenu(widget, figure);
    widget->addActions(menu->actions());
    widget->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* button = new QToolButton;
    button->setIcon(icon("export"));
    button->setAccessibleName(ExportMenu::tr("Export the chart"));
    button->setToolTip(button->accessibleName());
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(menu);
    return button;
}

} // namespace strata

#include "models/PartChart.h"

#include "charts/Plot.h"
#include "common/Controls.h"
#include "common/Numbers.h"
#include "common/Theme.h"
#include "core/Text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace strata {
namespace {

constexpr int margin = spacing::normal;
constexpr int swatch = 9;

bool isInBytes(Measure measure)
{
    return measure == Measure::ActivationMemory || measure == Measure::FileSize;
}

} // namespace

PartChart::PartChart(QWidget* parent) : QWidget(parent)
{
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
}

QString PartChart::nameOf(Measure measure)
{
    switch (measure) {
    case Measure::Parameters: return tr("Parameters");
    case Measure::Macs: return tr("MACs per sample");
    case Measure::ActivationMemory: return tr("Activation memory per sample");
    case Measure::FileSize: break;
    }
    return tr("File size");
}

QString PartChart::nameOf(LayerFamily family)
{
    switch (family) {
    case LayerFamily::Convolution: return tr("Convolution");
    case LayerFamily::Dense: return tr("Dense");
    case LayerFamily::Recurrent: return tr("Recurrent");
    case LayerFamily::Attention: return tr("Attention");
    case LayerFamily::Normalisation: return tr("Normalisation");
    case LayerFamily::Activation: return tr("Activation");
    case LayerFamily::Pooling: return tr("Pooling");
    case LayerFamily::Dropout: return tr("Dropout");
    case LayerFamily::Reshape: return tr("Reshape");
    case LayerFamily::Merge: return tr("Merge");
    case LayerFamily::Container: break;
    }
    return tr("Other");
}

QString PartChart::titleOf(const Part& part)
{
    return part.name.empty() ? nameOf(part.family) : QString::fromStdString(part.name);
}

void PartChart::reset(Measure measure, const Part& shown)
{
    m_measure = measure;
    m_families.clear();
    for (const Part& family : familiesOf(shown))
        m_families.push_back(family.family);
    m_current = -1;
    updateGeometry();
    update();
}

QString PartChart::amountText(std::int64_t amount, bool exact) const
{
    if (isInBytes(m_measure))
        return QString::fromStdString(formatBytes(amount));
    return QString::fromStdString(exact ? formatCount(amount) : formatCompact(amount));
}

QString PartChart::amountHeading() const
{
    return isInBytes(m_measure) ? tr("%1 (bytes)").arg(nameOf(m_measure)) : nameOf(m_measure);
}

std::vector<QRectF> PartChart::legendBoxes(int width) const
{
    const QFontMetricsF metrics(chartFont());
    std::vector<QRectF> boxes;
    QPointF next(margin, 0);
    for (const LayerFamily family : m_families) {
        const double length = swatch + spacing::tight + metrics.horizontalAdvance(nameOf(family)) + spacing::wide;
        if (next.x() > margin && next.x() + length > width)
            next = QPointF(margin, next.y() + lineHeight);
        boxes.emplace_back(next, QSizeF(length, lineHeight));
        next.rx() += length;
    }
    return boxes;
}

int PartChart::legendHeight(int width) const
{
    return m_families.empty() ? 0 : static_cast<int>(legendBoxes(width).back().bottom());
}

QRectF PartChart::plotArea(QSize size) const
{
    return QRectF(QPointF(), size)
        .adjusted(margin, spacing::tight, -margin, -legendHeight(size.width()) - spacing::tight);
}

void PartChart::paint(QPainter& painter, QSize size) const
{
    painter.fillRect(QRect(QPoint(), size), Theme::colours().surface);
    painter.setFont(chartFont());
    painter.setPen(Theme::colours().mutedText);
    if (m_families.empty()) {
        painter.drawText(QRect(QPoint(), size), Qt::AlignCenter, tr("Nothing to show for this measure."));
        return;
    }
    const QRectF area = plotArea(size);
    const std::vector<QRectF> boxes = legendBoxes(size.width());
    for (std::size_t entry = 0; entry < boxes.size(); ++entry) {
        const QRectF box = boxes[entry].translated(0, area.bottom());
        painter.fillRect(QRectF(box.left(), box.center().y() - swatch / 2.0, swatch, swatch),
                         Theme::familyColour(m_families[entry]));
        painter.drawText(box.adjusted(swatch + spacing::tight, 0, 0, 0), Qt::AlignVCenter, nameOf(m_families[entry]));
    }
    paintPlot(painter, area);
}

void PartChart::paintFigure(QPaintDevice& device, QSize size) const
{
    QPainter painter(&device);
    paint(painter, size);
}

void PartChart::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    paint(painter, size());
    if (const std::vector<Cell> all = cells(); m_current >= 0 && m_current < std::ssize(all)) {
        painter.setPen(QPen(Theme::colours().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(all[m_current].box);
    } else if (hasFocus()) {
        painter.setPen(Theme::colours().accent);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

QString PartChart::describe(const Cell& cell) const
{
    const Part& part = *cell.part;
    QString title = part.path.empty() ? titleOf(part) : QString::fromStdString(part.path);
    if (part.uses > 1)
        title = tr("%1, in %2 copies").arg(title, QString::fromStdString(formatCount(part.uses)));
    const double share = static_cast<double>(part.amount) / static_cast<double>(cell.model->whole.amount);
    QStringList lines = {
        title, tr("%1: %2, which is %3 of %4")
                   .arg(nameOf(m_measure), amountText(part.amount, true), formatPercent(share, 1), cell.model->name)};
    for (const FrameworkTensor& tensor : part.tensors)
        lines << QString::fromStdString(tensor.role + " " + formatShape(tensor.shape));
    if (!part.arithmetic.empty())
        lines << QString::fromStdString(part.arithmetic);
    return lines.join('\n');
}

int PartChart::cellAt(QPointF point) const
{
    const std::vector<Cell> all = cells();
    const auto found = std::ranges::find_if(all, [&](const Cell& cell) { return cell.box.contains(point); });
    return found == all.end() ? -1 : static_cast<int>(found - all.begin());
}

void PartChart::setCurrent(int cell)
{
    if (std::exchange(m_current, cell) == cell)
        return;
    const std::vector<Cell> all = cells();
    setAccessibleDescription(cell < 0 ? QString() : describe(all[cell]));
    setCursor(cell >= 0 && !all[cell].part->address.empty() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void PartChart::activate(const Cell& cell)
{
    if (!cell.part->address.empty())
        emit layerChosen(QString::fromStdString(cell.part->path));
}

bool PartChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const int found = cellAt(help->pos()); found >= 0) {
        const Cell cell = cells()[found];
        QToolTip::showText(help->globalPos(), plainToolTip(describe(cell)), this, cell.box.toAlignedRect());
    }
    return true;
}

void PartChart::mouseMoveEvent(QMouseEvent* event)
{
    setCurrent(cellAt(event->position()));
}

void PartChart::mouseReleaseEvent(QMouseEvent* event)
{
    if (const int found = cellAt(event->position()); found >= 0 && event->button() == Qt::LeftButton)
        activate(cells()[found]);
}

void PartChart::leaveEvent(QEvent*)
{
    setCurrent(-1);
}

void PartChart::keyPressEvent(QKeyEvent* event)
{
    const std::vector<Cell> all = cells();
    const auto count = static_cast<int>(all.size());
    const int key = event->key();
    const bool forwards = key == Qt::Key_Right || key == Qt::Key_Down;
    if (count > 0 && (forwards || key == Qt::Key_Left || key == Qt::Key_Up)) {
        setCurrent(std::clamp(m_current + (forwards ? 1 : -1), 0, count - 1));
        const Cell& cell = all[m_current];
        QToolTip::showText(mapToGlobal(cell.box.bottomLeft().toPoint()), plainToolTip(describe(cell)), this);
    } else if (m_current >= 0 && m_current < count && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        activate(all[m_current]);
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace strata

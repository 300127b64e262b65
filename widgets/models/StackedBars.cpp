#include "models/StackedBars.h"

#include "common/Theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr int barHeight = 20;
constexpr int barPitch = 42;
/// The ticks' labels and the axis's title.
constexpr int axisHeight = 38;
constexpr int mostTicks = 5;
constexpr int tickLabelWidth = 80;

} // namespace

StackedBars::StackedBars(Division division, QWidget* parent) : PartChart(parent), m_division(division)
{
    setAccessibleName(division == Division::ByLayer ? tr("By layer") : tr("By kind"));
}

void StackedBars::setModels(std::vector<ChartedModel> models, Measure measure, bool logarithmic)
{
    Part all;
    for (ChartedModel& model : models) {
        model.whole.parts = m_division == Division::ByLayer ? layersOf(model.whole) : familiesOf(model.whole);
        all.parts.insert(all.parts.end(), model.whole.parts.begin(), model.whole.parts.end());
    }
    m_models = std::move(models);
    m_logarithmic = logarithmic;
    reset(measure, all);
    chooseTicks();
}

void StackedBars::chooseTicks()
{
    std::int64_t largest = 1;
    std::int64_t smallest = std::numeric_limits<std::int64_t>::max();
    for (const ChartedModel& model : m_models) {
        largest = std::max(largest, model.whole.amount);
        smallest = model.whole.amount > 0 ? std::min(smallest, model.whole.amount) : smallest;
    }
    // Bytes are labelled in KiB and MiB, which are round in powers of two.
    const bool binary = measure() == Measure::ActivationMemory || measure() == Measure::FileSize;
    std::int64_t step = 1;
    if (m_logarithmic) {
        const int base = binary ? 4 : 10;
        while (step <= std::min(smallest, largest) / 2 / base)
            step *= base;
        m_ticks = {step};
        while (m_ticks.size() < 2 || m_ticks.back() < largest)
            m_ticks.push_back(m_ticks.back() * base);
        return;
    }
    for (int round = 0; step * mostTicks < largest; ++round)
        step = !binary && round % 3 == 1 ? step / 2 * 5 : step * 2;
    m_ticks = {0};
    while (m_ticks.back() < largest)
        m_ticks.push_back(m_ticks.back() + step);
}

double StackedBars::xOf(std::int64_t amount, const QRectF& area) const
{
    const auto scaled = [this](std::int64_t value) {
        const auto number = static_cast<double>(std::max(value, m_ticks.front()));
        return m_logarithmic ? std::log(number) : number;
    };
    const double low = scaled(m_ticks.front());
    return area.left() + area.width() * (scaled(amount) - low) / (scaled(m_ticks.back()) - low);
}

QRectF StackedBars::barOf(std::size_t model, const QRectF& area) const
{
    const double row = (area.height() - axisHeight) / static_cast<double>(m_models.size());
    const double height = std::clamp(row - (barPitch - barHeight), 1.0, 2.0 * barHeight);
    return {area.left(), std::round(area.top() + row * static_cast<double>(model)) + lineHeight,
            xOf(m_models[model].whole.amount, area) - area.left(), height};
}

std::vector<PartChart::Cell> StackedBars::cellsIn(const QRectF& area) const
{
    std::vector<Cell> found;
    for (std::size_t index = 0; index < m_models.size(); ++index) {
        const ChartedModel& model = m_models[index];
        const QRectF bar = barOf(index, area);
        double left = bar.left();
        for (const Part& part : model.whole.parts) {
            const double width =
                bar.width() * static_cast<double>(part.amount) / static_cast<double>(model.whole.amount);
            found.push_back({QRectF(left, bar.top(), width, bar.height()), &part, &model});
            left += width;
        }
    }
    return found;
}

void StackedBars::paintAxis(QPainter& painter, const QRectF& area) const
{
    const double baseline = area.bottom() - axisHeight;
    const std::size_t every = ceilDivide<std::size_t>(m_ticks.size(), mostTicks + 1);
    painter.fillRect(QRectF(area.left(), baseline, area.width(), 1), Theme::colours().border);
    painter.setPen(Theme::colours().mutedText);
    for (std::size_t tick = 0; tick < m_ticks.size(); tick += every) {
        const double x = xOf(m_ticks[tick], area);
        painter.fillRect(QRectF(std::min(x, area.right() - 1), baseline, 1, spacing::tight), Theme::colours().border);
        const QString label = amountText(m_ticks[tick]);
        const double width = std::min(painter.fontMetrics().horizontalAdvance(label) + 2, tickLabelWidth);
        const double left = std::max(area.left(), std::min(x - width / 2, area.right() - width));
        painter.drawText(QRectF(left, baseline + 2, width, lineHeight), Qt::AlignCenter, label);
    }
    const QString title =
        m_logarithmic ? tr("%1 (log axis; bars divided by share)").arg(nameOf(measure())) : nameOf(measure());
    painter.drawText(QRectF(area.left(), area.bottom() - lineHeight, area.width(), lineHeight), Qt::AlignCenter, title);
}

void StackedBars::paintPlot(QPainter& painter, const QRectF& area) const
{
    const Colours& colours = Theme::colours();
    const QFontMetrics metrics = painter.fontMetrics();
    paintAxis(painter, area);
    for (std::size_t index = 0; index < m_models.size(); ++index) {
        const ChartedModel& model = m_models[index];
        const QString total = model.whole.amount > 0 ? amountText(model.whole.amount, true) : QString();
        const int room = static_cast<int>(area.width()) - metrics.horizontalAdvance(total) - spacing::section;
        const QString name = metrics.elidedText(model.name, Qt::ElideMiddle, room);
        const QRectF line(area.left(), barOf(index, area).top() - lineHeight, area.width(), lineHeight);
        painter.setPen(colours.text);
        painter.drawText(line, Qt::AlignVCenter, name);
        painter.setPen(colours.mutedText);
        painter.drawText(line.adjusted(metrics.horizontalAdvance(name) + spacing::normal, 0, 0, 0), Qt::AlignVCenter,
                         total);
    }

    painter.setPen(colours.onAccent);
    for (const Cell& cell : cellsIn(area)) {
        // A gap would swallow a thin cell.
        const double gap = cell.box.width() >= 3 ? 1 : 0;
        painter.setRenderHint(QPainter::Antialiasing, gap == 0);
        painter.fillRect(cell.box.adjusted(0, 0, -gap, 0), Theme::familyColour(cell.part->family));
        const QString title = cell.part->path.empty() ? titleOf(*cell.part) : QString::fromStdString(cell.part->path);
        if (metrics.horizontalAdvance(title) + spacing::normal < cell.box.width())
            painter.drawText(cell.box, Qt::AlignCenter, title);
    }
}

FigureData StackedBars::figureData() const
{
    const bool byLayer = m_division == Division::ByLayer;
    FigureData figure{.header = {tr("Model"), tr("Kind"), amountHeading()}};
    if (byLayer)
        figure.header.insert(1, tr("Layer"));
    for (const ChartedModel& model : m_models) {
        for (const Part& part : model.whole.parts) {
            figure.rows.push_back({{model.name, nameOf(part.family)}, {static_cast<double>(part.amount)}});
            if (byLayer)
                figure.rows.back().labels.insert(1, QString::fromStdString(part.path));
        }
    }
    return figure;
}

QSize StackedBars::minimumSizeHint() const
{
    constexpr int narrowest = 320;
    return {narrowest,
            static_cast<int>(m_models.size()) * barPitch + axisHeight + legendHeight(narrowest) + spacing::normal};
}

} // namespace strata

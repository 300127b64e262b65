#include "charts/Plot.h"

#include "common/Theme.h"

#include <qcustomplot.h>

#include <cmath>
#include <ranges>
#include <span>

namespace strata {
namespace {

constexpr double lineWidth = 1.6;
/// Qt draws a hairline many times as fast as a wider one, so with more long lines than this, all become hairlines.
constexpr std::size_t mostWideLines = 6;

std::size_t denseSeries(const Chart& chart)
{
    std::size_t count = 0;
    for (const ChartLine& line : chart.lines) {
        if (line.visible && line.raw.points().size() > 300)
            count += std::max<std::size_t>(line.members.size(), 1);
    }
    return count;
}

/// A sparse line has room for dots, and a dense one is not worth antialiasing where it is faint.
enum class Density { Sparse, Loose, Dense };

Density densityOf(const Series& series, Interval across, int width)
{
    const auto count = static_cast<std::int64_t>(series.countWithin(across));
    return 10 * count < width ? Density::Sparse : 4 * count < width ? Density::Loose : Density::Dense;
}

/// All that a new point can change in the drawing of the points before it.
struct Framing {
    Interval across;
    Interval upward;
    bool crowded = false;
    std::vector<Density> densities;

    bool operator==(const Framing&) const = default;
};

Framing framingOf(const Chart& chart, int width, bool forScreen)
{
    Framing framing{chart.xRange(), chart.yRange(), forScreen && denseSeries(chart) > mostWideLines};
    for (const ChartLine& line : chart.lines)
        framing.densities.push_back(densityOf(line.raw, framing.across, width));
    return framing;
}

/// The points in `part`, and the one on either side to which the line runs on.
std::span<const ChartPoint> slice(std::span<const ChartPoint> points, Interval part)
{
    const auto first = std::ranges::lower_bound(points, part.low, {}, &ChartPoint::x);
    const auto last = std::ranges::upper_bound(points, part.high, {}, &ChartPoint::x);
    return {first == points.begin() ? first : first - 1, last == points.end() ? last : last + 1};
}

bool isOnGround(const ChartLine& line)
{
    return line.style.kind == LineStyle::Kind::Dashed;
}

/// Ticks at round values, written like every other number in the window.
class Ticker : public QCPAxisTicker {
public:
    Ticker(ChartAxis axis, bool logarithmic, int count) : m_axis(std::move(axis)), m_logarithmic(logarithmic)
    {
        setTickCount(std::max(count, 2));
    }

protected:
    double getTickStep(const QCPRange& range) override
    {
        double magnitude = 1;
        const double mantissa = getMantissa(range.size() / tickCount(), &magnitude);
        const double step = pickClosest(mantissa, {1, 2, 5, 10}) * magnitude;
        return m_axis.format == ChartAxis::Format::Whole ? std::max(step, 1.0) : step;
    }

    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        const double decades = m_logarithmic ? std::log10(range.upper / range.lower) : 0;
        if (decades < 1)
            return QCPAxisTicker::createTickVector(step, range);

        const int stride = static_cast<int>(std::ceil(decades / (tickCount() + 1)));
        const int first = static_cast<int>(std::floor(std::log10(range.lower) / stride)) * stride;
        QVector<double> ticks;
        for (int power = first; power <= std::log10(range.upper); power += stride) {
            const double decade = std::pow(10.0, power);
            ticks << decade;
            if (3 * decades <= tickCount() + 3)
                ticks << 2 * decade << 5 * decade;
            else if (2 * decades <= tickCount() + 3)
                ticks << 3 * decade;
        }
        return ticks;
    }

    QString getTickLabel(double tick, const QLocale&, QChar, int) override { return m_axis.text(tick, 9); }

private:
    ChartAxis m_axis;
    bool m_logarithmic;
};

void styleAxis(QCPAxis& axis, const QString& title)
{
    const Colours& colours = Theme::colours();
    axis.setLabel(title);
    axis.setLabelFont(chartFont());
    axis.setLabelColor(colours.mutedText);
    axis.setLabelPadding(spacing::tight);
    axis.setTickLabelFont(chartFont());
    axis.setTickLabelColor(colours.mutedText);
    axis.setNumberFormat("g");
    axis.setTickLength(0);
    axis.setSubTicks(false);
    axis.setTickPen(Qt::NoPen);
    axis.setBasePen(axis.orientation() == Qt::Horizontal ? QPen(colours.border) : QPen(Qt::NoPen));
    axis.grid()->setPen(QPen(blend(colours.border, colours.surface, 0.45)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

} // namespace

class Plot::Canvas : public QCustomPlot {
public:
    Canvas()
    {
        // Drawing a noisy line one segment at a time spares Qt the outline of a path that keeps crossing itself.
        setPlottingHints(QCP::phFastPolylines);
        setAutoAddPlottableToLegend(false);
        axisRect()->setMinimumMargins({spacing::normal, spacing::normal, spacing::wide, spacing::tight});
    }

    void drawFramed(const Chart& chart, const QRect& bounds, Layers layers, bool forScreen, QCPPainter& painter)
    {
        m_framing = framingOf(chart, bounds.width(), forScreen);
        m_part = {-Extremes::none, Extremes::none};
        setViewport(bounds);
        loadAxes(chart);
        loadLines(chart, [layers](const ChartLine& line) { return layers == Layers::All || isOnGround(line); });
        if (layers == Layers::All)
            loadMarkers(chart);
        showAxes(true);
        draw(&painter);
    }

    void drawLines(const Chart& chart, Interval pixels, QCPPainter& painter)
    {
        m_part = {xAxis->pixelToCoord(pixels.low - reach), xAxis->pixelToCoord(pixels.high + reach)};
        loadLines(chart, std::not_fn(isOnGround));
        loadMarkers(chart);
        showAxes(false);
        draw(&painter);
    }

    bool groundSuits(const Chart& chart) const { return framingOf(chart, viewport().width(), true) == m_framing; }

private:
    void updateLayout() override
    {
        // Without its axes, the plot keeps the place that it had between them.
        if (layer("axes")->visible())
            QCustomPlot::updateLayout();
    }

    void showAxes(bool shown)
    {
        layer("grid")->setVisible(shown);
        layer("axes")->setVisible(shown);
    }

    void loadLines(const Chart& chart, const std::function<bool(const ChartLine&)>& isWanted)
    {
        clearGraphs();
        clearItems();
        // All faint lines first, so that none covers another line's smoothed curve.
        for (const auto add : {&Canvas::addFaintLines, &Canvas::addBand, &Canvas::addLine}) {
            for (const ChartLine& line : chart.lines) {
                if (line.visible && isWanted(line))
                    (this->*add)(line);
            }
        }
    }

    void loadMarkers(const Chart& chart)
    {
        m_labels.clear();
        // Where labels compete for room, the latest win.
        for (const ChartMarker& marker : std::views::reverse(chart.markers))
            addMarker(marker);
        for (QCPItemText* label : std::exchange(m_labelItems, {})) // This lifts it above the lines of later markers.
            label->setLayer(label->layer());
    }

    void loadAxes(const Chart& chart)
    {
        styleAxis(*xAxis, chart.xAxis.title);
        styleAxis(*yAxis, chart.yAxis.title);
        const int room = chart.xRange().high < 1e6 ? 90 : 150; // Millions have long labels.
        xAxis->setTicker(QSharedPointer<Ticker>::create(chart.xAxis, chart.logarithmicX, viewport().width() / room));
        yAxis->setTicker(QSharedPointer<Ticker>::create(chart.yAxis, chart.logarithmic, viewport().height() / 55));
        xAxis->setScaleType(chart.logarithmicX ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
        yAxis->setScaleType(chart.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
        xAxis->setRange(m_framing.across.low, m_framing.across.high);
        yAxis->setRange(m_framing.upward.low, m_framing.upward.high);
    }

    /// With no columns, every point is drawn.
    QCPGraph* addSeries(const Series& series, int columns, const QPen& pen)
    {
        const bool logarithmic = yAxis->scaleType() == QCPAxis::stLogarithmic;
        QVector<QCPGraphData> points;
        // Thinning goes by columns of equal width, which on a logarithmic x axis would merge whole decades.
        const bool thins = columns > 0 && xAxis->scaleType() == QCPAxis::stLinear;
        const std::vector<ChartPoint> kept = thins ? series.reduced(m_framing.across, columns) : series.points();
        for (const auto [x, y] : slice(kept, m_part)) {
            // A NaN leaves a gap. What a logarithmic axis cannot place lies along its foot.
            points.append({x, !std::isfinite(y) ? qQNaN() : logarithmic && y <= 0 ? yAxis->range().lower : y});
        }
        QCPGraph* added = addGraph();
        added->setAdaptiveSampling(false);
        added->setPen(pen);
        added->data()->set(points, true);
        return added;
    }

    void addFaintLines(const ChartLine& line)
    {
        const QColor faint = blend(Theme::seriesColour(line.style.colour), Theme::colours().surface, 0.3);
        const auto add = [&](const Series& series) {
            const int columns = std::max(viewport().width() / (m_framing.crowded ? 3 : 1), 1);
            QCPGraph* added = addSeries(series, columns, QPen(faint, m_framing.crowded ? 0 : 1));
            added->setAntialiased(densityOf(series, m_framing.across, viewport().width()) != Density::Dense);
        };
        std::ranges::for_each(line.members, add);
        if (line.members.empty() && !line.smoothed.empty())
            add(line.raw);
    }

    void addBand(const ChartLine& line)
    {
        if (line.bandLow.empty())
            return;
        const int columns = std::max(viewport().width() / widestColumn, 1);
        QColor colour = Theme::seriesColour(line.style.colour);
        colour.setAlphaF(0.18F);
        QCPGraph* low = addSeries(line.bandLow, columns, Qt::NoPen);
        QCPGraph* high = addSeries(line.bandHigh, columns, Qt::NoPen);
        high->setBrush(colour);
        high->setChannelFillGraph(low);
        high->setAntialiasedFill(!m_framing.crowded);
    }

    void addLine(const ChartLine& line)
    {
        const QColor colour = Theme::seriesColour(line.style.colour);
        const bool dashed = line.style.kind == LineStyle::Kind::Dashed;
        const QPen pen(colour, m_framing.crowded ? 0 : lineWidth, dashed ? Qt::DashLine : Qt::SolidLine, Qt::SquareCap);
        const bool isCloud = line.style.kind == LineStyle::Kind::Cloud;
        QCPGraph* drawn = addSeries(line.shown(), isCloud ? 0 : std::max(viewport().width() / 2, 1), pen);
        if (isCloud) {
            QColor faint = colour;
            faint.setAlphaF(0.55F);
            drawn->setLineStyle(QCPGraph::lsNone);
            drawn->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Qt::transparent), faint, 5});
            return;
        }

        const bool roomForDots = densityOf(line.raw, m_framing.across, viewport().width()) == Density::Sparse;
        if (line.style.kind == LineStyle::Kind::Dotted && roomForDots)
            drawn->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Theme::colours().surface), colour, 7});
        if (line.style.kind == LineStyle::Kind::Points) {
            drawn->setLineStyle(QCPGraph::lsNone);
            drawn->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Theme::colours().surface), colour, 10});
        }
        dotLonePoints(*drawn);
        crossGaps(*drawn);
        if (line.best) {
            QCPGraph* ring = addGraph();
            ring->setScatterStyle({QCPScatterStyle::ssCircle, QPen(colour, 1.4), Qt::NoBrush, 13});
            ring->addData(line.best->x, line.best->y);
        }
    }

    /// A value without a finite neighbour has no segment to show it.
    void dotLonePoints(const QCPGraph& line)
    {
        QCPGraph* dots = addGraph();
        dots->setLineStyle(QCPGraph::lsNone);
        dots->setScatterStyle({QCPScatterStyle::ssDisc, line.pen().color(), 5});
        const auto finite = [&](int at) {
            return at >= 0 && at < line.dataCount() && !std::isnan(line.dataMainValue(at));
        };
        for (int at = 0; at < line.dataCount(); ++at) {
            if (finite(at) && !finite(at - 1) && !finite(at + 1))
                dots->addData(line.dataMainKey(at), line.dataMainValue(at));
        }
    }

    /// Puts a cross along the top wherever a value is not finite.
    void crossGaps(const QCPGraph& line)
    {
        QCPGraph* crosses = addGraph();
        crosses->setLineStyle(QCPGraph::lsNone);
        crosses->setScatterStyle({QCPScatterStyle::ssCross, QPen(Theme::colours().error, 2), Qt::NoBrush, 7});
        const auto [low, high] = yAxis->range();
        const bool logarithmic = yAxis->scaleType() == QCPAxis::stLogarithmic;
        const double top = logarithmic ? high * std::pow(low / high, 0.04) : high - (high - low) * 0.04;
        for (const QCPGraphData& point : *line.data()) {
            if (std::isnan(point.value))
                crosses->addData(point.key, top);
        }
    }

    void addMarker(const ChartMarker& marker)
    {
        if (!xAxis->range().contains(marker.x))
            return;
        const QColor colour = marker.colour ? Theme::seriesColour(*marker.colour) : Theme::colours().error;
        auto* spot = new QCPItemTracer(this);
        spot->setPen(QPen(colour, marker.y ? 2 : 1, marker.y ? Qt::SolidLine : Qt::DashLine));
        if (marker.y) {
            spot->setStyle(QCPItemTracer::tsCircle);
            spot->setSize(9);
            spot->setClipToAxisRect(!yAxis->range().contains(*marker.y));
            spot->setBrush(Theme::colours().surface);
            spot->position->setCoords(marker.x, *marker.y);
        } else {
            // A crosshair whose centre lies above the chart leaves only its upright.
            spot->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
            spot->position->setCoords(marker.x, -1);
        }
        if (!marker.label.isEmpty())
            addLabel(marker, colour);
    }

    /// The label goes along the top, on the side of the marker that has more room, and below any that is in its way.
    void addLabel(const ChartMarker& marker, const QColor& colour)
    {
        const QMargins padding(spacing::tight, 1, spacing::tight, 1);
        const bool leftwards = marker.x > xAxis->range().center();
        // The axes are not laid out yet, so this takes the plot to be a little narrower than it will be.
        const int pixel = qRound((marker.x - xAxis->range().lower) / xAxis->range().size() * (viewport().width() - 90));
        const QSize size = QFontMetrics(chartFont()).size(0, marker.label).grownBy(padding);
        QRect box(QPoint(leftwards ? pixel - size.width() : pixel, 0), size);
        while (std::ranges::any_of(m_labels, [&](const QRect& other) { return other.intersects(box); }))
            box.translate(0, size.height());
        if (box.top() > viewport().height() / 4)
            return;
        m_labels.push_back(box);

        auto* label = new QCPItemText(this);
        label->setText(marker.label);
        label->setFont(chartFont());
        label->setColor(colour);
        label->setPadding(padding);
        label->setBrush(Theme::colours().surface);
        m_labelItems.push_back(label);
        label->position->setTypeY(QCPItemPosition::ptAbsolute);
        auto* top = new QCPItemTracer(this);
        top->setStyle(QCPItemTracer::tsNone);
        top->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
        top->position->setCoords(marker.x, 0);
        label->position->setParentAnchorY(top->position);
        label->position->setCoords(marker.x, box.top());
        label->setPositionAlignment(Qt::AlignTop | (leftwards ? Qt::AlignRight : Qt::AlignLeft));
    }

    std::vector<QRect> m_labels;
    std::vector<QCPItemText*> m_labelItems;
    Framing m_framing;
    /// The values of x that are being drawn.
    Interval m_part;
};

QFont chartFont()
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() - 1);
    return font;
}

Plot::Plot() : m_canvas(std::make_unique<Canvas>()) {}

Plot::~Plot() = default;

void Plot::draw(const Chart& chart, QPaintDevice& device, const QRect& bounds,
                const std::function<void(QPainter&)>& paintGround, Layers layers)
{
    const bool forScreen = device.devType() == QInternal::Pixmap;
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmNonCosmetic, !forScreen);
    painter.setMode(QCPPainter::pmVectorized, !forScreen && device.devType() != QInternal::Image);
    painter.save();
    paintGround(painter);
    painter.restore();
    m_canvas->drawFramed(chart, bounds, layers, forScreen, painter);
}

bool Plot::groundSuits(const Chart& chart) const
{
    return m_canvas->groundSuits(chart);
}

void Plot::drawLines(const Chart& chart, QPixmap& strip, double left)
{
    QCPPainter painter(&strip);
    painter.translate(-left, 0);
    m_canvas->drawLines(chart, {left, left + strip.deviceIndependentSize().width()}, painter);
}

QRect Plot::area() const
{
    return m_canvas->axisRect()->rect();
}

QPointF Plot::pixelOf(ChartPoint point) const
{
    return {m_canvas->xAxis->coordToPixel(point.x), m_canvas->yAxis->coordToPixel(point.y)};
}

ChartPoint Plot::valueAt(QPointF pixel) const
{
    return {m_canvas->xAxis->pixelToCoord(pixel.x()), m_canvas->yAxis->pixelToCoord(pixel.y())};
}

} // namespace strata

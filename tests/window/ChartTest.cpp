#include "charts/Annotations.h"
#include "charts/LineChart.h"
#include "common/Numbers.h"
#include "common/Theme.h"
#include "support/Support.h"

#include <QApplication>
#include <QPaintEvent>
#include <QPainter>

#include <cmath>
#include <random>

using namespace strata;

namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double infinite = std::numeric_limits<double>::infinity();

/// The rows of a picture in which some pixel is close to a colour.
Interval rowsWith(const QImage& picture, const QColor& colour)
{
    Extremes rows;
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) {
            const QColor at = picture.pixelColor(x, y);
            if (std::abs(at.red() - colour.red()) + std::abs(at.green() - colour.green()) +
                    std::abs(at.blue() - colour.blue()) <
                50)
                rows.add(y);
        }
    }
    return {rows.low, rows.high};
}

void turnWheel(QWidget& widget, QPoint at, int notches, Qt::KeyboardModifiers keys = {})
{
    QWheelEvent event(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
}

void fillWithRamp(LineChart& chart)
{
    chart.resize(600, 300);
    chart.setAxes({"Step", ChartAxis::Format::Whole}, {"Loss"});
    const int line = chart.addLine({.label = "Training", .kind = LineStyle::Kind::Noisy});
    for (int step = 1; step <= 1000; ++step)
        chart.append(line, {static_cast<double>(step), static_cast<double>(step)});
}

/// Keeps the widths of the parts that it was asked to paint.
class WatchedChart : public LineChart {
public:
    WatchedChart()
    {
        resize(600, 300);
        setFocusPolicy(Qt::NoFocus);
        setGrowing(true);
        setSmoothing(0.9);
        setAxes({"Step", ChartAxis::Format::Whole}, {"Loss"});
        addLine({.label = "Training", .kind = LineStyle::Kind::Noisy});
        addLine({.label = "Validation", .colour = 1, .kind = LineStyle::Kind::Dotted});
    }

    std::vector<int> paintedWidths;

protected:
    void paintEvent(QPaintEvent* event) override
    {
        paintedWidths.push_back(event->rect().width());
        LineChart::paintEvent(event);
    }
};

/// Ten more steps of a noisy loss that falls, with a rare NaN, and a validation after every 500.
void trainOn(LineChart& chart, std::mt19937& random)
{
    std::uniform_real_distribution<double> noise(0, 0.3);
    for (int count = 0; count < 10; ++count) {
        const std::size_t step = chart.chart().lines[0].raw.points().size() + 1;
        const ChartPoint point{static_cast<double>(step), std::pow(step, -0.2) + noise(random)};
        chart.append(0, {point.x, step % 777 == 0 ? notANumber : point.y});
        chart.setMarkers({{.x = 5, .label = "Resumed"}, {.x = point.x, .y = point.y, .colour = 2}});
        if (step % 500 == 0)
            chart.append(1, point);
    }
}

/// Qt rounds a line that it clips a little differently, so faint differences do not count.
int pixelsThatDiffer(const QImage& one, const QImage& other)
{
    int count = 0;
    for (int y = 0; y < one.height(); ++y) {
        for (int x = 0; x < one.width(); ++x)
            count += std::abs(qGray(one.pixel(x, y)) - qGray(other.pixel(x, y))) > 24;
    }
    return count;
}

} // namespace

class ChartTest : public QObject {
    Q_OBJECT

private slots:
    void measuresAreWrittenForPeople()
    {
        QCOMPARE(formatMeasure(0.284149), "0.2841");
        QCOMPARE(formatMeasure(12480.4), "12,480");
        QCOMPARE(formatMeasure(-9999.7), "-10,000");
        QCOMPARE(formatMeasure(999.7, 3), "1,000");
        QCOMPARE(formatMeasure(1234.5, 9), "1,234.5");
        QCOMPARE(formatMeasure(2.5e-6), "2.5e-6");
        QCOMPARE(formatMeasure(3e38), "3e38");
        QCOMPARE(formatMeasure(notANumber), "NaN");
        QCOMPARE(formatPercent(0.9125), "91.25%");
    }

    void reducingLosesNoExtremeAndNoNaN()
    {
        std::mt19937 random(1);
        std::normal_distribution<double> normal;
        for (int round = 0; round < 300; ++round) {
            Series series;
            const int count = 1 + static_cast<int>(random() % 5000);
            for (int x = 0; x < count; ++x)
                series.append({static_cast<double>(x), random() % 2000 == 0 ? notANumber : normal(random)});
            const int first = static_cast<int>(random() % count);
            const int last = first + static_cast<int>(random() % (count - first));
            const int columns = 1 + static_cast<int>(random() % 200);

            Extremes wanted;
            for (int x = std::max(first - 1, 0); x <= std::min(last + 1, count - 1); ++x)
                wanted.add(series.points()[x].y);
            const Interval range{first - 0.25, last + 0.25};
            QCOMPARE(series.extremes(range), wanted);

            const std::vector<ChartPoint> kept = series.reduced(range, columns);
            Extremes drawn;
            for (const ChartPoint point : kept)
                drawn.add(point.y);
            QCOMPARE(drawn.low, wanted.low);
            QCOMPARE(drawn.high, wanted.high);
            QCOMPARE(drawn.hasNonFinite, wanted.hasNonFinite);
            QVERIFY(std::ssize(kept) <= 3 * columns + 2);
            QVERIFY(std::ranges::is_sorted(kept, {}, &ChartPoint::x));
        }
    }

    void smoothingHasNoStartUpBias()
    {
        Smoother flat(0.999);
        for (int step = 0; step < 10; ++step)
            QCOMPARE(flat.next(2.5), 2.5);

        Smoother halving(0.5);
        halving.next(3);
        QVERIFY(std::isnan(halving.next(notANumber)));
        QCOMPARE(halving.next(6), (0.5 * 3 + 6) / 1.5);
    }

    void oneSpikeAndOneNaNAmongAMillionPointsArePainted()
    {
        LineChart chart;
        chart.resize(600, 300);
        const int line = chart.addLine({.label = "Loss"});
        for (int step = 0; step < 1'000'000; ++step)
            chart.append(line, {static_cast<double>(step), step == 654'321 ? 50 : step == 7 ? infinite : 1});

        const QImage picture = chart.grab().toImage();
        QVERIFY(chart.chart().yRange().contains(50) && chart.chart().yRange().high < 60);
        QVERIFY(rowsWith(picture, Theme::seriesColour(0)).length() > 200);
        QVERIFY(rowsWith(picture, Theme::colours().error).low < 30);
    }

    void aGrowingChartRepaintsLittleMoreThanWhatIsNew()
    {
        WatchedChart chart;
        std::mt19937 random(1);
        for (int frame = 0; frame < 100; ++frame)
            trainOn(chart, random);
        chart.show();
        QVERIFY(QTest::qWaitForWindowExposed(&chart));
        QApplication::processEvents();

        chart.paintedWidths.clear();
        for (int frame = 0; frame < 200; ++frame) {
            trainOn(chart, random);
            QApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
        }
        QCOMPARE(chart.paintedWidths.size(), 200U);
        QVERIFY(std::ranges::count_if(chart.paintedWidths, [](int width) { return width > 30; }) < 20);
    }

    void smoothingDoesNotLag()
    {
        Smoother smoother(0.9);
        for (int step = 0; step < 100; ++step) {
            const ChartPoint smoothed = smoother.next(ChartPoint{1.0 * step, 5 - 0.5 * step});
            VERIFY_NEAR(smoothed.y, 5 - 0.5 * smoothed.x, 1e-9);
        }
    }

    void aPictureDrawnInStripsIsTheOneDrawnAtOnce_data()
    {
        QTest::addColumn<double>("pixelRatio");
        QTest::newRow("100%") << 1.0;
        QTest::newRow("150%") << 1.5;
    }

    void aPictureDrawnInStripsIsTheOneDrawnAtOnce()
    {
        QFETCH(double, pixelRatio);
        WatchedChart source;
        const Chart& chart = source.chart();
        std::mt19937 random(1);
        ChartPicture kept;
        for (int frame = 1; frame <= 200; ++frame) {
            const double end = frame == 1 ? 0 : chart.lines[0].shown().points().back().x;
            trainOn(source, random);
            kept.invalidateTail(chart, chart.lines[0], end);
            if (frame % 50 == 0)
                kept.invalidateTail(chart, chart.lines[1], 10.0 * frame - 500);
            const QPixmap& inStrips = kept.refresh(chart, source.size(), pixelRatio);
            if (frame % 20 == 0) {
                const QImage atOnce = ChartPicture().refresh(chart, source.size(), pixelRatio).toImage();
                QCOMPARE(pixelsThatDiffer(inStrips.toImage(), atOnce), 0);
            }
        }
    }

    void growingAxesHoldTheDataAndFitItInTheEnd()
    {
        for (const bool logarithmic : {false, true}) {
            LineChart chart;
            fillWithRamp(chart);
            chart.setLogarithmic(logarithmic);
            const Chart still = chart.chart();

            chart.setGrowing(true);
            const Interval across = chart.chart().xRange();
            const Interval upward = chart.chart().yRange();
            QVERIFY(across.high > still.xRange().high && across.high < 1.2 * still.xRange().high);
            QVERIFY(upward.contains(still.yRange().low) && upward.contains(still.yRange().high));
            chart.append(0, {1001, 1001});
            QCOMPARE(chart.chart().xRange(), across);
            QCOMPARE(chart.chart().yRange(), upward);

            chart.setGrowing(false);
            VERIFY_NEAR(chart.chart().xRange().high, 1.001 * still.xRange().high, 1e-9);
        }
    }

    void aValueBetweenGapsIsPainted()
    {
        LineChart chart;
        const int line = chart.addLine({});
        for (const ChartPoint point : {ChartPoint{1, notANumber}, {2, 5}, {3, infinite}})
            chart.append(line, point);
        QVERIFY(rowsWith(chart.grab().toImage(), Theme::seriesColour(0)).length() > 0);
    }

    void aLogarithmicAxisPassesOverWhatItCannotPlace()
    {
        LineChart chart;
        const int line = chart.addLine({});
        for (const ChartPoint point : {ChartPoint{1, 100}, {2, 0}, {3, -4}, {4, 0.01}, {5, notANumber}})
            chart.append(line, point);
        chart.setLogarithmic(true);
        const Interval range = chart.chart().yRange();
        QVERIFY(range.low > 0.001 && range.low < 0.01);
        QVERIFY(range.high > 100 && range.high < 1000);
    }

    void theMouseZoomsPansAndResets()
    {
        LineChart chart;
        fillWithRamp(chart);
        const Interval whole = chart.chart().xRange();
        const QPoint centre = chart.rect().center();

        turnWheel(chart, centre, 2);
        const Interval zoomed = chart.chart().xRange();
        VERIFY_NEAR(zoomed.length(), whole.length() / 1.25 / 1.25, 1e-6);
        QVERIFY2(chart.chart().yRange().high < 950, "The other axis fits what is in view.");

        QTest::mousePress(&chart, Qt::LeftButton, {}, centre);
        QTest::mouseMove(&chart, centre - QPoint(50, 0));
        QTest::mouseRelease(&chart, Qt::LeftButton, {}, centre - QPoint(50, 0));
        QVERIFY(chart.chart().xRange().low > zoomed.low + 40);
        VERIFY_NEAR(chart.chart().xRange().length(), zoomed.length(), 1e-6);

        const double height = chart.chart().yRange().length();
        turnWheel(chart, centre, 1, Qt::ControlModifier);
        VERIFY_NEAR(chart.chart().yRange().length(), height / 1.25, 1e-6);

        QTest::mouseDClick(&chart, Qt::LeftButton, {}, centre);
        QCOMPARE(chart.chart().xRange(), whole);
    }

    void theKeyboardDoesTheSame()
    {
        LineChart chart;
        fillWithRamp(chart);
        chart.append(chart.addLine({.label = "Validation"}), {500, 5000});
        const Interval whole = chart.chart().xRange();

        QTest::keyClick(&chart, Qt::Key_Plus);
        const Interval zoomed = chart.chart().xRange();
        VERIFY_NEAR(zoomed.low - whole.low, whole.high - zoomed.high, 5);
        QTest::keyClick(&chart, Qt::Key_Right);
        VERIFY_NEAR(chart.chart().xRange().low, zoomed.low + zoomed.length() / 10, 1e-6);
        QTest::keyClick(&chart, Qt::Key_2);
        QVERIFY(!chart.chart().find("Validation")->visible);
        QVERIFY(chart.chart().yRange().high < 2000);
        QTest::keyClick(&chart, Qt::Key_0);
        QCOMPARE(chart.chart().xRange(), whole);
    }

    void zoomingEndsBeforeTheAxisBreaks()
    {
        LineChart chart;
        fillWithRamp(chart);
        for (const int notches : {10, -200}) {
            for (int turn = 0; turn < 20; ++turn)
                turnWheel(chart, chart.rect().center(), notches);
            QVERIFY(chart.chart().xRange().length() > 0);
            QVERIFY(std::isfinite(chart.chart().xRange().length()));
        }
    }

    void theReadoutGivesEachLinesNearestValue()
    {
        LineChart chart;
        chart.setSmoothing(0.5);
        fillWithRamp(chart);
        chart.append(chart.addLine({.label = "Validation"}), {500, 0.25});

        const Readout readout = readoutAt(chart.chart(), 420.3);
        QCOMPARE(readout.heading, "Step 420");
        QCOMPARE(readout.rows.size(), 2U);
        QCOMPARE(readout.rows[0].value, "420");
        QCOMPARE(readout.rows[0].remark, "smoothed 420");
        QCOMPARE(readout.rows[1].value, "0.25");
        QCOMPARE(readout.rows[1].remark, "at 500");
    }

    void aLogarithmicXAxisDrawsThePointsOfItsFirstDecades()
    {
        Chart chart{.lines = {{}}, .logarithmicX = true, .chosenX = Interval{1e-7, 1000}};
        for (const ChartPoint point : {ChartPoint{1e-6, 0}, {1e-5, 1}, {1e-4, 0.23}, {1e-3, 0.8}, {1e-2, 0.5}})
            chart.lines[0].raw.append(point);
        QImage image(400, 300, QImage::Format_RGB32);
        Plot plot;
        plot.draw(chart, image, image.rect(), [&](QPainter& painter) { painter.fillRect(image.rect(), Qt::white); });
        const QPoint dip = plot.pixelOf({1e-4, 0.23}).toPoint();
        QVERIFY(image.pixelColor(dip - QPoint(0, 1)).hsvSaturation() > 60);
    }
};

STRATA_TEST(ChartTest)
#include "ChartTest.moc"

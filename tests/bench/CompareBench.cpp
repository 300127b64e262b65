// Times the Runs tab in the real window: with a thousand runs to list, and with twenty runs of a million steps to draw.
// The runs are made up, and take about 700 MB in the temporary folder.

#include "charts/Annotations.h"
#include "charts/LineChart.h"
#include "common/Theme.h"
#include "core/Files.h"
#include "core/Random.h"
#include "desktop/MainWindow.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunJson.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "support/Support.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QSettings>
#include <QTabWidget>
#include <QTreeView>

#include <fstream>

using namespace strata;

namespace {

constexpr std::int64_t spikeStep = 510'017;
constexpr double spikeHeight = 9;

void writeRun(const std::filesystem::path& folder, Experiment experiment, int number, std::int64_t steps)
{
    std::filesystem::create_directories(folder);
    experiment.training.settings.set("batch_size", std::int64_t{16} + number);
    const RunRecord record{.state = RunState::Finished, .started = number, .steps = steps};
    std::string metrics(metricsHeader);
    Random random(number, Purpose::Synthesis);
    for (std::int64_t step = 1; step <= steps; ++step) {
        const double loss = (0.2 + 0.02 * number + 2 * std::exp(-step / 1e5)) * random.uniform(0.7, 1.3);
        const double value = number == 3 && step == spikeStep ? spikeHeight : loss;
        appendMetricsRow(metrics, {"train/loss", {step, step / 1000.0, step / 100.0, value}});
    }
    std::ofstream(folder / RunFolder::metricsFile) << metrics;
    std::ofstream(folder / RunFolder::experimentFile) << formatExperiment(experiment, Defaults::SpelledOut);
    std::ofstream(folder / RunFolder::recordFile) << formatRunRecord(record);
}

void openRunsTab(MainWindow& window)
{
    auto* page = window.findChild<QTabWidget*>("comparePage");
    window.findChild<QTabWidget*>("pages")->setCurrentWidget(page);
    page->setCurrentWidget(window.findChild<QWidget*>("runsTab"));
    window.resize(1440, 860);
    window.show();
    QVERIFY(QTest::qWaitForWindowExposed(&window));
}

/// Whether the picture has any colour near the tip of the spike, where nothing else reaches.
bool showsSpike(LineChart& chart)
{
    const QImage picture = chart.grab().toImage();
    Plot plot;
    QPixmap same(chart.size());
    paintChart(chart.chart(), plot, same, chart.size());
    const QPoint tip = plot.pixelOf({spikeStep / 1000.0, 0.9 * spikeHeight}).toPoint();
    for (int x = tip.x() - 4; x <= tip.x() + 4; ++x) {
        if (plot.area().contains(x, tip.y()) && picture.pixelColor(x, tip.y()).saturation() > 15)
            return true;
    }
    return false;
}

} // namespace

class CompareBench : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (m_scratch / "config").c_str());
        Theme::instance().apply(Theme::Mode::Light);
    }

    void listsAThousandRuns()
    {
        constexpr int count = 1000;
        const Experiment experiment = loadExperiment(test::sourcePath("resources/templates/fashion-cnn.json"));
        MainWindow window(m_scratch / "many");
        openRunsTab(window);
        for (int number = 1; number <= count; ++number)
            writeRun(m_scratch / "many" / ("run-" + std::to_string(number)), experiment, number, 10);

        auto* table = window.findChild<QTreeView*>("runTable");
        QElapsedTimer clock;
        clock.start();
        window.session()->list()->refresh();
        QVERIFY(QTest::qWaitFor([&] { return table->model()->rowCount() == count; }, 60'000));
        window.repaint();
        qInfo("%d runs read, compared and painted: %lld ms", count, clock.elapsed());
    }

    void pansAndZoomsTwentyLongRuns()
    {
        constexpr int count = 20;
        const Experiment experiment = loadExperiment(test::sourcePath("resources/templates/mlp.json"));
        for (int number = 1; number <= count; ++number)
            writeRun(m_scratch / "long" / ("run-" + std::to_string(number)), experiment, number, 1'000'000);
        QElapsedTimer clock;
        clock.start();
        MainWindow window(m_scratch / "long");
        openRunsTab(window);
        auto* table = window.findChild<QTreeView*>("runTable");
        QTRY_COMPARE(table->model()->rowCount(), count);
        window.findChild<QAction*>("drawAllRuns")->trigger();
        LineChart& chart = *window.findChild<LineChart*>("curves");
        QTRY_COMPARE_WITH_TIMEOUT(chart.chart().lines.size(), count, 120'000);
        qInfo("Read and smoothed in the background: %lld ms. The chart is %d by %d.", clock.elapsed(), chart.width(),
              chart.height());

        // In to a few hundred steps and out again, with a pan each way at every scale.
        std::vector<double> frames;
        int spikesInView = 0;
        for (int turn = 0; turn < 70; ++turn) {
            for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Left, turn < 35 ? Qt::Key_Plus : Qt::Key_Minus}) {
                clock.start();
                QTest::keyClick(&chart, key);
                chart.repaint();
                frames.push_back(static_cast<double>(clock.nsecsElapsed()) / 1e6);
                if (chart.chart().xRange().contains(spikeStep / 1000.0)) {
                    QVERIFY(showsSpike(chart));
                    ++spikesInView;
                }
            }
        }
        std::ranges::sort(frames);
        qInfo("%zu frames: median %.1f ms (%.0f a second), 95%% within %.1f ms, slowest %.1f ms", frames.size(),
              frames[frames.size() / 2], 1000 / frames[frames.size() / 2], frames[frames.size() * 95 / 100],
              frames.back());
        qInfo("The spike showed in all %d frames that had it in view.", spikesInView);
        QVERIFY(spikesInView > 0);
    }

private:
    test::Scratch m_scratch;
};

QTEST_MAIN(CompareBench)
#include "CompareBench.moc"

#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/Theme.h"
#include "monitor/RunCurves.h"
#include "runner/RunData.h"
#include "session/BackgroundTask.h"
#include "session/Document.h"
#include "window/Desk.h"

#include <QComboBox>
#include <QSemaphore>

#include <cmath>

using namespace strata;
using test::Desk;

namespace {

QStringList labelsOf(const Chart& chart)
{
    QStringList labels;
    for (const ChartLine& line : chart.lines)
        labels << line.style.label;
    return labels;
}

class PaintCounter : public QObject {
public:
    int count = 0;

protected:
    bool eventFilter(QObject*, QEvent* event) override
    {
        count += event->type() == QEvent::Paint;
        return false;
    }
};

} // namespace

class TrainPageTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { Theme::instance().apply(Theme::Mode::Light); }

    void everySettingHasAField()
    {
        Desk desk;
        desk.showPage("Train");
        const auto hasField = [&](const Setting& setting) {
            return desk.page()->findChild<QWidget*>(QString::fromStdString(setting.key)) != nullptr;
        };
        for (const auto& [name, catalogue] :
             {std::pair{"optimizer", &optimizerCatalogue()}, std::pair{"learning_rate", &scheduleCatalogue()}}) {
            for (const Schema& schema : *catalogue) {
                desk.choose(name, QString::fromStdString(schema.type));
                QVERIFY2(std::ranges::all_of(schema.settings, hasField), schema.type.c_str());
            }
        }
        for (const Setting& setting : trainingSchema().settings)
            QVERIFY2(hasField(setting) == (setting.key != "beam_width"), setting.key.c_str());

        Experiment text = desk.window().document()->experiment();
        text.training.settings.set("loss", std::string("ctc"));
        desk.window().document()->edit("Read text", text);
        QVERIFY(hasField(*trainingSchema().find("beam_width")));
    }

    void theScheduleIsDrawnAsItIsEditedOverTheTrueLength()
    {
        Desk desk;
        desk.showPage("Train");
        QTRY_COMPARE(desk.label("runLength").section('\n', 0, 0),
                     "96 training samples: 6 steps an epoch, 24 steps in all.");
        VERIFY_CONTAINS(desk.label("runLength").toStdString(), "only 24 steps, too few");

        desk.type("batch_size", "8");
        desk.choose("learning_rate", "piecewise");
        desk.type("boundaries", "10");
        desk.type("values", "0.5, 0.25");
        desk.type("warmup", "4");
        const std::vector<ChartPoint> rates = desk.line("schedule", "Planned");
        QCOMPARE(rates.size(), 48U);
        QCOMPARE(rates[0], (ChartPoint{1, 0.125}));
        QCOMPARE(rates[10], (ChartPoint{11, 0.5}));
        QCOMPARE(rates[11], (ChartPoint{12, 0.25}));

        desk.trigger("undo");
        QCOMPARE(desk.line("schedule", "Planned").front(), (ChartPoint{1, 0.5}));
        desk.trigger("redo");
        desk.trainToTheEnd();
        desk.find<QComboBox>("across").setCurrentText("Step");
        QCOMPARE(desk.line("rateChart", "Used"), rates);
    }

    void aNewFigureLeavesTheChartsAlone()
    {
        Desk desk;
        desk.trainToTheEnd();
        QTest::qWait(100);
        PaintCounter ofChart;
        PaintCounter ofFigure;
        desk.find<LineChart>("lossChart").installEventFilter(&ofChart);
        desk.find<QLabel>("stepFigure").installEventFilter(&ofFigure);

        for (const char* name : {"stepFigure", "statusLine"})
            desk.find<QLabel>(name).setText("7");
        QTRY_VERIFY(ofFigure.count > 0);
        QTest::qWait(50);
        QCOMPARE(ofChart.count, 0);
    }

    void anotherScheduleKeepsTheRateAndTheWarmUp()
    {
        Desk desk;
        desk.showPage("Train");
        desk.type("warmup", "3");
        desk.find<QComboBox>("learning_rate").setCurrentText("Exponential");
        desk.choose("learning_rate", "cosine");
        const Settings& schedule = desk.window().document()->experiment().training.learningRate;
        QCOMPARE(schedule.number("initial"), 0.01);
        QCOMPARE(schedule.integer("warmup"), 3);
    }

    void aProblemShowsOnItsFieldAndTrainingIsRefusedInPlace()
    {
        Desk desk;
        desk.showPage("Train");
        desk.type("epochs", "");
        QVERIFY(desk.find<QWidget>("epochs").property("problem").toBool());
        VERIFY_CONTAINS(desk.pageText(), "The run has no end.");
        desk.trigger("undo");
        QVERIFY(!desk.find<QWidget>("epochs").property("problem").toBool());

        std::filesystem::remove(desk.scratch() / "tiny-images-idx3-ubyte");
        desk.trainToTheEnd();
        VERIFY_CONTAINS(desk.find<Notice>("trainProblem").text().toStdString(), "tiny-images-idx3-ubyte");
        VERIFY_CONTAINS(desk.pageText(), "Ready to train");
        QVERIFY(!std::filesystem::exists(desk.scratch() / "runs/tiny-1"));
    }

    void aDivergedRunSaysWhyAndKeepsItsCurves()
    {
        Desk desk;
        desk.showPage("Train");
        desk.choose("optimizer", "sgd");
        desk.type("value", "1e30");
        desk.trainToTheEnd();
        desk.restart();
        desk.clickRun(0);
        QCOMPARE(desk.label("runState"), "Diverged");
        QVERIFY(desk.find<QWidget>("finding").isVisible());
        VERIFY_CONTAINS(desk.pageText(), "diverged");
        const std::vector<ChartPoint> loss = desk.line("lossChart", "Training");
        QVERIFY(loss.size() >= 2 && std::isfinite(loss.front().y) && !std::isfinite(loss.back().y));
        QCOMPARE(desk.chart("lossChart").markers.back().x, loss.back().x);
    }

    void thePenaltyAndAveragedWeightsHaveLinesOfTheirOwn()
    {
        Desk desk;
        desk.selectLayer(0);
        desk.type("l2", "0.01");
        desk.showPage("Train");
        desk.type("weight_average", "0.9");
        desk.type("top_k", "2");
        desk.trainToTheEnd();
        QCOMPARE(desk.line("lossChart", "L2 penalty").size(), 24U);
        QCOMPARE(desk.line("lossChart", "Validation, averaged weights").size(), 4U);
        desk.choose("measure", "top2_accuracy");
        QCOMPARE(desk.chart("measureChart").yAxis.title, "Top-2 accuracy");
        QCOMPARE(labelsOf(desk.chart("measureChart")), (QStringList{"Validation", "Validation, averaged weights"}));
    }

    void aLongRunWithWatchedSubsetsIsDrawnWhole()
    {
        auto run = std::make_shared<RunData>();
        run->experiment.training.settings.set("loss", std::string("ctc"));
        for (int step = 1; step <= 120'000; ++step)
            run->curves["train/loss"].push_back({.step = step, .epoch = step / 100.0, .value = 1.0 / step});
        for (const char* metric : {"validation/cer", "old books/cer", "old books/loss", "speed/data_wait"})
            run->curves[metric].push_back({.step = 100, .epoch = 1, .value = 0.02});

        RunCurves monitor;
        monitor.setRun(run);
        const Chart& loss = monitor.findChild<LineChart*>("lossChart")->chart();
        const Chart& measure = monitor.findChild<LineChart*>("measureChart")->chart();
        QTRY_COMPARE(loss.find("Training")->raw.points().size(), 120'000U);
        QCOMPARE(measure.yAxis.title, "Character error rate");
        QCOMPARE(labelsOf(measure), (QStringList{"Validation", "old books"}));
        QCOMPARE(measure.find("old books")->style.colour, loss.find("old books")->style.colour);
        QCOMPARE(monitor.findChild<QComboBox*>("measure")->count(), 1);
    }

    void backgroundWorkAnswersOnlyTheLatestRequest()
    {
        QSemaphore begun;
        QSemaphore proceed;
        BackgroundTask task;
        std::vector<int> answers;
        const auto keep = [&](int answer) { answers.push_back(answer); };
        task.run(
            [&](const auto&) {
                begun.release();
                proceed.acquire();
                return 1;
            },
            keep);
        begun.acquire();
        task.run([](const auto&) { return 2; }, keep);
        proceed.release();
        QTRY_VERIFY(!task.isRunning());
        QCOMPARE(answers, std::vector{2});
    }
};

STRATA_TEST(TrainPageTest)
#include "TrainPageTest.moc"

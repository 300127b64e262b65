#include "graph/FineTuning.h"
#include "models/ComparedModels.h"
#include "session/Document.h"
#include "session/RunSession.h"
#include "window/Desk.h"

#include <QAction>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QPushButton>
#include <QTabWidget>
#include <QTreeView>
#include <QUndoStack>
#include <fmt/core.h>

#include <cmath>

using namespace strata;

class SuggestionTest : public QObject {
    Q_OBJECT

    static void dropOnStartPage(test::Desk& desk, const std::string& table)
    {
        desk.scratch().write("data.csv", table);
        desk.trigger("new");
        desk.window().openPaths({desk.path("data.csv")});
        QVERIFY(!desk.find<QAction>("train").isEnabled());
        QTRY_VERIFY_WITH_TIMEOUT(desk.find<QPushButton>("trainSuggestion").isVisible(), 60'000);
    }

    static void trainAndInspect(test::Desk& desk)
    {
        desk.find<QPushButton>("trainSuggestion").click();
        desk.waitUntilIdle();
        QCOMPARE(desk.label("runState"), "Finished");
        QVERIFY(desk.label("baselineFigure") != "–");
        desk.showPage("Inspect");
        QTRY_VERIFY(!desk.chart("overview").lines.empty());
    }

    static std::string houses()
    {
        std::string table = "area,floors,price (EUR)\n";
        for (int row = 0; row < 60; ++row)
            table += fmt::format("{},{},{}\n", 40 + row, 1 + row % 3, 3000 * (40 + row) + 5000 * (row % 3));
        return table;
    }

private slots:
    void aDroppedTableTrainsWithOneClick()
    {
        test::Desk desk;
        dropOnStartPage(desk, houses());
        VERIFY_CONTAINS(desk.label("reasons").toStdString(), "price (EUR)");
        trainAndInspect(desk);
        QCOMPARE(desk.chart("overview").xAxis.title, "True price (EUR)");
        const std::vector<ChartPoint> dots = desk.line("overview", "Samples");
        QCOMPARE(dots.size(), 12U);
        for (const ChartPoint dot : dots)
            VERIFY_NEAR(dot.y, dot.x, 10'000);
        QCOMPARE(desk.line("curves", "Samples").size(), 12U);
    }

    void trainWaitsForMinutesThatWereJustTyped()
    {
        test::Desk desk;
        dropOnStartPage(desk, houses());
        QCOMPARE(desk.window().document()->experiment().name, desk.scratch().path().filename().string());
        auto& minutes = desk.find<QDoubleSpinBox>("minutes");
        minutes.selectAll();
        QTest::keyClicks(&minutes, "3");
        QVERIFY(!desk.find<QAction>("train").isEnabled());
        QVERIFY(desk.find<QPushButton>("trainSuggestion").isVisible());
        desk.find<QPushButton>("trainSuggestion").click();
        QTRY_COMPARE_WITH_TIMEOUT(desk.label("runState"), "Finished", 30'000);
    }

    void aRoleChangesTheSuggestion()
    {
        test::Desk desk;
        dropOnStartPage(desk, houses());
        QTRY_VERIFY(desk.page()->findChild<QComboBox*>("role of floors"));
        emit desk.find<QComboBox>("role of floors").activated(1);
        QTRY_COMPARE_WITH_TIMEOUT(desk.window().document()->plan().output, Shape{3}, 60'000);
        QCOMPARE(desk.window().document()->experiment().training.settings.text("loss"), "cross_entropy");
        desk.window().document()->undoStack()->undo();
        QCOMPARE(desk.window().document()->plan().output, Shape{1});
        QVERIFY(desk.find<QWidget>("suggestion").isHidden());
    }

    void aForecastIsDrawnOverTheTruth()
    {
        std::string table = "day,sales\n";
        for (int day = 0; day < 300; ++day)
            table += fmt::format("{},{:.3f}\n", day, 50 + 10 * std::sin(day * M_PI / 5));
        test::Desk desk;
        dropOnStartPage(desk, table);
        trainAndInspect(desk);
        const std::vector<ChartPoint> truth = desk.line("overview", "Truth");
        const std::vector<ChartPoint> forecast = desk.line("overview", "Forecast, made every 10 steps");
        QVERIFY(forecast.size() >= 30);
        for (std::size_t at = 0; at < forecast.size(); ++at) {
            QCOMPARE(forecast[at].x, truth.at(at).x);
            VERIFY_NEAR(forecast[at].y, truth[at].y, 2);
        }
    }

    void theGalleryTimesItsModelsAndFeedsTheComparePage()
    {
        test::Desk desk;
        desk.trigger("new");
        desk.find<QTabWidget>("galleries").setCurrentIndex(1);
        const QAbstractItemModel* rows = desk.find<QTreeView>("pretrained").model();
        QCOMPARE(rows->index(0, 1).data(), "27,820,128"); // As timm's convnext_tiny without its head.
        QTRY_VERIFY_WITH_TIMEOUT(rows->index(0, 4).data().toString().endsWith(" s"), 60'000);
        desk.find<QPushButton>("comparePretrained").click();
        QCOMPARE(desk.page()->findChild<ComparedModels*>()->all().back().name, "ConvNeXt tiny");
    }

    void theTrainPageSetsTheFineTuningAndDoubtsAWarmUp()
    {
        test::Desk desk;
        desk.trainToTheEnd();
        Document* document = desk.window().document();
        Experiment experiment = document->experiment();
        experiment.training.settings.set("init", desk.window().session()->shown()->folder.string());
        document->edit({}, experiment);
        desk.showPage("Train");
        QTest::keyClick(&desk.find<QComboBox>("fineTuning"), Qt::Key_Down);
        QVERIFY(fineTuningOf(document->experiment().model) == FineTuning::Head);
        QCOMPARE(document->plan().totals.frozen, 40);

        desk.type("warmup", "200");
        QTRY_VERIFY(desk.label("runLength").contains("The warm-up takes 200 steps, but the run has 24"));
    }
};

STRATA_TEST(SuggestionTest)
#include "SuggestionTest.moc"

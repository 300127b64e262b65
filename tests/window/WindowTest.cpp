#include "common/Controls.h"
#include "common/Theme.h"
#include "runs/store/RunFolder.h"
#include "runs/store/Weights.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "window/Desk.h"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QApplication>
#include <QHeaderView>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>

using namespace strata;
using test::Desk;

namespace {

constexpr auto endless = "10000000";

std::vector<ChartPoint> byEpoch(const std::vector<MetricPoint>& points)
{
    std::vector<ChartPoint> line;
    line.reserve(points.size());
    for (const MetricPoint& point : points)
        line.push_back({point.epoch, point.value});
    return line;
}

/// As far as the nine digits of metrics.csv can tell.
bool same(const std::vector<ChartPoint>& one, const std::vector<ChartPoint>& other)
{
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-6 * std::max(std::abs(a), 1.0); };
    return std::ranges::equal(one, other,
                              [&](ChartPoint a, ChartPoint b) { return close(a.x, b.x) && close(a.y, b.y); });
}

bool hasColumn(const QWidget& window, const QString& title)
{
    for (const QHeaderView* header : window.findChildren<QHeaderView*>()) {
        for (int column = 0; column < header->count(); ++column) {
            if (header->model()->headerData(column, Qt::Horizontal) == title && !header->isSectionHidden(column))
                return true;
        }
    }
    return false;
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { Theme::instance().apply(Theme::Mode::Light); }

    void editUndoTrainPauseStopAndReopen()
    {
        Desk desk;
        const Document& document = *desk.window().document();
        const QAbstractItemModelTester tester(desk.window().session()->list());
        const auto parameters = [](int filters) { return 10 * filters + 64 * filters * 3 + 3; };

        desk.selectLayer(0);
        desk.type("filters", "12");
        QCOMPARE(document.plan().totals.trainable, parameters(12));
        QVERIFY(desk.window().isWindowModified());
        desk.trigger("undo");
        QCOMPARE(document.plan().totals.trainable, parameters(4));
        QVERIFY(!desk.window().isWindowModified());

        desk.showPage("Train");
        desk.type("epochs", endless);
        QVERIFY(!hasColumn(desk.window(), "Gradient norm"));
        desk.trigger("train");
        QTRY_VERIFY_WITH_TIMEOUT(desk.line("measureChart", "Validation").size() >= 5, 60'000);
        QVERIFY(hasColumn(desk.window(), "Gradient norm"));
        desk.selectLayer(0);
        desk.type("filters", "6");

        desk.trigger("pause");
        QTRY_COMPARE(desk.label("runState"), "Paused");
        const std::size_t paused = desk.line("lossChart", "Training").size();
        QTest::qWait(300);
        QCOMPARE(desk.line("lossChart", "Training").size(), paused);
        desk.trigger("train");
        QTRY_VERIFY(desk.line("lossChart", "Training").size() > paused);

        desk.trigger("stop");
        QTRY_VERIFY(desk.isIdle());
        QCOMPARE(desk.label("runState"), "Stopped");
        const RunFolder run(desk.scratch() / "runs/tiny-1");
        QCOMPARE(run.record().trainable, parameters(4));
        QCOMPARE(run.checkpoint("last").position.step, run.record().steps);

        const Curves stored = run.curves();
        QCOMPARE(std::ssize(stored.at("train/loss")), run.record().steps);
        QVERIFY(stored.at("train/loss").back().value < stored.at("train/loss").front().value / 2);
        const auto checkCharts = [&] {
            QTRY_VERIFY(same(desk.line("lossChart", "Training"), byEpoch(stored.at("train/loss"))));
            QVERIFY(same(desk.line("lossChart", "Validation"), byEpoch(stored.at("validation/loss"))));
            QVERIFY(same(desk.line("measureChart", "Training"), byEpoch(stored.at("train/accuracy"))));
            QVERIFY(same(desk.line("measureChart", "Validation"), byEpoch(stored.at("validation/accuracy"))));
            QVERIFY(same(desk.line("rateChart", "Used"), byEpoch(stored.at("learning_rate"))));
            QCOMPARE(desk.line("rateChart", "Planned").back(), (ChartPoint{1e7, 0.01}));
            QCOMPARE(desk.chart("rateChart").markers.at(0).x, desk.line("rateChart", "Used").back().x);
        };
        checkCharts();

        desk.restart();
        QVERIFY(desk.line("lossChart", "Training").empty());
        desk.clickRun(0);
        QCOMPARE(desk.label("runState"), "Stopped");
        checkCharts();
        desk.trigger("openRunExperiment");
        QCOMPARE(desk.window().document()->plan().totals.trainable, parameters(4));
    }

    void fineTuningKeepsTheFrozenWeightsAndTrainsANewHead()
    {
        Desk desk;
        desk.trainToTheEnd();
        desk.trigger("startFromRun");
        desk.selectLayer(3);
        desk.type("units", "5");
        desk.selectLayer(2);
        desk.trigger("freeze");
        desk.selectLayer(0);
        desk.trigger("group");
        desk.trainToTheEnd();
        QCOMPARE(desk.label("runState"), "Finished");

        const Tensors before = loadStartingWeights(desk.scratch() / "runs/tiny-1");
        const Tensors after = loadStartingWeights(desk.scratch() / "runs/tiny-2");
        QVERIFY(after.at("block.conv.weight") == before.at("conv.weight"));
        QCOMPARE(after.at("scores.weight").shape, (Shape{5, 256}));
        const std::vector<ChartPoint> loss = desk.line("lossChart", "Training");
        QCOMPARE(loss.size(), 24U);
        QVERIFY(loss.back().y < loss.front().y / 2);

        const auto& messages = desk.find<QListWidget>("messages");
        QCOMPARE(messages.findItems("2 tensors loaded", Qt::MatchContains).size(), 1);
        QCOMPARE(messages.findItems("scores.weight is 3×256", Qt::MatchContains).size(), 1);
    }

    void droppedWeightsAndRunsAreOpenedAndRunsRemembered()
    {
        Desk desk;
        desk.trainToTheEnd();
        std::filesystem::rename(desk.scratch() / "runs/tiny-1", desk.scratch() / "moved");
        const std::string weights = RunFolder(desk.scratch() / "moved").checkpoint().file.string();
        desk.restart();

        QMimeData dropped;
        dropped.setUrls({QUrl::fromLocalFile(desk.path(weights)), QUrl::fromLocalFile(desk.path("moved")),
                         QUrl::fromLocalFile(desk.path("tiny.json"))});
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        QDropEvent drop({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        QApplication::sendEvent(&desk.window(), &enter);
        QApplication::sendEvent(&desk.window(), &drop);
        QTRY_COMPARE(desk.line("lossChart", "Training").size(), 24U);
        QCOMPARE(desk.window().document()->title(), "tiny.json");
        QCOMPARE(desk.window().document()->experiment().training.settings.text("init"), weights);

        desk.restart();
        desk.clickRun(0);
        QCOMPARE(desk.line("lossChart", "Training").size(), 24U);
    }

    void closingDuringARunAsksAndThenStopsIt()
    {
        Desk desk;
        desk.showPage("Train");
        desk.type("epochs", endless);
        desk.trigger("save");
        desk.trigger("train");
        QTRY_VERIFY_WITH_TIMEOUT(!desk.line("lossChart", "Training").empty(), 60'000);

        desk.answer(QMessageBox::Cancel);
        QVERIFY(!desk.window().close());
        QVERIFY(desk.find<QAction>("stop").isEnabled());

        desk.answer(QMessageBox::Yes);
        desk.window().close();
        QVERIFY2(desk.window().isVisible(), "Closing must not wait for the engine.");
        QTRY_VERIFY(!desk.window().isVisible());
        QCOMPARE(desk.asked(), 2);
        const RunFolder run(desk.scratch() / "runs/tiny-1");
        QCOMPARE(run.record().state, RunState::Stopped);
        QCOMPARE(run.checkpoint("last").position.step, run.record().steps);
    }

    void unsavedWorkIsLostOnlyWhenTheUserSaysSo()
    {
        Desk desk;
        const Document& document = *desk.window().document();
        desk.scratch().write("other.json", R"({"format": 1, "model": {"input": [4], "layers": []}})");
        desk.showPage("Train");
        desk.type("epochs", "7");

        desk.answer(QMessageBox::Cancel);
        desk.window().openPaths({desk.path("other.json")});
        QCOMPARE(document.title(), "tiny.json");
        desk.answer(QMessageBox::Cancel);
        QVERIFY(!desk.window().close());

        desk.answer(QMessageBox::Save);
        desk.window().openPaths({desk.path("other.json")});
        QCOMPARE(document.title(), "other.json");
        QCOMPARE(desk.asked(), 3);

        auto& recent = desk.find<QMenu>("recentFiles");
        emit recent.aboutToShow();
        QCOMPARE(recent.actions().size(), 2);
        recent.actions()[1]->trigger();
        QCOMPARE(document.experiment().training.settings.integer("epochs"), 7);
    }

    void aBadFileIsExplainedInPlaceAndChangesNothing()
    {
        Desk desk;
        desk.scratch().write("bad.json", R"({"format": 1, "modle": {}})");
        desk.window().openPaths({desk.path("bad.json")});
        VERIFY_CONTAINS(desk.find<Notice>("windowNotice").text().toStdString(), "modle");
        desk.window().openPaths({desk.path("absent")});
        VERIFY_CONTAINS(desk.find<Notice>("windowNotice").text().toStdString(), "absent does not exist");
        QCOMPARE(desk.window().document()->title(), "tiny.json");
    }

    void newStartsFromATemplate()
    {
        Desk desk;
        desk.trigger("new");
        auto* cards = qobject_cast<QListWidget*>(QApplication::focusWidget());
        QVERIFY(cards);
        cards->setCurrentItem(cards->findItems("LeNet-5", Qt::MatchStartsWith).value(0));
        QTest::keyClick(cards, Qt::Key_Return);
        QCOMPARE(desk.window().document()->title(), "LeNet-5");
        QVERIFY(desk.page()->isVisible());
    }

    void everyControlOfTheTrainPageHasANameAndATabStop()
    {
        Desk desk;
        desk.trainToTheEnd();
        desk.find<QWidget>("runs").setFocus();
        QWidgetList visited;
        for (int presses = 0; presses < 120; ++presses) {
            QTest::keyClick(desk.window().focusWidget(), Qt::Key_Tab);
            visited << desk.window().focusWidget();
        }
        qsizetype previous = -1;
        for (const char* name : {"epochs", "optimizer", "beta1", "init", "lossChart", "measure", "across", "runs"}) {
            const qsizetype place = visited.indexOf(&desk.find<QWidget>(name));
            QVERIFY2(place > std::exchange(previous, place), name);
        }
        for (QWidget* control : visited) {
            const QAccessibleInterface* spoken = QAccessible::queryAccessibleInterface(control);
            QVERIFY2(!spoken->text(QAccessible::Name).isEmpty(), control->metaObject()->className());
        }
    }

    /// Some systems have Qt's reader of SVG in a package of its own.
    void theThemesArrowsCanBeDrawn() { QVERIFY(!QImage(":/theme/down.svg").isNull()); }

    void everyPageFitsASmallScreenInBothThemes()
    {
        Desk desk;
        desk.trainToTheEnd();
        QVERIFY(desk.window().minimumSizeHint().width() <= 1280);
        QVERIFY(desk.window().minimumSizeHint().height() <= 680);

        auto& chart = desk.find<QWidget>("lossChart");
        QVERIFY(chart.grab().toImage().pixelColor(1, 1).lightnessF() > 0.8);
        desk.trigger("darkTheme");
        QVERIFY(chart.grab().toImage().pixelColor(1, 1).lightnessF() < 0.2);
        desk.trigger("darkTheme");
    }
};

STRATA_TEST(WindowTest)
#include "WindowTest.moc"

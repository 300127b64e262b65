#include "common/Controls.h"
#include "common/Theme.h"
#include "core/Files.h"
#include "desktop/ExchangeCommands.h"
#include "runs/store/Orders.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunLock.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunSession.h"
#include "support/SizeLimit.h"
#include "window/Desk.h"

#include <QAction>
#include <QDir>
#include <QProcess>
#include <QPushButton>
#include <QScopeGuard>

using namespace strata;
using test::Desk;
namespace fs = std::filesystem;

namespace {

constexpr auto endless = "10000000";
constexpr int patience = 60'000;

std::size_t stepsDrawn(Desk& desk)
{
    return desk.line("lossChart", "Training").size();
}

bool isPinned(Desk& desk, const QString& label)
{
    return std::ranges::count(desk.chart("lossChart").markers, label, &ChartMarker::label) > 0;
}

void confirm(Desk& desk, const char* form)
{
    auto* button = desk.find<QWidget>(form).findChild<QPushButton*>("confirm");
    QVERIFY(button->isVisible() && button->isEnabled());
    button->click();
}

void typeLimit(Desk& desk, const char* form, const QString& text)
{
    auto* field = desk.find<QWidget>(form).findChild<QWidget*>("limit");
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
}

void trainWithoutEnd(Desk& desk)
{
    desk.showPage("Train");
    desk.type("epochs", endless);
    desk.trigger("save");
    desk.trigger("train");
    QTRY_VERIFY_WITH_TIMEOUT(stepsDrawn(desk) > 0, patience);
}

void change(Desk& desk, const std::vector<std::string>& overrides)
{
    desk.window().document()->edit("Change", loadExperiment(desk.scratch() / "tiny.json", overrides));
}

} // namespace

/// What can happen to a run after it has begun, in the real window.
class RunLifeTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { Theme::instance().apply(Theme::Mode::Light); }

    void aRunIsSteeredStoppedAndResumed()
    {
        Desk desk;
        trainWithoutEnd(desk);
        QVERIFY(!desk.find<QAction>("resume").isVisible());
        desk.trigger("changeRate");
        desk.type("newRate", "0");
        VERIFY_CONTAINS(desk.pageText(), "above 0");
        desk.type("newRate", "0.002");
        confirm(desk, "rateForm");
        QTRY_VERIFY(isPinned(desk, "Rate changed"));
        desk.trigger("stop");
        desk.waitUntilIdle();

        desk.restart();
        desk.clickRun(0);
        const std::size_t stopped = stepsDrawn(desk);
        desk.trigger("resume");
        QTRY_VERIFY_WITH_TIMEOUT(stepsDrawn(desk) > stopped, patience);
        desk.trigger("stop");
        desk.waitUntilIdle();
        QVERIFY(isPinned(desk, "Resumed") && isPinned(desk, "Rate changed"));
        QCOMPARE(stepsDrawn(desk), RunFolder(desk.scratch() / "runs/tiny-1").record().steps);
        VERIFY_NEAR(desk.line("rateChart", "Used").back().y, 0.002, 1e-9);
    }

    void aFinishedRunIsExtendedAndForked()
    {
        Desk desk;
        desk.trainToTheEnd();
        desk.trigger("extend");
        VERIFY_CONTAINS(desk.pageText(), "steps 25 to 48");
        typeLimit(desk, "extendForm", "4");
        VERIFY_CONTAINS(desk.pageText(), "no step to train");
        typeLimit(desk, "extendForm", "5");
        confirm(desk, "extendForm");
        desk.waitUntilIdle();
        QCOMPARE(desk.label("runName"), "tiny-1");
        QCOMPARE(stepsDrawn(desk), 30U);

        desk.type("value", "0.004");
        desk.trigger("fork");
        desk.choose("checkpoint", "18");
        desk.choose("forkSettings", "open");
        desk.type("rateFactor", "0.5");
        confirm(desk, "forkForm");
        desk.waitUntilIdle();
        QCOMPARE(desk.label("runName"), "tiny-2");
        const std::vector<ChartPoint> rates = desk.line("rateChart", "Used");
        QCOMPARE(rates.size(), 24U);
        VERIFY_NEAR(rates[17].y, 0.01, 1e-9);
        VERIFY_NEAR(rates[18].y, 0.002, 1e-9);
        QCOMPARE(RunFolder(desk.scratch() / "runs/tiny-1").record().steps, 30);

        desk.window().session()->list()->setLabel(desk.window().session()->shown()->folder, {.name = "Slower"});
        QCOMPARE(desk.label("runName"), "Slower");
    }

    void aRefusedResumeLeavesTheRunOnShow()
    {
        Desk desk;
        desk.trainToTheEnd();
        fs::remove(desk.scratch() / "tiny-images-idx3-ubyte");
        desk.trigger("extend");
        confirm(desk, "extendForm");
        desk.waitUntilIdle();
        VERIFY_CONTAINS(desk.pageText(), "tiny-images-idx3-ubyte");
        QCOMPARE(desk.label("runState"), "Finished");
        QCOMPARE(stepsDrawn(desk), 24U);
    }

    void aDivergenceIsRestartedWithOneClick()
    {
        Desk desk;
        change(desk, {R"(training.optimizer={"type": "sgd"})",
                      R"(training.learning_rate={"type": "piecewise", "boundaries": [14], "values": [0.01, 1e30]})"});
        desk.trainToTheEnd();
        QVERIFY(isPinned(desk, "Diverged"));
        desk.find<QPushButton>("remedy").click();
        desk.waitUntilIdle();
        QCOMPARE(desk.label("runName"), "tiny-2");
        const std::vector<ChartPoint> rates = desk.line("rateChart", "Used");
        VERIFY_NEAR(rates.at(11).y, 0.01, 1e-9);
        VERIFY_NEAR(rates.at(12).y, 0.001, 1e-9);
    }

    void aBatchNormGapIsClosedWithOneClick()
    {
        Desk desk;
        change(desk, {R"(model.layers=[{"type": "flatten"}, {"type": "dense", "units": 16},
                          {"type": "batch_norm", "decay": 0.9999}, {"type": "relu"}, {"type": "dense", "units": 16},
                          {"type": "batch_norm", "decay": 0.9999}, {"type": "relu"}, {"type": "dense", "units": 3}])",
                      R"(data.scale={"mean": [-20], "std": [1]})", "training.epochs=40", "training.recalibrate=false"});
        desk.trainToTheEnd();
        QVERIFY(isPinned(desk, "Batch-norm gap"));
        const RunData run = *desk.window().session()->shown();
        const RunMessage finding = *std::ranges::find(run.messages, "batch_norm_gap", &RunMessage::topic);
        const double before = *run.record.best.find("validation/loss");
        VERIFY_CONTAINS(desk.pageText(), finding.evidence);
        VERIFY_CONTAINS(desk.pageText(), "Recalibrate the statistics, and set “Recalibrate” (on the Train page)");

        desk.find<QPushButton>("remedy").click();
        desk.waitUntilIdle();
        QVERIFY(isPinned(desk, "Recalibrated"));
        QVERIFY(desk.find<QWidget>("finding").isHidden());
        QVERIFY(*RunFolder(desk.scratch() / "runs/tiny-2").record().best.find("validation/loss") < before / 2);
        QCOMPARE(RunFolder(desk.scratch() / "runs/tiny-2").record().parentStep, run.record.steps);
    }

    void aFullDiskPausesTheRunUntilThereIsRoom()
    {
        Desk desk;
        trainWithoutEnd(desk);
        {
            const test::SizeLimit limit;
            test::SizeLimit::set(fs::file_size(desk.scratch() / "runs/tiny-1/metrics.csv"));
            QTRY_COMPARE(desk.label("runState"), "Disk full");
            VERIFY_CONTAINS(desk.pageText(), "once there is room");
        }
        const std::size_t paused = stepsDrawn(desk);
        QTRY_VERIFY(stepsDrawn(desk) > paused + 1);
        QVERIFY(desk.find<Notice>("runFailure").isHidden());
        desk.trigger("stop");
        desk.waitUntilIdle();
        QCOMPARE(RunFolder(desk.scratch() / "runs/tiny-1").curves().at("train/loss").size(), stepsDrawn(desk));
    }

    void anotherProgramsRunIsFollowedSteeredAndResumedAfterItDies()
    {
        Desk desk;
        QProcess trainer;
        trainer.start(QCoreApplication::applicationDirPath() + "/../bin/strata-cli",
                      {"train", desk.path("tiny.json"), "--out", desk.path("elsewhere"), "--threads", "1", "--set",
                       QString("training.epochs=") + endless});
        QTRY_VERIFY_WITH_TIMEOUT(isRunFolder(desk.scratch() / "elsewhere"), patience);
        desk.window().openPaths({desk.path("elsewhere")});
        QTRY_VERIFY(stepsDrawn(desk) > 0);
        QCOMPARE(desk.label("runState"), "Running elsewhere");
        const std::size_t first = stepsDrawn(desk);
        desk.trigger("changeRate");
        confirm(desk, "rateForm");
        QTRY_VERIFY(stepsDrawn(desk) > first && isPinned(desk, "Rate changed"));

        trainer.kill();
        trainer.waitForFinished();
        QTRY_COMPARE(desk.label("runState"), "Interrupted");
        const std::size_t killed = stepsDrawn(desk);
        desk.trigger("resume");
        QTRY_VERIFY_WITH_TIMEOUT(stepsDrawn(desk) > killed, patience);
        desk.trigger("stop");
        desk.waitUntilIdle();
        QCOMPARE(stepsDrawn(desk), RunFolder(desk.scratch() / "elsewhere").record().steps);
    }

    void closingCanLeaveARunTraining()
    {
        Desk desk;
        const fs::path folder = desk.scratch() / "runs/tiny-1";
        // Whatever fails, no trainer may outlive the test.
        const auto end = qScopeGuard([&] { test::inputErrorOf([&] { sendOrder(folder, {Order::Kind::Stop}); }); });
        trainWithoutEnd(desk);
        desk.answer(QMessageBox::Ok);
        desk.window().close();
        QTRY_VERIFY(!desk.window().isVisible());
        const std::size_t closed = stepsDrawn(desk);

        desk.restart();
        desk.clickRun(0);
        QTRY_VERIFY_WITH_TIMEOUT(stepsDrawn(desk) > closed, patience);
        QCOMPARE(desk.label("runState"), "Running elsewhere");
        desk.trigger("stopElsewhere");
        QTRY_COMPARE(desk.label("runState"), "Stopped");
        QTRY_VERIFY(!RunLock::isHeld(folder));
    }

    void unsavedEditsComeBackAfterACrashAlone()
    {
        Desk desk;
        const QDir copies(desk.path("state/strata/unsaved"));
        const auto listed = [&] { return QDir(copies.path()).entryList({"*.json"}); };
        desk.showPage("Train");
        desk.type("epochs", "7");
        QTRY_COMPARE(listed().size(), 1);
        const std::string copy = readFile(copies.filePath(listed().front()).toStdString());

        MainWindow second(desk.scratch() / "runs");
        second.begin({});
        QVERIFY2(!second.document()->isModified(), "The first window still holds its edits.");
        desk.restart();
        QVERIFY(listed().isEmpty());

        desk.scratch().write("state/strata/unsaved/left.json", copy);
        desk.window().begin({});
        const Document& document = *desk.window().document();
        QCOMPARE(document.filePath(), desk.path("tiny.json"));
        QCOMPARE(document.experiment().training.settings.integer("epochs"), 7);
        desk.trigger("undo");
        QCOMPARE(document.experiment().training.settings.integer("epochs"), 4);
        QTRY_VERIFY(listed().isEmpty());

        desk.scratch().write("state/strata/unsaved/cut.json", copy.substr(0, 40));
        desk.window().begin({});
        VERIFY_CONTAINS(desk.find<Notice>("windowNotice").text().toStdString(), "cut.json.unreadable");
    }

    void anExportedModelIsImportedWithDataAndFineTuned()
    {
        Desk desk;
        const Notice& notice = desk.find<Notice>("windowNotice");
        desk.trainToTheEnd();
        desk.window().findChild<ExchangeCommands*>()->exportModel(desk.path("model.onnx"));
        QTRY_VERIFY(fs::exists(desk.scratch() / "model.onnx") && !notice.text().startsWith("Exporting"));

        desk.scratch().write("cut.onnx", readFile(desk.scratch() / "model.onnx").substr(0, 100));
        desk.window().openPaths({desk.path("cut.onnx")});
        QTRY_VERIFY(notice.text().contains("not imported"));
        QCOMPARE(desk.window().document()->title(), "tiny.json");

        desk.window().openPaths({desk.path("tiny-images-idx3-ubyte"), desk.path("model.onnx")});
        QTRY_VERIFY(desk.window().document()->filePath().isEmpty());
        const double trained = desk.line("lossChart", "Training").back().y;
        desk.trainToTheEnd();
        QCOMPARE(desk.label("runState"), "Finished");
        QVERIFY(desk.line("lossChart", "Training").front().y < 3 * trained);
    }
};

STRATA_TEST(RunLifeTest)
#include "RunLifeTest.moc"

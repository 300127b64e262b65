#include "core/Files.h"
#include "core/Random.h"
#include "data/Fixtures.h"
#include "desktop/Manual.h"
#include "evaluation/CrossValidation.h"
#include "monitor/RunOutline.h"
#include "report/ReportFacts.h"
#include "runs/Export.h"
#include "runs/store/RunFolder.h"
#include "samples/SampleGrid.h"
#include "session/Document.h"
#include "session/RunListModel.h"
#include "session/RunQueue.h"
#include "session/RunSession.h"
#include "window/Desk.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>
#include <QTreeView>
#include <QUndoStack>
#include <fmt/core.h>

using namespace strata;

/// Whole jobs, from the data to what the user takes away.
class JobsTest : public QObject {
    Q_OBJECT

    static constexpr int longWait = 60'000;

    /// Noise with a bright row, at the top or at the bottom.
    static std::string stripe(int seed, bool isTop)
    {
        Random random(seed, Purpose::Synthesis);
        std::vector<std::uint8_t> pixels(64);
        for (int at = 0; at < 64; ++at)
            pixels[at] = static_cast<std::uint8_t>(random.below(60) + (at / 8 == (isTop ? 1 : 6) ? 190 : 0));
        return test::imageBytes(8, 8, pixels);
    }

    /// 40 of each class, of which the first `spoiled` lie in the other's folder, and 6 new ones.
    static void openStripes(test::Desk& desk, int spoiled)
    {
        for (int at = 0; at < 80; ++at) {
            const bool isTop = at % 2 == 0;
            desk.scratch().write(fmt::format("stripes/{}/{}{}.png", isTop == (at >= spoiled) ? "top" : "bottom",
                                             at < spoiled ? "spoiled" : "", at),
                                 stripe(at, isTop));
        }
        for (int at = 0; at < 6; ++at)
            desk.scratch().write(fmt::format("new/{}.png", at), stripe(100 + at, at < 4));
        desk.scratch().write("stripes.json", R"({"format": 1, "model": {"input": [8, 8, 1], "layers": [
            {"type": "conv", "filters": 4, "kernel": 3}, {"type": "flatten"}, {"type": "dense", "units": 2}]},
            "data": {"train": "stripes", "validation": 0.2},
            "training": {"learning_rate": 0.01, "batch_size": 16, "epochs": 4}})");
        desk.window().openPaths({desk.path("stripes.json")});
    }

    static void showTab(test::Desk& desk, const QString& title)
    {
        for (QTabWidget* tabs : desk.find<QTabWidget>("pages").findChildren<QTabWidget*>()) {
            for (int at = 0; at < tabs->count(); ++at) {
                if (tabs->tabText(at).startsWith(title) && tabs->isTabVisible(at) && tabs->isVisible())
                    return tabs->setCurrentIndex(at);
            }
        }
        QFAIL(qPrintable("No tab " + title));
    }

    /// Presses a button, and answers its file dialog.
    static void saveWith(test::Desk& desk, const QString& text, const std::string& name)
    {
        for (QPushButton* button : desk.page()->findChildren<QPushButton*>()) {
            if (button->text().startsWith(text) && button->isVisible())
                button->click();
        }
        auto* dialog = desk.page()->findChild<QFileDialog*>();
        QVERIFY(dialog);
        emit dialog->fileSelected(desk.path(name));
        delete dialog;
    }

    static void press(QWidget& view, Qt::Key key)
    {
        view.activateWindow();
        view.setFocus();
        QTRY_VERIFY(view.hasFocus());
        QTest::keyClick(&view, key);
    }

    static QStringList lines(const std::filesystem::path& file)
    {
        return QString::fromStdString(readFile(file)).trimmed().split('\n');
    }

    static const Corrections& corrections(test::Desk& desk)
    {
        return desk.window().document()->experiment().data.corrections;
    }

private slots:
    void spoiledLabelsAreFoundFixedAndTrainedWith()
    {
        test::Desk desk;
        openStripes(desk, 4);
        desk.trainToTheEnd();
        desk.showPage("Inspect");
        QTRY_VERIFY(!desk.find<SampleGrid>("judged").tiles().empty());
        showTab(desk, "Labels");
        auto& doubted = desk.find<SampleGrid>("doubted");
        QTRY_COMPARE(doubted.tiles().size(), 4U);
        for (const Tile& tile : doubted.tiles())
            QVERIFY(tile.name.contains("spoiled"));
        doubted.selectAll();
        press(doubted, Qt::Key_A);
        QCOMPARE(corrections(desk).size(), 4U);
        QCOMPARE(doubted.badge(0).toStdString(), "→ " + *doubted.tiles().front().suggestion);
        desk.window().document()->undoStack()->undo();
        QVERIFY(corrections(desk).empty() && doubted.badge(0).isEmpty());
        desk.window().document()->undoStack()->redo();
        desk.trigger("save");
        QCOMPARE(loadExperiment(desk.scratch() / "stripes.json").data.corrections.size(), 4U);

        desk.trainToTheEnd();
        QCOMPARE(RunFolder(desk.window().session()->shown()->folder).experiment().data.corrections.size(), 4U);
        desk.showPage("Inspect");
        QTRY_VERIFY(desk.label("labelsHint").startsWith("Every sample"));
        QVERIFY(std::filesystem::exists(desk.scratch() / "stripes/bottom/spoiled0.png"));
    }

    void theDataPageCorrectsWithoutMovingItsSamples()
    {
        test::Desk desk;
        openStripes(desk, 0);
        desk.showPage("Data");
        showTab(desk, "Samples");
        auto& grid = desk.find<SampleGrid>("samples");
        QTRY_VERIFY(!grid.tiles().empty());
        const QString name = grid.tiles()[2].name;
        grid.setCurrentRow(2);
        press(grid, Qt::Key_Delete);
        QTRY_VERIFY(desk.label("facts").startsWith("79 samples"));
        QCOMPARE(grid.tiles()[2].name, name);
        QCOMPARE(grid.badge(2), "excluded");
        press(grid, grid.tiles()[2].label == "top" ? Qt::Key_1 : Qt::Key_2);
        QCOMPARE(corrections(desk).at(0).label, grid.tiles()[2].label == "top" ? "bottom" : "top");
        QTRY_VERIFY(desk.label("facts").startsWith("80 samples"));
        press(grid, Qt::Key_Backspace);
        QVERIFY(corrections(desk).empty());

        QTest::qWait(600); // The files are looked at when the data has opened again.
        desk.scratch().write("stripes/top/late.png", stripe(200, true));
        QTRY_VERIFY_WITH_TIMEOUT(desk.label("facts").startsWith("81 samples"), longWait);
    }

    void aFolderIsSortedAndAcceptedAndTheModelHandedOver()
    {
        test::Desk desk;
        openStripes(desk, 0);
        desk.trainToTheEnd();
        desk.showPage("Inspect");
        desk.window().openPaths({desk.path("new")});
        auto& grid = desk.find<SampleGrid>("predicted");
        QTRY_COMPARE(grid.tiles().size(), 6U);
        saveWith(desk, "Copy into", "sorted");
        QTRY_VERIFY(std::filesystem::exists(desk.scratch() / "sorted/bottom/5.png"));
        QCOMPARE(QDir(desk.path("sorted/top")).entryList(QDir::Files),
                 (QStringList{"0.png", "1.png", "2.png", "3.png"}));
        QTRY_VERIFY(desk.pageText().find("Copied 6") != std::string::npos);
        saveWith(desk, "Save as CSV", "own.csv");
        QTRY_VERIFY(std::filesystem::exists(desk.scratch() / "own.csv"));
        const QStringList own = lines(desk.scratch() / "own.csv");
        QCOMPARE(own.front(), "input,prediction,confidence,probability_bottom,probability_top");

        desk.choose("predictedClass", "bottom");
        QTRY_COMPARE(grid.tiles().size(), 2U);
        grid.selectAll();
        press(grid, Qt::Key_A);
        QCOMPARE(corrections(desk).at(0).sample, "new/4.png");
        QCOMPARE(grid.badge(0), "+ bottom");
        press(grid, Qt::Key_2);
        QCOMPARE(corrections(desk).size(), 2U);
        desk.window().openPaths({desk.path("stripes/bottom")});
        QTRY_COMPARE(grid.tiles().size(), 40U);
        QVERIFY(!grid.tiles().front().correction);
        desk.showPage("Data");
        QTRY_VERIFY(desk.label("facts").startsWith("82 samples"));

        const std::filesystem::path exported = desk.scratch() / "stripes.onnx";
        exportRun(RunFolder(desk.window().session()->shown()->folder), exported);
        QVERIFY(readFile(exported).find(desk.path("").toStdString()) == std::string::npos);
        std::filesystem::remove_all(desk.scratch() / "stripes");
        test::Desk other;
        other.window().openPaths({QString::fromStdString(exported)});
        QTRY_COMPARE(other.find<QComboBox>("predictor").currentText(), "stripes.onnx");
        other.window().openPaths({desk.path("new")});
        QTRY_COMPARE(other.find<SampleGrid>("predicted").tiles().size(), 6U);
        saveWith(other, "Save as CSV", "theirs.csv");
        QTRY_VERIFY(std::filesystem::exists(other.scratch() / "theirs.csv"));
        const QStringList theirs = lines(other.scratch() / "theirs.csv");
        for (int row = 1; row <= 6; ++row) {
            QCOMPARE(theirs.at(row).section(',', 0, 1), own.at(row).section(',', 0, 1));
            VERIFY_NEAR(theirs.at(row).section(',', 3, 3).toDouble(), own.at(row).section(',', 3, 3).toDouble(), 1e-3);
        }
        other.window().document()->reset({});
        QVERIFY(other.find<SampleGrid>("predicted").tiles().empty());
    }

    void foldsArePooledReportedAndPredictTogether()
    {
        test::Desk desk;
        openStripes(desk, 8);
        desk.showPage("Compare");
        showTab(desk, "Queue");
        desk.find<QCheckBox>("crossValidate").setChecked(true);
        desk.find<QSpinBox>("folds").setValue(4);
        desk.find<QPushButton>("addToQueue").click();
        QTRY_VERIFY_WITH_TIMEOUT(desk.find<QPushButton>("pooledResults").isEnabled() &&
                                     desk.find<QPushButton>("pooledResults").isVisible(),
                                 longWait);
        desk.find<QPushButton>("pooledResults").click();
        const QAbstractItemModel* table = desk.find<QTreeView>("folds").model();
        QTRY_VERIFY_WITH_TIMEOUT(table->rowCount() > 0, longWait);
        QCOMPARE(table->headerData(7, Qt::Horizontal), "Fold 3");
        QVERIFY(!table->match(table->index(0, 0), Qt::DisplayRole, "Specificity").isEmpty());
        // The eight spoiled labels are all that a sound model gets wrong.
        const ReportFacts facts = gatherReportFacts(desk.window().session()->shown()->folder);
        QCOMPARE(facts.analysis->scoredSamples.size(), 80U);
        const Estimate accuracy = facts.crossValidation->estimates.at("accuracy");
        QCOMPARE(accuracy.value, 0.9);
        QVERIFY(accuracy.low > 0.78 && accuracy.low < 0.84 && accuracy.high > 0.94 && accuracy.high < 0.98);

        desk.window().openPaths({desk.path("new")});
        QTRY_COMPARE(desk.find<QComboBox>("predictor").currentText(), "All 4 folds together");
        QTRY_COMPARE(desk.find<QComboBox>("predictedClass").itemText(2), "top (4)");
    }

    void pricesAreSavedBesideTheirIds()
    {
        std::string table = "id,area,price\n";
        for (int row = 0; row < 80; ++row)
            table += fmt::format("H{},{},{}\n", row, 40 + row, 3000 * (40 + row));
        test::Desk desk;
        desk.scratch().write("houses.csv", table);
        desk.scratch().write("new.csv", "area,id\n100,=N1\n50,N2\n");
        desk.trigger("new");
        desk.window().openPaths({desk.path("houses.csv")});
        QTRY_VERIFY_WITH_TIMEOUT(desk.find<QPushButton>("trainSuggestion").isVisible(), longWait);
        desk.find<QPushButton>("trainSuggestion").click();
        desk.waitUntilIdle();
        desk.showPage("Predict");
        desk.window().openPaths({desk.path("new.csv")});
        QTRY_COMPARE(desk.label("listedCount"), "2 of 2");
        saveWith(desk, "Save as CSV", "new.csv");
        QTRY_VERIFY(desk.pageText().find("never overwritten") != std::string::npos);
        saveWith(desk, "Save as CSV", "prices.csv");
        QTRY_VERIFY(std::filesystem::exists(desk.scratch() / "prices.csv"));
        const QStringList saved = lines(desk.scratch() / "prices.csv");
        QCOMPARE(saved.at(0), "input,prediction,confidence,id");
        QCOMPARE(saved.at(1).section(',', 3), "'=N1");
        VERIFY_NEAR(saved.at(1).section(',', 1, 1).toDouble(), 300'000, 10'000);
        VERIFY_NEAR(saved.at(2).section(',', 1, 1).toDouble(), 150'000, 10'000);
    }

    void runsAreGroupedSearchedAndReopened()
    {
        test::Desk desk;
        desk.trainToTheEnd();
        openStripes(desk, 0);
        desk.trainToTheEnd();
        const auto* outline = desk.window().findChild<RunOutline*>();
        QTRY_COMPARE(outline->rowCount(), 4);
        QCOMPARE(outline->index(0).data(), "stripes");
        desk.find<QLineEdit>("runSearch").setText("tiny");
        QCOMPARE(outline->rowCount(), 2);

        const std::filesystem::path run = desk.window().session()->shown()->folder;
        desk.showPage("Inspect");
        QVERIFY(desk.window().close());
        desk.restart();
        desk.window().begin({});
        QCOMPARE(desk.window().document()->filePath(), desk.path("stripes.json"));
        QTRY_VERIFY(desk.window().session()->shown() && desk.window().session()->shown()->folder == run);
        QVERIFY(desk.find<QWidget>("inspectTabs").parentWidget()->parentWidget()->isVisible());
    }

    void aRunGoesToTheTrashOnlyIfTheUserAgrees()
    {
        test::Desk desk;
        desk.trainToTheEnd();
        desk.clickRun(0);
        desk.answer(QMessageBox::Cancel);
        desk.trigger("trashListed");
        QCOMPARE(desk.asked(), 1);
        QCOMPARE(listRuns(desk.scratch() / "runs").size(), 1U);
    }

    void otherDataDropsATemplatesTestSetAtOnce()
    {
        test::Desk desk;
        desk.window().document()->reset(loadTemplate(":/templates/mlp.json"));
        QVERIFY(desk.window().document()->experiment().data.test.isGiven());
        desk.showPage("Data");
        desk.type("path", "mine.csv");
        const Data& typed = desk.window().document()->experiment().data;
        QCOMPARE(typed.train.paths.front(), "mine.csv");
        QVERIFY(!typed.test.isGiven() && typed.classes.empty());
    }

    void aCheckDoesNotOutliveItsPath()
    {
        test::Desk desk;
        desk.showPage("Data");
        desk.find<QPushButton>("check").click();
        QTRY_COMPARE(desk.find<QPushButton>("check").text(), "Check again");
        desk.type("path", "other.csv");
        QCOMPARE(desk.find<QPushButton>("check").text(), "Check the data");
    }

    void escapeLeavesTheStartPage()
    {
        test::Desk desk;
        desk.trigger("new");
        QVERIFY(!desk.page()->isVisible());
        QTest::keyClick(&desk.window(), Qt::Key_Escape);
        QTRY_VERIFY(desk.page()->isVisible());
    }

    void helpOpensTheManual()
    {
        test::Desk desk;
        QTest::keyClick(&desk.window(), Qt::Key_F1);
        const auto* manual = desk.window().findChild<Manual*>();
        QVERIFY(manual && manual->toPlainText().contains("A desktop workbench"));
        const QList<QAction*> pages = desk.window().menuBar()->actions().last()->menu()->actions();
        QSet<QString> shown;
        for (QAction* page : pages) {
            page->trigger();
            QVERIFY2(manual->toPlainText().size() > 1000, qPrintable(page->text()));
            shown << manual->toPlainText();
        }
        QCOMPARE(shown.size(), std::ranges::count(pages, false, &QAction::isSeparator));
    }
};

STRATA_TEST(JobsTest)
#include "JobsTest.moc"

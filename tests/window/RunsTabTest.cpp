#include "charts/LineChart.h"
#include "charts/ScatterChart.h"
#include "common/TableCopy.h"
#include "core/Files.h"
#include "exchange/tensorboard/Writing.h"
#include "runs/store/RunFolder.h"
#include "runtable/CurveLines.h"
#include "session/Document.h"
#include "session/RunQueue.h"
#include "session/RunSession.h"
#include "window/Desk.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QScopeGuard>
#include <QStandardItemModel>
#include <QTreeView>

using namespace strata;
using namespace strata::test;

namespace {

namespace fs = std::filesystem;
constexpr int patience = 60'000;

RunQueue& queueOf(Desk& desk)
{
    return *desk.window().session()->queue();
}

void showTab(Desk& desk, const char* tab)
{
    desk.showPage("Compare");
    qobject_cast<QTabWidget*>(desk.page())->setCurrentWidget(&desk.find<QWidget>(tab));
}

void vary(Desk& desk, const QString& key, const QString& values)
{
    if (!desk.page()->findChildren<QLineEdit*>("axisValues").back()->text().isEmpty())
        desk.find<QPushButton>("addAxis").click();
    desk.page()->findChildren<QComboBox*>("axisKey").back()->setEditText(key);
    QTest::keyClicks(desk.page()->findChildren<QLineEdit*>("axisValues").back(), values);
}

void addAndWait(Desk& desk)
{
    const std::size_t before = queueOf(desk).sweeps().size();
    desk.find<QPushButton>("addToQueue").click();
    QTRY_COMPARE_WITH_TIMEOUT(queueOf(desk).sweeps().size(), before + 1, patience);
    QTRY_COMPARE_WITH_TIMEOUT(queueOf(desk).runsLeft(), 0, patience);
}

/// Through the chart's own menu and its file dialog.
std::string exported(Desk& desk, const char* chart, const QString& ending)
{
    const fs::path file = desk.scratch() / (std::string(chart) + '.' + ending.toStdString());
    auto& widget = desk.find<QWidget>(chart);
    for (QAction* action : widget.actions()) {
        if (action->text().remove('&').contains(ending.toUpper()))
            action->trigger();
    }
    auto* dialog = widget.findChildren<QFileDialog*>().back();
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(file.string()));
    static_cast<QDialog*>(dialog)->accept();
    return QTest::qWaitFor([&] { return fs::exists(file); }) ? readFile(file) : "";
}

QStringList rowsOf(Desk& desk, const char* table)
{
    return tableText(desk.find<QTreeView>(table), TableFormat::Csv).split('\n', Qt::SkipEmptyParts);
}

Sweep sweepOf(Desk& desk, const std::string& title, const std::string& key, const std::string& values)
{
    return planSweep(title, desk.window().document()->experiment(), {.axes = {parseAxis(key, values)}});
}

std::vector<MetricPoint> curveOf(const std::vector<double>& values)
{
    std::vector<MetricPoint> curve;
    curve.reserve(values.size());
    for (const double value : values)
        curve.push_back({.step = std::ssize(curve) + 1, .value = value});
    return curve;
}

} // namespace

class RunsTabTest : public QObject {
    Q_OBJECT

private slots:
    void takesASweepToAFigure()
    {
        Desk desk;
        for (const char* table : {"runTable", "queue", "results"})
            new QAbstractItemModelTester(desk.find<QTreeView>(table).model(), &desk.window());
        showTab(desk, "queueTab");
        vary(desk, "conv.filters", "2, 4, 0");
        desk.find<QPushButton>("addToQueue").click();
        QTRY_VERIFY(desk.label("sweepSummary").contains("conv.filters=0"));
        QVERIFY(queueOf(desk).sweeps().empty());

        desk.type("axisValues", "2, 4, 8");
        vary(desk, "training.batch_size", "8, 32");
        QVERIFY(desk.label("sweepSummary").startsWith("6 runs"));
        desk.find<QWidget>("axisValues").setFocus();
        for (const char* next : {"", "axisKey", "axisValues", "", "addAxis", "search", "seeds"}) {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            QCOMPARE(QApplication::focusWidget()->objectName(), next);
        }
        addAndWait(desk);
        QCOMPARE(rowsOf(desk, "results").size(), 7);
        QCOMPARE(rowsOf(desk, "results").filter(",Best").size(), 1);

        desk.find<QPushButton>("compareCurves").click();
        QTRY_COMPARE(desk.chart("curves").lines.size(), 6);
        QVERIFY(rowsOf(desk, "runTable").front().endsWith("State,conv.filters,batch_size,Note"));
        const auto points = desk.line("curves", "conv.filters 8, batch_size 32");
        const auto logged = RunFolder(desk.scratch() / "runs/tiny-6").curves().at("validation/accuracy");
        QCOMPARE(points.size(), 4);
        QCOMPARE(points.back().y, logged.back().value);
        const auto& dots = desk.find<ScatterChart>("tradeoff").points();
        QCOMPARE(dots.size(), 6);
        QVERIFY(dots[0].leads || dots[1].leads);

        const std::string svg = exported(desk, "curves", "svg");
        for (const char* text : {"conv.filters 2, batch_size 8", "Validation accuracy", "Epoch"})
            VERIFY_CONTAINS(svg, text);
        QVERIFY(exported(desk, "curves", "pdf").starts_with("%PDF"));
        const QImage picture = QImage::fromData(QByteArray::fromStdString(exported(desk, "curves", "png")));
        QVERIFY(picture.width() >= 1920 && !picture.allGray());
        QCOMPARE(std::ranges::count(exported(desk, "curves", "csv"), '\n'), 1 + 6 * 4);
        VERIFY_CONTAINS(exported(desk, "tradeoff", "svg"), "Pareto front");
    }

    void takesFiveFoldsToAFigure()
    {
        Desk desk;
        showTab(desk, "queueTab");
        desk.find<QCheckBox>("crossValidate").click();
        addAndWait(desk);
        const QStringList rows = rowsOf(desk, "results");
        QCOMPARE(rows.size(), 7);
        VERIFY_CONTAINS(rows.front().toStdString(), "Fold,Test accuracy,Test AUC,Test loss,Validation accuracy");
        QVERIFY(rows.back().startsWith("Mean of 5") && rows.back().count("±") == 4);

        desk.find<QPushButton>("compareCurves").click();
        QTRY_VERIFY(desk.chart("curves").lines.size() == 1 && desk.chart("curves").lines[0].members.size() == 5);
        desk.choose("curveMetric", "validation/loss");
        QTRY_COMPARE(desk.chart("curves").yAxis.title, "Validation loss");
        double sum = 0;
        for (const RunFolder& run : listRuns(desk.scratch() / "runs"))
            sum += run.curves().at("validation/loss").front().value;
        const ChartLine& mean = desk.chart("curves").lines.at(0);
        QCOMPARE(mean.raw.points().front().y, sum / 5);
        QVERIFY(mean.bandHigh.points().front().y > sum / 5);
        VERIFY_CONTAINS(exported(desk, "curves", "svg"), "(n = 5)");
        VERIFY_CONTAINS(exported(desk, "curves", "csv"), "Line,Epoch,Validation loss,Deviation\n");

        desk.find<QCheckBox>("mergeRepeats").click();
        QTRY_COMPARE(desk.chart("curves").lines.size(), 5);
    }

    void sortsFiltersRenamesAndTrashes()
    {
        Desk desk;
        // The trash is the scratch folder's own.
        const auto restore = qScopeGuard([home = qgetenv("HOME")] { qputenv("HOME", home); });
        qputenv("HOME", desk.path("").toUtf8());
        qputenv("XDG_DATA_HOME", desk.path("").toUtf8());
        showTab(desk, "runsTab");
        queueOf(desk).add(sweepOf(desk, "tiny", "model.layers.conv.filters", "16,2,4"));
        QTRY_COMPARE_WITH_TIMEOUT(queueOf(desk).runsLeft(), 0, patience);
        QTRY_COMPARE(rowsOf(desk, "runTable").filter("Finished").size(), 3);
        QTRY_VERIFY(desk.chart("curves").find("conv.filters 4"));
        const int colour = desk.chart("curves").find("conv.filters 4")->style.colour;

        auto& table = desk.find<QTreeView>("runTable");
        const auto nameAt = [&](int row) { return table.model()->index(row, 0).data().toString(); };
        table.sortByColumn(table.model()->columnCount() - 2, Qt::DescendingOrder);
        QCOMPARE((QStringList{nameAt(0), nameAt(1), nameAt(2)}), (QStringList{"tiny-1", "tiny-3", "tiny-2"}));

        table.setCurrentIndex(table.model()->index(0, 0));
        for (const auto& [action, text] : {std::pair("renameRun", "=wide"), std::pair("annotateRun", "too slow")}) {
            desk.trigger(action);
            QLineEdit* editor = table.findChildren<QLineEdit*>().back();
            QTest::keyClicks(editor, text);
            QTest::keyClick(editor, Qt::Key_Return);
            QTRY_VERIFY(rowsOf(desk, "runTable")[1].contains(text));
        }
        QVERIFY(rowsOf(desk, "runTable")[1].startsWith("'=wide,"));
        desk.type("runFilter", "slow");
        QCOMPARE(table.model()->rowCount(), 1);
        desk.type("runFilter", "filters=2");
        QCOMPARE(nameAt(0), "tiny-2");

        table.setCurrentIndex(table.model()->index(0, 0));
        desk.trigger("trashRuns");
        desk.type("runFilter", "");
        QTRY_COMPARE(desk.chart("curves").lines.size(), 2);
        QVERIFY(isRunFolder(desk.scratch() / "Trash/files/tiny-2"));
        QTRY_VERIFY(desk.chart("curves").find("conv.filters 4"));
        QCOMPARE(desk.chart("curves").find("conv.filters 4")->style.colour, colour);

        desk.restart();
        showTab(desk, "runsTab");
        QTRY_COMPARE(rowsOf(desk, "runTable").filter("=wide").filter("too slow").size(), 1);
    }

    void keepsTheQueueAndItsOrderOverARestart()
    {
        Desk desk;
        showTab(desk, "queueTab");
        queueOf(desk).add(sweepOf(desk, "endless", "training.epochs", "1000000"));
        queueOf(desk).add(sweepOf(desk, "second", "training.epochs", "1"));
        queueOf(desk).add(sweepOf(desk, "third", "data.train", "gone,tiny-images-idx3-ubyte"));
        QTRY_VERIFY(isRunFolder(desk.scratch() / "runs/endless-1"));
        desk.find<QTreeView>("queue").setCurrentIndex(desk.find<QTreeView>("queue").model()->index(2, 0));
        desk.trigger("moveSweepUp");
        RunSession another(desk.scratch() / "runs");
        QVERIFY(!another.queue()->add(sweepOf(desk, "late", "training.epochs", "1")));

        desk.restart();
        showTab(desk, "queueTab");
        QTRY_COMPARE(rowsOf(desk, "queue").filter("Held").size(), 3);
        QVERIFY(rowsOf(desk, "queue")[2].startsWith("third"));
        desk.find<QPushButton>("startQueue").click();
        desk.trigger("stop");
        QTRY_COMPARE(rowsOf(desk, "queue").filter("Held").size(), 3);

        desk.find<QPushButton>("startQueue").click();
        desk.trigger("skipRun");
        QTRY_COMPARE_WITH_TIMEOUT(queueOf(desk).runsLeft(), 0, patience);
        std::vector<TrialState> states;
        for (const Sweep& sweep : queueOf(desk).sweeps())
            std::ranges::transform(sweep.trials, std::back_inserter(states), &Trial::state);
        using enum TrialState;
        QCOMPARE(states, (std::vector{Skipped, Failed, Finished, Finished}));
        QCOMPARE(desk.page()->objectName(), "comparePage");
    }

    void leavesADamagedQueueAlone()
    {
        Desk desk;
        const fs::path file = desk.scratch().write("runs/.queue/queue.json", "{\"format\": 1, \"swe");
        const Sweep sweep = sweepOf(desk, "tiny", "training.epochs", "1");
        desk.restart();
        showTab(desk, "queueTab");
        QVERIFY(!queueOf(desk).add(sweep));
        VERIFY_CONTAINS(desk.pageText(), "queue.json");
        QCOMPARE(readFile(file), "{\"format\": 1, \"swe");
    }

    void averagesWithoutLosingAnything()
    {
        const auto flat = curveOf({2, 2, 2, 2, 2});
        const auto wild = curveOf({4, 4, 900, NAN});
        const ChartLine line = lineOf(std::vector{&flat, &wild}, {"train/loss", CurveAxis::Step, 0.9});
        QCOMPARE(line.smoothed.points()[0].y, 3.0);
        QCOMPARE(line.smoothed.points()[1].y, 3.0);
        QCOMPARE(line.bandHigh.points()[1].y, 3 + std::sqrt(2.0));
        QVERIFY(std::isnan(line.raw.points()[3].y));
        QVERIFY(line.raw.points()[4] == (ChartPoint{5, 2}));
        QVERIFY(Chart{.lines = {line}}.yRange().high > 900);
        QVERIFY(lineOf(std::vector{&wild}, {"validation/accuracy", CurveAxis::Step}).best == (ChartPoint{3, 900}));
        QVERIFY(lineOf(std::vector{&wild}, {"validation/loss", CurveAxis::Step}).best == (ChartPoint{1, 4}));
    }

    void copiesTablesWithLabelsAsText()
    {
        QStandardItemModel model;
        model.setHorizontalHeaderLabels({"Name", "Hidden", "Count"});
        model.appendRow({new QStandardItem("=a|b_1, 5%"), new QStandardItem("x"), new QStandardItem("-1,234")});
        model.item(0, 2)->setTextAlignment(Qt::AlignRight);
        QTreeView view;
        view.setModel(&model);
        view.hideColumn(1);
        QCOMPARE(tableText(view, TableFormat::Csv), "Name,Count\n\"'=a|b_1, 5%\",-1234\n");
        QCOMPARE(tableText(view, TableFormat::Markdown),
                 "| Name | Count |\n| --- | --: |\n| =a\\|b\\_1, 5% | -1,234 |\n");
        QCOMPARE(tableText(view, TableFormat::Latex),
                 "\\begin{tabular}{lr}\n\\hline\nName & Count \\\\\n\\hline\n=a\\textbar{}b\\_1, 5\\% & -1,234 \\\\\n"
                 "\\hline\n\\end{tabular}\n");
    }

    void drawsTensorBoardLogsBesideItsOwnRuns()
    {
        Desk desk;
        new QAbstractItemModelTester(desk.find<QTreeView>("runTable").model(), &desk.window());
        desk.trainToTheEnd();
        std::string byEpoch;
        std::string byStep;
        for (const int step : {0, 1, 2}) {
            tensorboard::appendScalar(byEpoch, "epoch_accuracy", step, step == 1 ? 0.75 : 0.5);
            tensorboard::appendScalar(byStep, "val_acc", 100 * step, 0.25);
        }
        const fs::path file = desk.scratch().write("log/keras/validation/events.out.tfevents.1", byEpoch);
        desk.scratch().write("log/torch/events.out.tfevents.1", byStep + "cut");

        desk.window().openPaths({desk.path("log")});
        QTRY_COMPARE(desk.chart("curves").lines.size(), 2);
        VERIFY_CONTAINS(desk.pageText(), "torch/events.out.tfevents.1 is cut short");
        QCOMPARE(desk.chart("curves").xAxis.title, "Step");
        QCOMPARE(desk.line("curves", "log/torch").back().x, 200);
        QVERIFY(rowsOf(desk, "runTable")[2].startsWith("log/keras,0.75,0.5,,"));
        QCOMPARE(desk.find<ScatterChart>("tradeoff").points().size(), 2);

        auto& table = desk.find<QTreeView>("runTable");
        table.setCurrentIndex(table.model()->index(0, 0));
        QVERIFY(!desk.find<QAction>("renameRun").isEnabled());
        desk.trigger("trashRuns");
        QTRY_COMPARE(table.model()->rowCount(), 2);
        QVERIFY(fs::exists(desk.scratch() / "log/torch"));
        desk.trigger("drawAllRuns");
        QTRY_COMPARE(desk.line("curves", "tiny-1").size(), 4);
        QCOMPARE(desk.chart("curves").xAxis.title, "Epoch");
        QCOMPARE(desk.line("curves", "log/keras").back().x, 3);

        desk.window().openPaths(
            {QString::fromStdString(desk.scratch().write("other/a.tfevents", "Not events at all"))});
        QTRY_VERIFY(desk.pageText().find("a.tfevents is not a TensorBoard event file") != std::string::npos);
        QCOMPARE(table.model()->rowCount(), 2);
        QCOMPARE(readFile(file), byEpoch);
    }

    void offersExportOnEveryChartAndTable()
    {
        Desk desk;
        const auto offers = [](const QWidget* widget, const char* format) {
            return std::ranges::any_of(widget->actions(), [&](QAction* each) { return each->text().contains(format); });
        };
        for (const QWidget* widget : desk.window().findChildren<QWidget*>()) {
            const auto* table = qobject_cast<const QTreeView*>(widget);
            if (dynamic_cast<const Figure*>(widget) != nullptr)
                QVERIFY2(offers(widget, "SVG"), qPrintable(widget->accessibleName()));
            if (table != nullptr && !table->isHeaderHidden())
                QVERIFY2(offers(widget, "LaTeX"), qPrintable(widget->accessibleName()));
        }
    }
};

STRATA_TEST(RunsTabTest)
#include "RunsTabTest.moc"

#include "models/ModelsTab.h"
#include "common/Controls.h"
#include "core/Files.h"
#include "core/Random.h"
#include "diff/Listings.h"
#include "editor/StackView.h"
#include "models/ComparedModels.h"
#include "models/DiffModel.h"
#include "models/ModelMenu.h"
#include "models/StackedBars.h"
#include "models/Treemap.h"
#include "session/Document.h"
#include "window/Desk.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>
#include <QToolButton>

using namespace strata;
using namespace strata::test;

class ModelsTabTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Desk> m_desk;

    ModelsTab& tab() { return *m_desk->window().findChild<ModelsTab*>(); }
    ComparedModels& models() { return *tab().findChild<ComparedModels*>(); }
    QString notice(const QString& name) { return tab().findChild<Notice*>(name)->text(); }

    /// By its accessible name, or a button by its text.
    template <typename Widget>
    Widget& find(const QString& name)
    {
        for (Widget* widget : tab().findChildren<Widget*>()) {
            if (widget->accessibleName() == name || (widget->isVisible() && widget->property("text") == name))
                return *widget;
        }
        throw std::runtime_error("The tab has no " + name.toStdString());
    }

    void edit(const QString& name)
    {
        m_desk->window().document()->reset(loadTemplate(":/templates/" + name + ".json"));
        m_desk->showPage("Compare");
    }

    void addFromMenu(const QString& text)
    {
        auto* menu = tab().findChild<ModelMenu*>();
        emit menu->aboutToShow();
        const QList<QAction*> actions = menu->findChildren<QAction*>();
        const auto found = std::ranges::find(actions, text, &QAction::text);
        QVERIFY2(found != actions.end(), qPrintable(text));
        (*found)->trigger();
    }

    static void click(PartChart& chart, const std::string& path)
    {
        const std::vector<PartChart::Cell> cells = chart.cells();
        const auto cell = std::ranges::find_if(cells, [&](const auto& each) { return each.part->path == path; });
        QVERIFY2(cell != cells.end(), path.c_str());
        QTest::mouseClick(&chart, Qt::LeftButton, {}, cell->box.center().toPoint());
    }

    QString cell(int row, ComparedModels::Column column) { return models().index(row, column).data().toString(); }

private slots:
    void init()
    {
        m_desk = std::make_unique<Desk>();
        m_desk->window().resize(1280, 720);
        new QAbstractItemModelTester(&models(), &tab());
        new QAbstractItemModelTester(tab().findChild<DiffModel*>(), &tab());
        edit("mnist-cnn");
    }

    void cleanup() { m_desk.reset(); }

    void followsTheEditedModel()
    {
        addFromMenu("Digits CNN");
        QTRY_VERIFY(notice("diffSummary").contains("Their layers are the same"));
        Document* document = m_desk->window().document();
        Experiment wider = document->experiment();
        wider.model.layers[4].settings.set("filters", std::int64_t{128});
        document->edit("Widen", wider);
        QCOMPARE(cell(0, ComparedModels::Parameters), "1,712,426");
        QTRY_VERIFY(notice("diffSummary").contains("854,336 fewer parameters"));
        VERIFY_CONTAINS(csvText(find<StackedBars>("By layer").figureData()), "dense,Dense,1605888");

        wider.model.layers[3].settings.set("size", std::vector{2, 2, 2});
        document->edit("Break", wider);
        VERIFY_CONTAINS(notice("diffSummary").toStdString(), "cannot be compared. Layer max_pool");
        QCOMPARE(cell(0, ComparedModels::Parameters), "");
    }

    void switchesConventionAndMeasure()
    {
        QCOMPARE(cell(0, ComparedModels::Parameters), "858,090");
        QCOMPARE(cell(0, ComparedModels::Optimizer), "1,715,796");
        find<QComboBox>("Convention").setCurrentIndex(1);
        QCOMPARE(cell(0, ComparedModels::Parameters), "857,898");
        VERIFY_CONTAINS(m_desk->label("conventionNotes").toStdString(), "PyTorch leaves out 192 running statistics");
        find<QComboBox>("Measure").setCurrentIndex(1);
        VERIFY_CONTAINS(csvText(find<StackedBars>("By kind").figureData()), "Convolution,10662400");
    }

    void barsAreAsLongAsTheirTotals()
    {
        StackedBars bars(StackedBars::Division::ByLayer);
        bars.resize(600, 300);
        std::vector<ChartedModel> charted;
        for (const std::int64_t amount : {100, 1000, 10'000})
            charted.push_back({"", {.amount = amount, .parts = {{.amount = amount}}}});
        const auto length = [&](int model) { return bars.cells()[model].box.width(); };
        bars.setModels(charted, Measure::Parameters, false);
        VERIFY_NEAR(length(2), 100 * length(0), 1e-6);
        bars.setModels(charted, Measure::Parameters, true);
        QVERIFY(length(0) > 0);
        VERIFY_NEAR(length(2) - length(1), length(1) - length(0), 1e-6);
    }

    void tilesFillTheirAreaInProportion()
    {
        Random random(1, Purpose::Synthesis);
        const QRectF area(10, 20, 400, 250);
        for (int count = 1; count < 30; ++count) {
            std::vector<Part> parts(count);
            double total = 0;
            for (Part& part : parts)
                total += part.amount = random.between(1, 1 << random.between(1, 20));
            const std::vector<QRectF> tiles = tile(parts, area);
            for (int index = 0; index < count; ++index) {
                const QRectF inner = tiles[index].adjusted(1e-6, 1e-6, -1e-6, -1e-6);
                VERIFY_NEAR(tiles[index].width() * tiles[index].height(), 1e5 * parts[index].amount / total, 1e-3);
                QVERIFY(area.contains(inner));
                QCOMPARE(std::ranges::count_if(tiles, [&](const QRectF& other) { return other.intersects(inner); }), 1);
            }
        }
    }

    void drillsIntoABlockAndSelectsItsLayer()
    {
        edit("resnet164");
        Treemap& treemap = *tab().findChild<Treemap*>();
        click(treemap, "stage3");
        QVERIFY(treemap.place().endsWith("stage3"));
        QTest::keyClick(&treemap, Qt::Key_Backspace);
        QVERIFY(!treemap.canGoOut());
        click(treemap, "stage3");
        click(treemap, "stage3.unit.0.conv_1");
        const auto* stack = m_desk->page()->findChild<StackView*>();
        QVERIFY(stack);
        QVERIFY(stack->selectedLayers() == (Selection{{8, 0, 0, 0, 5}}));
    }

    void selectsFromTheKeyboard()
    {
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Right, Qt::Key_Return})
            QTest::keyClick(&find<StackedBars>("By layer"), key);
        QVERIFY(m_desk->page()->findChild<StackView*>()->selectedLayers() == Selection{{4}});
    }

    void everyColumnOfTheDifferenceAddsUp()
    {
        edit("resnet164");
        addFromMenu("ResNet-164, all projections");
        QTRY_VERIFY(notice("diffSummary").contains("51 projection shortcuts"));
        const QAbstractItemModel& rows = *find<QTableView>("Differences").model();
        QCOMPARE(rows.rowCount(), 6 + 2);
        for (const bool unchanged : {false, true}) {
            tab().findChild<QCheckBox*>()->setChecked(unchanged);
            for (const int column : {DiffModel::CountA, DiffModel::CountB, DiffModel::Difference}) {
                const auto number = [&](int row) {
                    return rows.index(row, column).data().toString().remove(',').toInt();
                };
                int sum = 0;
                for (int row = 0; row < rows.rowCount() - 1; ++row)
                    sum += number(row);
                QCOMPARE(sum, number(rows.rowCount() - 1));
            }
        }
        QVERIFY(rows.rowCount() > 50);
    }

    void comparesAPastedListing()
    {
        find<QPushButton>("&Paste a Listing").click();
        find<QPlainTextEdit>("Listing").setPlainText("Nothing to see");
        QTRY_VERIFY(notice("listingNotice").contains("no listing that Strata can read"));
        QVERIFY(!find<QPushButton>("&Compare").isEnabled());
        find<QPlainTextEdit>("Listing").setPlainText(listings::tensorLayer);
        QTRY_VERIFY(find<QPushButton>("&Compare").isEnabled());
        find<QPushButton>("&Compare").click();
        QTRY_VERIFY(notice("diffSummary").contains("33 of its values are not weights"));
        QVERIFY(find<QTableView>("Differences").isVisible());
        QCOMPARE(cell(1, ComparedModels::Parameters), "63,658");
    }

    void addsFilesAndRunsAndRemovesThem()
    {
        m_desk->window().openPaths({m_desk->path("tiny.json")});
        m_desk->trainToTheEnd();
        m_desk->showPage("Compare");
        addFromMenu("tiny-1");
        tab().findChild<ModelMenu*>()->addPath(m_desk->path("tiny.json"));
        tab().findChild<ModelMenu*>()->addPath(m_desk->path("absent.json"));
        VERIFY_CONTAINS(notice("modelsNotice").toStdString(), "absent.json");
        QCOMPARE(tab().findChildren<Treemap*>().size(), 3);
        QCOMPARE(cell(1, ComparedModels::Parameters), cell(2, ComparedModels::Parameters));

        for (int left = 2; left >= 0; --left) {
            find<QTableView>("Compared models").selectRow(0);
            find<QToolButton>("Remove from the Comparison").click();
            QCOMPARE(tab().findChildren<Treemap*>().size(), left);
        }
        QVERIFY(!tab().grab().isNull());
        addFromMenu("The Model Being &Edited");
        QCOMPARE(cell(0, ComparedModels::Name), "tiny.json (editing)");
    }

    void everyChartExportsWithItsLegendAndTitle()
    {
        const QList<PartChart*> charts = tab().findChildren<PartChart*>();
        QCOMPARE(charts.size(), 3);
        for (const PartChart* chart : charts) {
            for (const char* file : {"chart.svg", "chart.png", "chart.pdf", "chart.csv"})
                exportFigure(*chart, chart->size(), m_desk->path(file));
            for (const char* words : {">Normalisation<", ">Parameters"})
                VERIFY_CONTAINS(readFile(m_desk->scratch() / "chart.svg"), words);
            VERIFY_CONTAINS(readFile(m_desk->scratch() / "chart.csv"), "Digits CNN (editing)");
            QVERIFY(readFile(m_desk->scratch() / "chart.pdf").starts_with("%PDF"));
            QVERIFY(QImage(m_desk->path("chart.png")).width() >= chart->width());
        }
    }
};

STRATA_TEST(ModelsTabTest)
#include "ModelsTabTest.moc"

#include "core/Files.h"
#include "data/DicomFiles.h"
#include "monitor/MaskStrip.h"
#include "session/Document.h"
#include "viewer/LegendView.h"
#include "viewer/PlaneView.h"
#include "viewer/SampleViewer.h"
#include "window/Desk.h"

#include <QAction>
#include <QComboBox>
#include <QPushButton>
#include <QTabWidget>

using namespace strata;
using namespace strata::test;

namespace {

/// Pictures of 8×8 whose bright left part is outlined.
void openOutlines(Desk& desk)
{
    for (int number = 0; number < 10; ++number) {
        std::vector<std::uint8_t> mask(64);
        std::vector<std::uint8_t> picture(64, number);
        for (int pixel = 0; pixel < 64; ++pixel)
            picture[pixel] += mask[pixel] = pixel % 8 < 3 ? 200 : 0;
        desk.scratch().write(fmt::format("set/images/{}.png", number), imageBytes(8, 8, picture));
        desk.scratch().write(fmt::format("set/masks/{}.png", number), imageBytes(8, 8, mask));
    }
    desk.scratch().write("outlines.json",
                         R"({"data": {"train": "set", "validation": 0.2}, "model": {"input": [8, 8, 1], )"
                         R"("layers": [{"type": "conv", "filters": 2, "kernel": 1}]}, )"
                         R"("training": {"epochs": 30, "learning_rate": 0.2}})");
    desk.window().openPaths({desk.path("outlines.json")});
}

SampleViewer& showViewer(Desk& desk, const QString& page)
{
    desk.showPage(page);
    auto& viewer = *desk.page()->findChild<SampleViewer*>();
    auto& tabs = *desk.page()->findChild<QTabWidget*>();
    for (int tab = 0; tab < tabs.count(); ++tab) {
        if (tabs.tabText(tab) == "Viewer" &&
            QTest::qWaitFor([&] { return tabs.isTabVisible(tab) && viewer.hasSamples(); }))
            tabs.setCurrentIndex(tab);
    }
    return viewer;
}

void clickAt(PlaneView& view, const Scene::Point& point)
{
    QTest::mouseClick(&view, Qt::LeftButton, {}, view.positionOf(point).toPoint());
}

QRgb colourAt(PlaneView& view, const Scene::Point& point)
{
    return view.grab().toImage().pixel(view.positionOf(point).toPoint());
}

} // namespace

class ViewerTest : public QObject {
    Q_OBJECT

private slots:
    void threePlanesShareACursorAndAWindow()
    {
        Desk desk;
        for (int slice = 0; slice < 4; ++slice)
            desk.scratch().write(fmt::format("scans/a/one/{}", slice), DicomImage(slice, 100 * slice).bytes());
        desk.scratch().write("scans.json",
                             R"({"data": {"train": "scans", "validation": 0}, "model": {"input": )"
                             R"([4, 2, 3, 1], "layers": [{"type": "flatten"}, {"type": "dense", "units": 2}]}})");
        desk.window().openPaths({desk.path("scans.json")});
        SampleViewer& viewer = showViewer(desk, "Data");
        QTRY_COMPARE(viewer.findChildren<PlaneView*>().size(), 3);
        QCOMPARE(desk.label("viewedFacts"), "a · 4×2×3 at 1×0.5×0.25 mm");
        PlaneView& axial = *viewer.findChildren<PlaneView*>()[0];
        PlaneView& coronal = *viewer.findChildren<PlaneView*>()[1];
        QTRY_VERIFY(coronal.height() > 200);
        const QPointF cell = coronal.positionOf({1, 0, 1}) - coronal.positionOf({0, 0, 0});
        VERIFY_NEAR(cell.y() / cell.x(), -4, 1e-6);

        clickAt(coronal, {1.5, 0.5, 2.5});
        VERIFY_NEAR(qGray(colourAt(axial, {0, 0.3, 0.3})), 255 * 100 / 305.0, 1);
        auto& presets = desk.find<QComboBox>("preset");
        emit presets.activated(presets.findText("CT: Soft tissue"));
        VERIFY_NEAR(qGray(colourAt(axial, {0, 0.3, 0.3})), 255 * (100 + 160) / 400.0, 1);
        QTest::keyClick(&axial, Qt::Key_Up);
        VERIFY_NEAR(qGray(colourAt(axial, {0, 0.3, 0.3})), 255 * (200 + 160) / 400.0, 1);
    }

    void strokesAreUndoneOrSavedAsANewLabel()
    {
        Desk desk;
        openOutlines(desk);
        SampleViewer& viewer = showViewer(desk, "Data");
        QTRY_VERIFY(viewer.findChild<PlaneView*>() && viewer.findChild<PlaneView*>()->height() > 200);
        QCOMPARE(viewer.findChild<LegendView*>()->names(), QStringList{"200"});
        const std::filesystem::path own =
            desk.scratch() / "set/masks" / viewer.scene()->sample()->original.file.filename();
        const std::string before = readFile(own);
        const auto outlined = [&] { return std::ranges::count(viewer.scene()->mask(Overlay::Truth), 1); };
        viewer.scene()->change([](Scene::Look& look) { look.brushSize = 1; });
        desk.find<QAction>("brush").trigger();
        PlaneView& view = *viewer.findChild<PlaneView*>();
        clickAt(view, {0, 0.5, 6.5});
        clickAt(view, {0, 1.5, 6.5});
        QCOMPARE(outlined(), 26);
        QTest::keyClick(&view, Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(outlined(), 25);
        desk.find<QAction>("eraser").trigger();
        clickAt(view, {0, 4.5, 0.5});
        QCOMPARE(viewer.scene()->mask(Overlay::Truth)[32], 0);

        desk.answer(QMessageBox::Cancel);
        QVERIFY(!desk.window().close());
        const std::vector painted = viewer.scene()->sample()->original.mask;
        desk.find<QPushButton>("saveMask").click();
        QVERIFY(!viewer.hasUnsavedStrokes());
        desk.trigger("save");
        const Experiment saved = loadExperiment(desk.scratch() / "outlines.json");
        QVERIFY(saved.data.corrections.at(0).mask.starts_with("outlines.corrections/"));
        const Dataset dataset(saved, analyse(saved.model));
        QCOMPARE(dataset.readOriginal(dataset.split(Split::Train).rows.front()).mask, painted);
        QCOMPARE(readFile(own), before);
        QTRY_VERIFY(!viewer.scene()->sample()->correction->mask.empty());
        desk.trigger("undo");
        QTRY_COMPARE(viewer.scene()->mask(Overlay::Truth)[32], 1);
    }

    void aRunShowsItsMasksAsItTrainsAndItsErrorsAfterwards()
    {
        Desk desk;
        openOutlines(desk);
        desk.trainToTheEnd();
        const auto& strip = *desk.page()->findChild<MaskStrip*>();
        QVERIFY(strip.isVisible());
        QCOMPARE(strip.pairs().size(), 2U);
        QCOMPARE(strip.pairs().front().prediction, strip.pairs().front().truth);

        SampleViewer& viewer = showViewer(desk, "Inspect");
        QTRY_COMPARE(viewer.findChildren<PlaneView*>().size(), 3);
        VERIFY_CONTAINS(desk.label("viewedFacts").toStdString(), "Dice 1.000");
        const QList<PlaneView*> views = viewer.findChildren<PlaneView*>();
        QTRY_VERIFY(views[1]->height() > 200);
        desk.find<QAction>("brush").trigger();
        clickAt(*views[1], {0, 4.5, 7.5});
        const QRgb error = colourAt(*views[2], {0, 4.5, 6.5});
        QVERIFY(qRed(error) > 100 + qBlue(error));
        desk.find<QPushButton>("saveMask").click();
        QCOMPARE(desk.window().findChild<Document*>()->experiment().data.corrections.size(), 1U);
    }
};

STRATA_TEST(ViewerTest)
#include "ViewerTest.moc"

#include "snapshots/SnapshotView.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "common/Numbers.h"
#include "diagnostics/Clinic.h"
#include "monitor/RateChart.h"
#include "monitor/RateTestPanel.h"
#include "snapshots/HistogramChart.h"
#include "snapshots/LayerTable.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QPushButton>
#include <QSignalSpy>
#include <QSlider>
#include <QTreeView>

using namespace strata;
using namespace strata::test;

namespace {

Snapshots snapshotsOf(const char* layers)
{
    Clinic clinic;
    clinic.run(clinic.request(layers, R"("steps": 150)"));
    Snapshots snapshots;
    for (const Snapshot& snapshot : clinic.snapshots)
        snapshots.push_back(std::make_shared<const Snapshot>(snapshot));
    return snapshots;
}

} // namespace

class SnapshotViewTest : public QObject {
    Q_OBJECT

private slots:
    void itShowsTheChosenLayerAtTheChosenStep()
    {
        const Snapshots snapshots = snapshotsOf(hiddenLayer);
        SnapshotView view;
        auto* table = view.findChild<QTreeView*>();
        const QAbstractItemModelTester tester(table->model());
        const auto* histograms = view.findChild<HistogramChart*>();
        view.show();
        QVERIFY(!table->isVisible());
        view.setSnapshots(snapshots);
        const auto gradient = [&] { return table->model()->index(0, LayerTable::Gradient).data().toString(); };
        QCOMPARE(gradient(), formatMeasure(*snapshots.back()->layers[0].gradientNorm, 2));
        view.findChild<QSlider*>()->setValue(0);
        QCOMPARE(gradient(), formatMeasure(*snapshots[0]->layers[0].gradientNorm, 2));
        VERIFY_CONTAINS(view.findChild<QLabel*>("timeSplit")->text().toStdString(), "waiting for data");

        QCOMPARE(histograms->figureData().rows[0].numbers[1], snapshots[0]->tensors[0].weights.low());
        view.findChild<QComboBox*>("tensorChoice")->setCurrentText("Gradients of bias");
        QCOMPARE(histograms->figureData().rows[0].numbers[1], snapshots[0]->tensors[1].gradients.low());
        QVERIFY(!view.grab().isNull());

        QTest::keyClick(table, Qt::Key_Down);
        QVERIFY(!histograms->isVisible());
        const Chart& curve = view.findChild<LineChart*>()->chart();
        QCOMPARE(curve.yAxis.title, "Dead units");
        QCOMPARE(curve.find("relu")->raw.points().size(), snapshots.size());
    }

    void itFollowsARunAndKeepsTheLayerForAnother()
    {
        const Snapshots snapshots = snapshotsOf(hiddenLayer);
        SnapshotView view;
        auto* slider = view.findChild<QSlider*>();
        auto* table = view.findChild<QTreeView*>();
        view.setSnapshots({snapshots.begin(), snapshots.begin() + 2});
        view.setSnapshots({snapshots.begin(), snapshots.begin() + 3});
        QCOMPARE(slider->value(), 2);
        slider->setValue(1);
        view.setSnapshots(snapshots);
        QCOMPARE(slider->value(), 1);

        table->setCurrentIndex(table->model()->index(2, 0));
        view.setSnapshots({});
        view.setSnapshots(snapshotsOf(normalisedLayer));
        QCOMPARE(table->currentIndex().data().toString(), "scores");
        QCOMPARE(slider->value(), 4);
    }

    void theRangeTestOffersItsRateOrAnother()
    {
        Clinic clinic;
        const RunRequest request = clinic.request(hiddenLayer, R"("epochs": 1)");
        const double suggestion = testRates(request).suggestion.value();
        RateTestPanel panel;
        QSignalSpy chosen(&panel, &RateTestPanel::rateChosen);
        auto* use = panel.findChild<QPushButton*>("useRate");
        panel.start(request);
        QVERIFY(!use->isEnabled());
        QTRY_VERIFY_WITH_TIMEOUT(use->isEnabled(), 30'000);
        use->click();
        QTest::keyClick(panel.findChild<RateChart*>(), Qt::Key_Left);
        use->click();
        QCOMPARE(chosen[0][0].toDouble(), suggestion);
        QVERIFY(chosen[1][0].toDouble() < suggestion);

        panel.start(clinic.request(hiddenLayer, R"("epochs": 1)", {"data.train=absent.csv"}));
        QTRY_VERIFY(panel.findChild<Notice*>()->text().contains("absent.csv"));
        QVERIFY(!use->isEnabled());
    }
};

STRATA_TEST(SnapshotViewTest)
#include "SnapshotViewTest.moc"

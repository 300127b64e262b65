#include "inspect/InspectPage.h"
#include "charts/LineChart.h"
#include "common/Controls.h"
#include "evaluation/Trained.h"
#include "inspect/CheckpointScorer.h"
#include "inspect/ConfusionView.h"
#include "inspect/MapPictures.h"
#include "inspect/PredictionText.h"
#include "inspect/SampleView.h"
#include "runs/Points.h"
#include "samples/SampleGrid.h"
#include "session/Document.h"
#include "session/RunSession.h"

#include <QComboBox>
#include <QPushButton>
#include <QSignalSpy>
#include <QSlider>
#include <QTabWidget>
#include <QTreeView>

using namespace strata;
using namespace strata::test;

namespace {

/// The page, over a scratch folder of runs.
struct Stage {
    Stage()
    {
        page.resize(1090, 600);
        page.show();
    }

    template <typename Object>
    Object& find(const QString& name = {})
    {
        Object* found = page.findChild<Object*>(name);
        if (found == nullptr)
            throw std::runtime_error("The page has no " + name.toStdString());
        return *found;
    }

    /// Of all the labels that are visible.
    QString text()
    {
        QStringList texts;
        for (const QLabel* label : page.findChildren<QLabel*>())
            texts << (label->isVisible() ? label->text() : QString());
        return texts.join('\n');
    }

    void pick(const QString& comboBox, int index)
    {
        find<QComboBox>(comboBox).setCurrentIndex(index);
        emit find<QComboBox>(comboBox).activated(index);
    }

    const std::vector<Tile>& judged() { return find<SampleGrid>("judged").tiles(); }

    Scratch scratch;
    RunSession session{scratch.path()};
    Document document;
    InspectPage page{&document, &session};
};

void clickCell(ConfusionView& view, Reading cell, QPointF aside = {})
{
    const QRectF area = view.picture().area(view.size());
    const ConfusionPicture::View shown = view.picture().view();
    const QPointF share = (QPointF(cell.predicted + 0.5, cell.truth + 0.5) - shown.first) / shown.span;
    const QPointF point = area.topLeft() + QPointF(share.x() * area.width(), share.y() * area.height()) + aside;
    QTest::mouseClick(&view, Qt::LeftButton, {}, point.toPoint());
}

} // namespace

class InspectPageTest : public QObject {
    Q_OBJECT

private slots:
    void saysWhatToDoWithoutARun()
    {
        Stage stage;
        QVERIFY(stage.text().contains("No run to inspect"));
        const QSignalSpy asked(&stage.page, &InspectPage::trainRequested);
        stage.find<EmptyState>("noRun").findChild<QPushButton*>()->click();
        QCOMPARE(asked.count(), 1);
    }

    void leadsFromACellToItsSamples()
    {
        Stage stage;
        stage.session.show(trained(writePointsExperiment(stage.scratch), {"training.steps=0"}).path());
        QTRY_COMPARE(stage.judged().size(), 20U);
        QCOMPARE(stage.find<QComboBox>("split").currentText(), "Validation, 20");
        stage.pick("split", 0);
        QTRY_VERIFY(stage.text().contains("1–48 of 80"));

        auto& matrix = stage.find<ConfusionView>();
        const Reading cell = matrix.picture().confusion().commonestMistakes(1).at(0);
        clickCell(matrix, cell);
        QTRY_COMPARE(std::ssize(stage.judged()), matrix.picture().confusion().count(cell));
        for (const Tile& tile : stage.judged()) {
            QCOMPARE(tile.captions[0].text, tile.text.startsWith("x\t-") ? "left" : "right");
            QCOMPARE(tile.captions[0].text, matrix.picture().labels()[cell.truth]);
            QCOMPARE(tile.captions[1].text, matrix.picture().labels()[cell.predicted]);
        }

        auto& grid = stage.find<SampleGrid>("judged");
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.visualItemRect(grid.item(1)).center());
        QTest::keyClick(&grid, Qt::Key_Return);
        QTRY_COMPARE(stage.find<SampleView>().tile().name, stage.judged()[1].name);
        QVERIFY(stage.find<SampleView>().isVisible());
        QCOMPARE(stage.find<SampleView>().lines()[1].caption.text, stage.judged()[1].captions[1].text);
    }

    void scoresTheChosenCheckpoint()
    {
        Stage stage;
        const RunFolder run = trained(writePointsExperiment(stage.scratch));
        stage.session.show(run.path());
        const auto& scorer = stage.find<CheckpointScorer>();
        QTRY_VERIFY(scorer.scored());
        QCOMPARE(scorer.step(), run.record().best.step);
        stage.pick("checkpoint", stage.find<QComboBox>("checkpoint").findData(15));
        QTRY_VERIFY(scorer.scored());
        VERIFY_NEAR(scorer.scored()->analysis.metrics.at("loss"), *run.checkpoint("15").scores.find("validation/loss"),
                    1e-6);
        QCOMPARE(stage.find<QTreeView>("scores").model()->index(1, 4).data().toString(), "100.0%");
        QCOMPARE(stage.find<LineChart>("curves").chart().lines[0].style.label, "right, AUC 1.000");
    }

    void goesOnAfterCancel()
    {
        Stage stage;
        auto& scorer = stage.find<CheckpointScorer>();
        connect(scorer.task(), &ProgressTask::runningChanged, scorer.task(), &ProgressTask::cancel,
                Qt::SingleShotConnection);
        stage.session.show(trained(writePointsExperiment(stage.scratch)).path());
        QTRY_VERIFY(stage.text().contains("Scoring was cancelled"));
        stage.find<QPushButton>("retry").click();
        QTRY_COMPARE(stage.judged().size(), 20U);
    }

    void predictsAFileWhenTheDataIsGone()
    {
        Stage stage;
        const RunFolder run = trained(writePointsExperiment(stage.scratch));
        std::filesystem::remove(stage.scratch / "points.csv");
        stage.session.show(run.path());
        QTRY_VERIFY(stage.text().contains("The run's data cannot be scored"));

        stage.page.predict({QString::fromStdString(stage.scratch.write("new.csv", "x,y\n-2,0\n2,0\n"))});
        const auto& view = stage.find<SampleView>();
        QTRY_VERIFY(!view.lines().empty());
        QCOMPARE(view.lines()[0].caption.text, "left");
        stage.find<QTabWidget>().currentWidget()->findChild<QAbstractButton*>("chevron-right")->click();
        QTRY_COMPARE(view.lines()[0].caption.text, "right");

        stage.page.predict({QString::fromStdString(stage.scratch.write("broken.png", "no picture"))});
        QTRY_VERIFY(stage.find<Notice>().text().contains("broken.png"));
    }

    void showsAVolumeBySlice()
    {
        Stage stage;
        stage.session.show(trained(stage.scratch.write("blobs.json", R"({"format": 1,
            "model": {"input": [8, 8, 8, 1], "layers": [{"type": "conv", "filters": 3, "kernel": 3}, {"type": "relu"},
                {"type": "global_avg_pool"}, {"type": "dense", "units": 2}]},
            "data": {"train": {"synthetic": "blobs", "count": 20}}, "training": {"steps": 1}})"))
                               .path());
        QTRY_VERIFY(!stage.judged().empty());
        stage.find<QTabWidget>().setCurrentIndex(2);
        auto& view = stage.find<SampleView>();
        QTRY_COMPARE(view.tile().pictures.size(), 2U);
        QCOMPARE(view.tile().slices, 8);
        QVERIFY(!stage.find<SampleGrid>("attention").isVisible());
        QCOMPARE(stage.find<SampleGrid>("features").tiles().size(), 3U);
        QTRY_COMPARE(stage.find<SampleGrid>("filters").tiles().size(), 3U);
        const QImage middle = view.grab().toImage();
        view.parentWidget()->findChild<QSlider*>()->setValue(0);
        QVERIFY(view.grab().toImage() != middle);
    }

    void showsATransformersAttention()
    {
        Stage stage;
        stage.session.show(trained(stage.scratch.write("vit.json", R"({"format": 1,
            "model": {"input": [8, 8, 1], "layers": [{"type": "conv", "filters": 6, "kernel": 2, "stride": 2},
                {"type": "tokens", "class_token": true},
                {"type": "block", "name": "encoder", "repeat": 2, "layers": [
                    {"type": "layer_norm", "name": "norm"}, {"type": "attention", "heads": 3}]},
                {"type": "take"}, {"type": "dense", "units": 2}]},
            "data": {"train": {"synthetic": "blobs", "count": 20}}, "training": {"steps": 1}})"))
                               .path());
        QTRY_VERIFY(!stage.judged().empty());
        stage.find<QTabWidget>().setCurrentIndex(2);
        const auto& view = stage.find<SampleView>();
        const auto& maps = stage.find<SampleGrid>("attention");
        QTRY_COMPARE(view.tile().pictures.size(), 3U);
        QCOMPARE(view.tile().captions[2].text, "Attention rollout");
        QCOMPARE(stage.find<QComboBox>("gradCamLayer").currentText(), "encoder.1.norm");
        QCOMPARE(maps.tiles().size(), 2U);
        QVERIFY(stage.text().contains("From the class token"));
        const QImage firstLayer = maps.tiles()[0].pictures.front();

        stage.pick("attentionLayer", stage.find<QComboBox>("attentionLayer").findText("encoder.0.attention"));
        QTRY_COMPARE(maps.tiles().size(), 3U);
        QCOMPARE(maps.tiles()[2].label, "Head 3");
        QCOMPARE(view.tile().pictures[2], firstLayer);
    }

    void laysAttentionOverTheSampleInBlocks()
    {
        const Tile sample{.shape = {1, 4, 1}, .pictures = {pictureOf({{1, 4, 1}, {0, 0, 0, 0}})}};
        const Tile tile = attentionTile({{1, 2, 1}, {0.25, 0.5}}, &sample, {});
        QCOMPARE(tile.pictures.front(), heatOver(sample.pictures.front(), {{1, 4, 1}, {0, 0, 1, 1}}));
        QCOMPARE(tile.name, "From 0.25 to 0.5");
    }

    void reachesOneCellAmongAMillion()
    {
        Question question;
        std::vector<ScoredSample> scoredSamples{{.predicted = {120}, .truth = {700}}};
        for (int label = 0; label < 1000; ++label) {
            question.names.push_back(std::to_string(label));
            scoredSamples.push_back({.predicted = {label}, .truth = {label}});
        }
        ConfusionView view;
        view.resize(500, 450);
        view.setConfusion(std::make_shared<Confusion>(confusionOf(question, scoredSamples)));
        clickCell(view, {700, 120}, {2, 2});
        QCOMPARE(view.chosen(), (Reading{700, 120}));
        for (int press = 0; press < 12; ++press)
            QTest::keyClick(&view, Qt::Key_Plus);
        QVERIFY(view.picture().view().span < 20);
        QVERIFY(view.picture().view().cells().contains(120, 700));
        QTest::keyClick(&view, Qt::Key_Right);
        QCOMPARE(view.chosen(), (Reading{700, 121}));
    }

    void marksWhereTextsDiffer()
    {
        const PredictionText text({&taskWithLoss("ctc"), {"", "a", "b", "c", "𝔡"}},
                                  {.predicted = {4, 1, 3, 3, 1}, .truth = {4, 1, 2, 3}});
        QCOMPARE(text.truth.text, "𝔡abc");
        QCOMPARE(text.prediction.text, "𝔡acca");
        QCOMPARE(text.truth.marks, (std::vector<Caption::Stretch>{{3, 1}}));
        QCOMPARE(text.prediction.marks, (std::vector<Caption::Stretch>{{3, 1}, {5, 1}}));
        QCOMPARE(text.prediction.value, "2 errors");
    }

    void drawsAFiltersChannelsSideBySide()
    {
        const QImage picture = filterTiles({{{1, 2, 2}, {-2, 2, 0, -2}}}).at(0).pictures.at(0);
        QCOMPARE(picture.size(), QSize(4, 1));
        const QList greys{qGray(picture.pixel(0, 0)), qGray(picture.pixel(1, 0)), qGray(picture.pixel(2, 0)),
                          qGray(picture.pixel(3, 0))};
        QCOMPARE(greys, (QList{0, 128, 255, 0}));
    }
};

STRATA_TEST(InspectPageTest)
#include "InspectPageTest.moc"

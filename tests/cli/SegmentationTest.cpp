#include "Program.h"
#include "core/Files.h"
#include "data/Fixtures.h"
#include "data/Survey.h"
#include "evaluation/ErrorAnalysis.h"
#include "evaluation/Example.h"
#include "evaluation/Explanation.h"
#include "runs/start/Lineage.h"

#include <QImage>
#include <QJsonArray>
#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

/// Bright pixels are "cell", which one weight can learn without a fault.
class SegmentationTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    void addSample(const std::string& split, int width)
    {
        std::vector<std::uint8_t> image(6 * width, 20);
        std::vector<std::uint8_t> mask(image.size());
        for (std::size_t at = 0; at < image.size(); at += 3) {
            image[at] = 230;
            mask[at] = 255;
        }
        m_scratch.write(fmt::format("set/{}/images/{}.png", split, width), imageBytes(width, 6, image));
        m_scratch.write(fmt::format("set/{}/masks/{}_mask.png", split, width), imageBytes(width, 6, mask));
    }

private slots:
    void initTestCase()
    {
        for (const int width : {3, 5, 7, 8})
            addSample("train", width);
        addSample("val", 10);
        addSample("test", 11);
        m_scratch.write("cells.json", R"({
            "model": {"input": [4, 4, 1], "layers": [{"type": "conv", "filters": 2, "kernel": 1}]},
            "data": {"train": "set", "fit": "patches", "patches": 2, "scale": "per_image", "classes": ["medium", "cell"],
                     "augment": [{"type": "flip"}]},
            "training": {"loss": "dice_cross_entropy", "learning_rate": 0.2, "batch_size": 4, "epochs": 15}})");
        VERIFY_STATUS(runCli(m_scratch, {"train", "cells.json", "--out", "run"}), 0);
    }

    void aRunLogsDiceAndIou()
    {
        const std::string metrics = readFile(m_scratch / "run/metrics.csv");
        VERIFY_CONTAINS(metrics, "validation/dice,1");
        VERIFY_CONTAINS(metrics, "validation/iou,1");
        VERIFY_CONTAINS(metrics, "\n30,15");
    }

    void masksAreScoredAtTheirOwnSize()
    {
        const QJsonObject scores = runCli(m_scratch, {"evaluate", "run", "--json"}).json();
        QCOMPARE(scores["dice"].toDouble(), 1.0);
        const QJsonObject cell = scores["classes"].toArray().at(1).toObject();
        QCOMPARE(cell["name"].toString(), "cell");
        QCOMPARE(cell["pixels"].toInt(), 22);
        QCOMPARE(cell["iou"].toDouble(), 1.0);
    }

    void theAnalysisCountsPixelsAndExplainsAPatch()
    {
        const TrainedModel model = loadTrainedModel(RunFolder(m_scratch / "run"), "last", WeightKind::Raw);
        const Dataset dataset = openScoringData(model);
        const ErrorAnalysis analysis = analyseErrors(model, dataset, Split::Test);
        QCOMPARE(analysis.confusion.rowSums(), (std::vector<std::int64_t>{44, 22}));
        QCOMPARE(analysis.outlines.at(1).caseDice(), 1.0);
        QCOMPARE(analysis.scoredSamples.front().truth, (std::vector{0, 1}));

        const Example example = readExample(dataset, analysis.scoredSamples.front().row);
        const Explanation explanation = explain(model, example.batch, {.gradCamLayer = "conv", .subject = 1});
        for (std::size_t pixel = 0; pixel < example.batch.masks.size(); ++pixel)
            QCOMPARE(explanation.heat.values.at(pixel), example.batch.masks[pixel]);
        QCOMPARE(readExamples(model, {m_scratch / "set/test/images"}, 1).examples.at(0).batch.inputs.size(), 16U);
        QCOMPARE(surveyTrainingData(model.experiment.data, {}, {}, true).classes,
                 (std::vector<std::string>{"0", "255"}));
    }

    void aPredictedMaskIsLikeThoseOfTraining()
    {
        const Outcome outcome = runCli(m_scratch, {"predict", "run", "set/test/images", "--masks", "out"});
        VERIFY_STATUS(outcome, 0);
        VERIFY_CONTAINS(outcome.output, "input,prediction,confidence,mask,medium_pixels,cell_pixels\n");
        VERIFY_CONTAINS(outcome.output, ",out/11.png,44,22\n");
        QCOMPARE(QImage((m_scratch / "out/11.png").c_str()),
                 QImage((m_scratch / "set/test/masks/11_mask.png").c_str()));
    }

    void noMaskReplacesAnInputOrALabel()
    {
        const std::string image = readFile(m_scratch / "set/test/images/11.png");
        m_scratch.write("new/11.png", image);
        VERIFY_STATUS(runCli(m_scratch, {"predict", "run", "new/11.png", "--masks", "new"}), 2);
        VERIFY_STATUS(runCli(m_scratch, {"predict", "run", "new", "--masks", "new"}), 2);
        VERIFY_STATUS(runCli(m_scratch, {"predict", "run", "new", "--masks", "set/test/masks"}), 2);
        QCOMPARE(readFile(m_scratch / "new/11.png"), image);
    }

    void aResumedRunDrawsTheSamePatches()
    {
        VERIFY_STATUS(runCli(m_scratch, {"train", "cells.json", "--out", "half", "--set", "training.epochs=7"}), 0);
        VERIFY_STATUS(runCli(m_scratch, {"resume", "half", "--set", "training.epochs=15"}), 0);
        const auto loss = [&](const char* run) {
            return runCli(m_scratch, {"evaluate", run, "--checkpoint", "30", "--json"}).json()["loss"].toDouble(-1);
        };
        QVERIFY(loss("run") > 0);
        QCOMPARE(loss("half"), loss("run"));
    }
};

STRATA_TEST(SegmentationTest)
#include "SegmentationTest.moc"

#include "experiment/Training.h"
#include "runs/store/RunRecord.h"
#include "support/Support.h"
#include "tasks/Catalogue.h"
#include "tasks/Meter.h"
#include "tasks/Metric.h"

#include <cmath>

using namespace strata;

class TasksTest : public QObject {
    Q_OBJECT

private slots:
    void eachLossChoosesItsTask()
    {
        const std::vector<std::string>& losses = trainingSchema().find("loss")->choices;
        QCOMPARE(losses, (std::vector<std::string>{"cross_entropy", "binary_cross_entropy", "mse", "ctc",
                                                   "dice_cross_entropy"}));
        for (const std::string& loss : losses) {
            Training training;
            training.settings.set("loss", loss);
            QCOMPARE(training.task().traits.loss, loss);
            for (const std::string& setting : training.task().traits.settings)
                QVERIFY2(trainingSchema().find(setting), setting.c_str());
        }
    }

    void eachTaskMeasuresItsMainMetricAndOnlyKnownOnes()
    {
        const Batch batch{
            .samples = 2, .classes = {0, 1}, .targets = {1, 0, 0, 1}, .texts = {{1}, {1}}, .masks = {0, 1}};
        const std::vector<float> logits{2, -1, -1, 2};
        for (const TaskType* task : taskCatalogue()) {
            Shape output = task->traits.hasHeadPerStep ? Shape{1, 2} : Shape{2};
            if (task->takes(LabelKind::Masks))
                output = {1, 1, 2};
            QVERIFY(task->check(output, Training().settings).empty());
            const std::unique_ptr<Meter> meter = task->makeMeter(Training().settings);
            meter->add({batch, output, logits}, std::vector<SampleScore>{{.loss = 1}, {.loss = 2}});
            const Metrics metrics = meter->metrics();
            QCOMPARE(metrics.at("loss"), 1.5);
            QVERIFY(metrics.contains(task->traits.mainMetric));
            for (const auto& entry : metrics)
                QVERIFY2(metricNamed(entry.first).hasDirection(), entry.first.c_str());
        }
    }

    void scoresRankHighestFirst()
    {
        for (const char* name :
             {"validation/accuracy", "top5_accuracy", "auc", "validation/f1", "validation/dice", "test/mean_iou",
              "IoU/road", "precision", "recall_1", "metrics/mAP50-95(B)", "r2", "psnr"})
            QVERIFY2(metricNamed(name).merit(0.9) > metricNamed(name).merit(0.1), name);
    }

    void errorsRankLowestFirst()
    {
        for (const char* name : {"validation/loss", "cer", "mae", "validation/wer", "perplexity", "top1_error", "rmse",
                                 "validation/dice_loss", "Loss/iou"})
            QVERIFY2(metricNamed(name).merit(0.1) > metricNamed(name).merit(0.9), name);
    }

    void anUnknownMetricIsNotRanked()
    {
        for (const char* name :
             {"validation/temperature", "validation/f1_threshold", "validation/heatmap", "lower", ""})
            QVERIFY2(std::isnan(metricNamed(name).merit(1)), name);
    }

    void theHighestPriorityDecidesTheBestCheckpoint()
    {
        Scores scores{.values = {{"train/loss", 1}, {"validation/beta", 1}}};
        QCOMPARE(scores.decidingMetric(), "");
        for (const char* metric : {"validation/f1", "validation/loss", "validation/accuracy", "validation/cer"}) {
            scores.values[metric] = 1;
            QCOMPARE(scores.decidingMetric(), metric);
        }
    }

    void aMetricKnowsHowItIsPrinted()
    {
        QCOMPARE(metricNamed("validation/cer").format(0.125), "12.50%");
        QCOMPARE(metricNamed("loss").format(0.125), "0.1250");
        QCOMPARE(metricNamed("validation/top5_accuracy").title, "Top-5 accuracy");
        QCOMPARE(metricNamed("mae").phrase(), "mean absolute error");
        QCOMPARE(metricNamed("auc").phrase(), "AUC");
    }
};

STRATA_TEST(TasksTest)
#include "TasksTest.moc"

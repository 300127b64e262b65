#include "diagnostics/Recalibration.h"
#include "Bench.h"
#include "SameRun.h"
#include "evaluation/Inference.h"
#include "runs/start/Continuation.h"
#include "runs/start/Preparation.h"

using namespace strata;
using namespace strata::test;

namespace {

using Overrides = std::vector<std::string>;

/// The moving averages stay near 0 and 1, while the points lie about 20 from there.
Overrides sluggish(Overrides more = {})
{
    more.insert(more.begin(), {"model.layers.1.decay=0.9999", R"(data.scale={"mean": [-20], "std": [1]})"});
    return more;
}

Metrics evaluated(const RunFolder& run, const std::string& checkpoint, WeightKind kind = WeightKind::Raw)
{
    const TrainedModel model = loadTrainedModel(run, checkpoint, kind);
    return Inference(model, "cpu", 1).evaluate(Split::Validation, [](const std::string&) {}).score.metrics;
}

Tensor meansOf(const RunFolder& run, const std::string& checkpoint = "last")
{
    return loadWeights(run.checkpoint(checkpoint), WeightKind::Raw).at("batch_norm.running_mean");
}

/// Of images, where measuring has a cost that matters.
Overrides convolutional(Overrides more)
{
    more.insert(more.begin(), {R"(model={"input": [16, 16, 1], "layers": [
                                   {"type": "conv", "filters": 32, "kernel": 3}, {"type": "batch_norm"},
                                   {"type": "conv", "filters": 64, "kernel": 3, "stride": 2},
                                   {"type": "global_avg_pool"}, {"type": "dense", "units": 2}]})",
                               R"(data={"train": {"synthetic": "blobs", "count": 400}, "validation": 0})"});
    return more;
}

} // namespace

class RecalibrationTest : public QObject {
    Q_OBJECT

private slots:
    void everyScoreAndCheckpointFitsItsWeights()
    {
        Bench bench;
        const Overrides settings{"training.weight_average=0.5", "training.checkpoint_every=3",
                                 "training.keep_checkpoints=all", R"(data.watch=[{"name": "seen", "split": "train"}])"};
        const RunFolder run = bench.run("run", sluggish(settings));
        for (const char* group : {"validation", "validation_average", "seen"})
            QVERIFY2(*run.record().last.find(std::string(group) + "/accuracy") > 0.9, group);
        for (const WeightKind kind : {WeightKind::Raw, WeightKind::Average}) {
            for (const char* checkpoint : {"12", "18", "best", "last"})
                QVERIFY2(evaluated(run, checkpoint, kind).at("accuracy") > 0.9, checkpoint);
        }
        VERIFY_NEAR(evaluated(run, "best").at("loss"), *run.record().best.find("validation/loss"), 1e-6);
    }

    void trainingItselfIsUnchanged()
    {
        Bench bench;
        const RunFolder on = bench.run("on", sluggish());
        const RunFolder off = bench.run("off", sluggish({"training.recalibrate=false"}));
        QVERIFY(evaluated(off, "last").at("accuracy") < 0.7);
        const SafetensorsReader stored(on.checkpoint("last").file);
        for (const auto& [name, tensor] : loadWeights(off.checkpoint("last"), WeightKind::Raw))
            QVERIFY(stored.read(name.find("running") == std::string::npos ? name : "moving/" + name) == tensor);
    }

    void aStoppedRunItsForkAndItsHeirAreRecalibrated()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run", sluggish()), 13);
        QVERIFY(evaluated(stopped, "13").at("accuracy") > 0.9);
        const RunFolder fork = stoppedAt(forkRequest(stopped, "last", bench.scratch / "fork"), 13);
        QVERIFY(meansOf(fork) == meansOf(stopped));
        const RunFolder frozen =
            bench.run(forkRequest(stopped, "last", bench.scratch / "frozen", {"model.layers.1.frozen=true"}));
        QVERIFY(meansOf(frozen) == meansOf(stopped));
        const RunFolder heir = bench.run("heir", {"training.init=run", "training.steps=0"});
        QVERIFY(meansOf(heir) == meansOf(stopped, "best"));
    }

    void aStopChangesNoLaterCheckpoint_data()
    {
        QTest::addColumn<QString>("validation");
        QTest::newRow("validated") << "data.validation=0.1";
        QTest::newRow("not validated") << "data.validation=0";
    }

    void aStopChangesNoLaterCheckpoint()
    {
        QFETCH(QString, validation);
        Bench bench;
        // A stop measures fewer samples than the end of the run.
        const Overrides settings =
            convolutional({"training.batch_size=2", "training.steps=140", validation.toStdString()});
        const RunFolder unbroken = bench.run("whole", settings);
        const RunFolder stopped = stoppedAt(bench.request("run", settings), 140);
        QCOMPARE(stopped.record().state, RunState::Stopped);
        QVERIFY(meansOf(stopped) != meansOf(unbroken));
        QCOMPARE(differenceBetween(unbroken, bench.run(resumeRequest(stopped))), "");
    }

    void measuringTakesASmallShareOfTheWork_data()
    {
        QTest::addColumn<QString>("setting");
        QTest::addColumn<int>("trainedBetween");
        QTest::addColumn<int>("sets");
        QTest::newRow("short epochs") << "training.seed=1" << 400 << 1;
        QTest::newRow("averaged") << "training.weight_average=0.9" << 400 << 2;
        QTest::newRow("frequent validation") << "training.validate_every=5" << 80 << 1;
        QTest::newRow("frequent checkpoints") << "training.checkpoint_every=5" << 80 << 1;
    }

    void measuringTakesASmallShareOfTheWork()
    {
        QFETCH(QString, setting);
        QFETCH(int, trainedBetween);
        QFETCH(int, sets);
        const Bench bench;
        Preparation run(bench.request("run", convolutional({setting.toStdString()})));
        run.trainer().restoreState(run.trainer().saveState(), 100);
        const Recalibration recalibration(run.experiment(), run.dataset(), run.trainer(), {});
        const auto measured = static_cast<double>(sets * recalibration.samplesFor(Recalibration::Effort::Regular));
        QVERIFY(measured < 0.03 * 3 * trainedBetween);
        QVERIFY(measured > 0.01 * 3 * trainedBetween);
    }

    void fewSamplesHaveTheClassesOfTraining_data()
    {
        QTest::addColumn<bool>("balanced");
        QTest::addColumn<int>("rare");
        QTest::newRow("as they come") << false << 2;
        QTest::newRow("balanced") << true << 10;
    }

    void fewSamplesHaveTheClassesOfTraining()
    {
        QFETCH(bool, balanced);
        QFETCH(int, rare);
        const Bench bench;
        std::string sorted = "x,y,label\n";
        for (int row = 0; row < 100; ++row)
            sorted += fmt::format("{}.5,1.5,{}\n", row, row < 90 ? "common" : "rare");
        bench.scratch.write("points.csv", sorted);
        const Experiment experiment =
            loadExperiment(bench.file, {"data.validation=0", "training.shuffle=false", "training.batch_size=20",
                                        fmt::format("data.balance={}", balanced)});
        const Dataset dataset(experiment, analyse(experiment.model));
        CalibrationSet calibration(experiment, dataset, {});
        QCOMPARE(std::ranges::count(calibration.first(20)()->classes, 1), rare);
    }

    void severalReplicasMeasureAsOneDoes()
    {
        Bench bench;
        const Overrides settings = sluggish({"training.optimizer=sgd"});
        RunRequest request = bench.request("two", settings);
        request.device = "cpu,cpu";
        const Tensor together = meansOf(bench.run(request));
        const Tensor alone = meansOf(bench.run("one", settings));
        for (std::size_t channel = 0; channel < alone.values.size(); ++channel)
            VERIFY_NEAR(together.values[channel], alone.values[channel], 0.01);
    }

    void aDeepNetworkValidatesAfterItsFirstSteps()
    {
        // With the statistics that a run starts from, each block multiplies its input.
        const Overrides deep{R"(model.layers=[{"type": "dense", "units": 8}, {"type": "block", "repeat": 40, "layers": [
                                  {"type": "dense", "units": 8, "init": {"type": "truncated_normal", "stddev": 20}},
                                  {"type": "batch_norm", "decay": 0.999}]}, {"type": "dense", "units": 2}])",
                             "training.steps=3"};
        Bench bench;
        const RunFolder run = bench.run("run", deep);
        QCOMPARE(run.record().state, RunState::Finished);
        QVERIFY(std::isfinite(evaluated(run, "best").at("loss")));
        QCOMPARE(bench.run("stale", {deep[0], deep[1], "training.recalibrate=false"}).record().state,
                 RunState::Diverged);
    }
};

STRATA_TEST(RecalibrationTest)
#include "RecalibrationTest.moc"

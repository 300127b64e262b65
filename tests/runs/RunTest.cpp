#include "Bench.h"
#include "core/Files.h"
#include "evaluation/Inference.h"
#include "exchange/Safetensors.h"
#include "runs/Job.h"

#include <cmath>
#include <thread>

using namespace strata;
using namespace strata::test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

/// Gathers what a job hands over.
struct Follower {
    bool until(const std::function<bool()>& reached)
    {
        return QTest::qWaitFor(
            [&] {
                JobUpdate update = job.drain();
                for (const Scalar& scalar : update.scalars)
                    curves[scalar.metric].push_back(scalar.point);
                progress = update.progress.value_or(progress);
                statistics = update.statistics.value_or(statistics);
                end = update.end ? update.end : end;
                return reached();
            },
            60'000);
    }

    Job job;
    Curves curves;
    RunProgress progress;
    std::vector<TensorStatistics> statistics;
    std::optional<JobEnd> end;
};

} // namespace

class RunTest : public QObject {
    Q_OBJECT

private slots:
    void learnsAndRecordsEveryStep()
    {
        Bench bench;
        const RunFolder run = bench.run("run", {"model.layers.0.l2=0.01", "training.weight_average=0.9"});
        const Curves curves = run.curves();
        QCOMPARE(run.record().state, RunState::Finished);
        QCOMPARE(run.record().steps, 20);
        QCOMPARE(run.record().best.find("validation/accuracy"), 1.0);
        for (const char* metric : {"train/loss", "train/accuracy", "train/penalty", "learning_rate"})
            QCOMPARE(curves.at(metric).size(), 20);
        for (const char* metric : {"validation/loss", "validation_average/loss", "validation_average/accuracy"})
            QCOMPARE(stepsOf(curves.at(metric)), (std::vector<std::int64_t>{5, 10, 15, 20}));
        QCOMPARE(curves.at("train/loss").at(0).epoch, 0.2);
        QVERIFY(curves.at("speed/samples_per_second").back().value > 0);
        QVERIFY(curves.at("speed/data_wait").back().value <= 1);
        for (const auto& [metric, curve] : curves)
            QCOMPARE(stepsOf(bench.listener.curves.at(metric)), stepsOf(curve));

        const Experiment stored = run.experiment();
        QCOMPARE(stored.data.classes, (std::vector<std::string>{"left", "right"}));
        QCOMPARE(stored.data.train.paths.at(0), (bench.scratch / "points.csv").string());
        VERIFY_CONTAINS(readFile(run.path() / "experiment.json"), R"("beta1": 0.9)");
    }

    void itsStoredExperimentGivesTheSameWeightsAgain()
    {
        Bench bench;
        const RunFolder first = bench.run("first", {"data.scale=standardize"});
        bench.file = first.path() / "experiment.json";
        const RunFolder second = bench.run("second");
        QCOMPARE(second.record().dataFingerprint, first.record().dataFingerprint);
        QVERIFY(loadWeights(first.checkpoint("last"), WeightKind::Raw) ==
                loadWeights(second.checkpoint("last"), WeightKind::Raw));
    }

    void validatesAndSavesWhenItEndsInMidEpoch()
    {
        Bench bench;
        const RunFolder run = bench.run("run", {"training.steps=7", "training.checkpoint_every=3"});
        QCOMPARE(stepsOf(run.curves().at("validation/loss")), (std::vector<std::int64_t>{5, 7}));
        QCOMPARE(run.checkpoint("6").position.lossSamples, 16);
        QVERIFY(run.checkpoint("best").scores == run.record().best);
        QCOMPARE(run.checkpoint("last").position.step, 7);
    }

    void noStepsGiveTheStartingWeights()
    {
        Bench bench;
        const RunFolder trained = bench.run("trained");
        const RunFolder copy = bench.run("copy", {"training.steps=0", "training.init=trained"});
        QCOMPARE(copy.record().state, RunState::Finished);
        QCOMPARE(copy.record().best.values, trained.record().best.values);
        QVERIFY(loadStartingWeights(copy.path()) == loadStartingWeights(trained.path()));
        QCOMPARE(startingWeightShapes(trained.checkpoint().file).size(), 8);
    }

    void tellsWhatItStartedFrom()
    {
        Bench bench;
        Tensors weights = loadStartingWeights(bench.run("trained").path());
        weights["head.weight"] = {{1}, {0}};
        writeSafetensors(bench.scratch / "start.safetensors", weights);
        bench.run("tuned", {"training.init=start.safetensors", "model.layers.3.units=3", "training.precision=tf32"});
        VERIFY_CONTAINS(bench.listener.messages, "6 tensors loaded from");
        VERIFY_CONTAINS(bench.listener.messages, "2 tensors left fresh: scores.weight, scores.bias.");
        VERIFY_CONTAINS(bench.listener.messages, "unused: head.weight");
        VERIFY_CONTAINS(bench.listener.messages, "scores.weight is 2×8 in the starting weights but 3×8 here");
        VERIFY_CONTAINS(bench.listener.messages, "computes in fp32");

        weights["hidden.bias"].values[3] = NAN;
        writeSafetensors(bench.scratch / "start.safetensors", weights);
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run("spoilt", {"training.init=start.safetensors"}); }), "hidden.bias");
        QVERIFY(!fs::exists(bench.scratch / "spoilt"));
    }

    void scoresWatchedRowsUnderTheirName()
    {
        Bench bench;
        const RunFolder run = bench.run("run", {R"(data.watch=[{"name": "lefts", "where": "label == left"}])"});
        QCOMPARE(run.curves().at("lefts/accuracy").size(), 4);
        QVERIFY(run.record().last.find("lefts/loss") != run.record().last.find("validation/loss"));
    }

    void cutsTheRateOnAPlateau()
    {
        // So low a rate moves no weight, and with the batch norm frozen the validation loss stands still.
        Bench bench;
        const RunFolder run = bench.run(
            "run", {"model.layers.1.frozen=true",
                    R"(training.learning_rate={"type": "plateau", "initial": 1e-20, "factor": 0.5, "patience": 0})"});
        const std::vector<MetricPoint> rates = run.curves().at("learning_rate");
        VERIFY_NEAR(rates.at(9).value * 1e20, 1, 1e-6);
        VERIFY_NEAR(rates.at(10).value * 1e20, 0.5, 1e-6);
        VERIFY_NEAR(rates.at(15).value * 1e20, 0.25, 1e-6);
    }

    void divergingKeepsTheCurves()
    {
        Bench bench;
        const RunFolder run = bench.run(
            "run", {"training.optimizer=sgd", "model.layers.1.frozen=true",
                    R"(training.learning_rate={"type": "piecewise", "boundaries": [5], "values": [0.1, 1e30]})"});
        QCOMPARE(run.record().state, RunState::Diverged);
        const std::vector<MetricPoint> losses = run.curves().at("train/loss");
        QVERIFY(!std::isfinite(losses.back().value));
        QCOMPARE(std::ssize(losses), run.record().steps);
        QCOMPARE(run.messages().back().text, run.record().failure);
        QCOMPARE(run.checkpoint("last").position.step, 5);
    }

    void stoppingSavesTheWeightsOfTheLastWholeStep_data()
    {
        QTest::addColumn<RunPhase>("phase");
        QTest::addColumn<int>("step");
        QTest::newRow("training") << RunPhase::Training << 7;
        QTest::newRow("validating") << RunPhase::Validating << 10;
    }

    void stoppingSavesTheWeightsOfTheLastWholeStep()
    {
        QFETCH(RunPhase, phase);
        QFETCH(int, step);
        Bench bench;
        const RunFolder whole = bench.run("whole", {fmt::format("training.steps={}", step)});
        bench.listener.steer = [&](const RunProgress& progress) {
            if (progress.phase == phase && progress.step == step)
                bench.listener.control.stop();
        };
        const RunFolder stopped = bench.run("stopped");
        QCOMPARE(stopped.record().state, RunState::Stopped);
        QCOMPARE(stopped.checkpoint("last").position.step, step);
        QCOMPARE(stopped.checkpoint("last").position.epochsClosed, 1);
        QVERIFY(loadWeights(stopped.checkpoint("last"), WeightKind::Raw) ==
                loadWeights(whole.checkpoint("last"), WeightKind::Raw));
    }

    void stoppedWhilePreparingWritesNothing()
    {
        Bench bench;
        bench.listener.control.stop();
        QVERIFY(!train(bench.request("run"), bench.listener, bench.listener.control));
        QVERIFY(!fs::exists(bench.scratch / "run"));
    }

    void secondsLeaveOutPauses()
    {
        Bench bench;
        bool rested = false;
        bench.listener.steer = [&](const RunProgress& progress) {
            if (progress.paused) {
                std::this_thread::sleep_for(200ms);
                rested = true;
                bench.listener.control.goOn();
            } else if (progress.step == 3 && !rested) {
                bench.listener.control.pause();
            }
        };
        const auto began = std::chrono::steady_clock::now();
        const double seconds = bench.run("run").record().seconds;
        QVERIFY(rested);
        QVERIFY(std::chrono::duration<double>(seconds) <= std::chrono::steady_clock::now() - began - 200ms);
    }

    void failsWhenItCannotSave()
    {
        Bench bench;
        bench.listener.steer = [&](const RunProgress& progress) {
            if (progress.step == 7)
                fs::remove_all(bench.scratch / "run/checkpoints");
        };
        const RunFolder run = bench.run("run");
        QCOMPARE(run.record().state, RunState::Failed);
        VERIFY_CONTAINS(run.record().failure, "step-00000010.safetensors cannot be written");
    }

    void aJobPausesGoesOnAndStops()
    {
        const Bench bench;
        Follower follower{Job(bench.request("run", {"training.epochs=10000000"}))};
        QVERIFY(follower.until([&] { return follower.progress.step > 10; }));
        QCOMPARE(follower.statistics.size(), 8);
        QCOMPARE(follower.progress.epochs(), 10'000'000);
        QVERIFY(follower.progress.secondsLeft > 0);

        follower.job.pause();
        QVERIFY(follower.until([&] { return follower.progress.paused; }));
        const std::int64_t pausedAt = follower.progress.step;
        QTest::qWait(50);
        QVERIFY(!follower.job.drain().progress);
        QCOMPARE(RunFolder(bench.scratch / "run").record().state, RunState::Running);

        follower.job.goOn();
        QVERIFY(follower.until([&] { return follower.progress.step > pausedAt; }));
        follower.job.pause();
        follower.job.stop();
        QVERIFY(follower.until([&] { return follower.end.has_value(); }));
        QCOMPARE(follower.end->state, RunState::Stopped);
        const RunFolder run(bench.scratch / "run");
        QCOMPARE(std::ssize(follower.curves.at("train/loss")), run.record().steps);
        QCOMPARE(stepsOf(follower.curves.at("train/loss")), stepsOf(run.curves().at("train/loss")));
    }

    void aRefusedJobSaysWhy()
    {
        const Bench bench;
        Follower follower{Job(bench.request("run", {"data.train=absent.csv"}))};
        QVERIFY(follower.until([&] { return follower.end.has_value(); }));
        QCOMPARE(follower.end->state, RunState::Failed);
        QVERIFY(!follower.end->written);
        VERIFY_CONTAINS(follower.end->failure, "absent.csv");
    }
};

STRATA_TEST(RunTest)
#include "RunTest.moc"

#include "Bench.h"
#include "SameRun.h"
#include "core/Files.h"
#include "runs/start/Continuation.h"
#include "runs/store/Orders.h"
#include "runs/store/RunJson.h"
#include "runs/store/RunLock.h"
#include "runs/store/Weights.h"
#include "support/SizeLimit.h"

#include <unistd.h>

#include <fstream>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

using Overrides = std::vector<std::string>;

/// Sends each order so that the run takes it after that step.
void order(Bench& bench, const std::string& name, std::multimap<std::int64_t, Order> orders)
{
    bench.listener.steer = [folder = bench.scratch / name, orders](const RunProgress& progress) mutable {
        for (auto due = orders.find(progress.step); due != orders.end(); due = orders.find(progress.step))
            sendOrder(folder, orders.extract(due).mapped());
    };
}

void append(const fs::path& file, const std::string& bytes)
{
    std::ofstream(file, std::ios::app | std::ios::binary) << bytes;
}

std::vector<std::int64_t> stepsWithTopic(const RunFolder& run, std::string_view topic)
{
    std::vector<std::int64_t> steps;
    for (const RunMessage& message : run.messages()) {
        if (message.topic == topic)
            steps.push_back(message.step);
    }
    return steps;
}

/// The next write of that checkpoint meets a device that is really full.
void fillDiskFor(const fs::path& run, const char* checkpoint)
{
    std::error_code already;
    fs::create_symlink("/dev/full", run / "checkpoints" / fmt::format(".{}.{}.part", checkpoint, getpid()), already);
}

} // namespace

class ResumeTest : public QObject {
    Q_OBJECT

private slots:
    void goesOnExactlyFromEveryStepAndPhase()
    {
        Bench bench;
        const Overrides settings{"training.weight_average=0.9", "training.validate_every=3", "training.epochs=3",
                                 R"(training.learning_rate={"type": "plateau", "initial": 0.9, "patience": 0})"};
        const RunFolder unbroken = bench.run("whole", settings);
        for (const auto& [step, phase] : std::vector<std::pair<int, RunPhase>>{{0, RunPhase::Training},
                                                                               {2, RunPhase::Training},
                                                                               {3, RunPhase::Validating},
                                                                               {5, RunPhase::Validating},
                                                                               {5, RunPhase::Saving},
                                                                               {10, RunPhase::Validating},
                                                                               {13, RunPhase::Training},
                                                                               {15, RunPhase::Validating}}) {
            const std::string name = fmt::format("{}-{}", step, static_cast<int>(phase));
            const RunFolder stopped = stoppedAt(bench.request(name, settings), step, phase);
            QCOMPARE(stopped.record().state, RunState::Stopped);
            const RunFolder resumed = bench.run(resumeRequest(stopped));
            QCOMPARE(resumed.record().state, RunState::Finished);
            QVERIFY2(differenceBetween(unbroken, resumed).isEmpty(), name.c_str());
            QCOMPARE(stepsWithTopic(resumed, resumedTopic), std::vector<std::int64_t>{step});
        }
    }

    void aReleasedRunIsExtended()
    {
        Bench bench;
        fs::copy(sourcePath("tests/runs/format-1"), bench.scratch / "old", fs::copy_options::recursive);
        const RunFolder old(bench.scratch / "old/run");
        const std::int64_t steps = old.record().steps + 3;
        const std::string points = (bench.scratch / "old/points.csv").string();
        const RunFolder run =
            bench.run(resumeRequest(old, {"data.train.path=" + points, "data.validation=" + points,
                                          "training.epochs=null", fmt::format("training.steps={}", steps)}));
        QCOMPARE(run.record().state, RunState::Finished);
        QCOMPARE(std::ssize(run.curves().at("train/loss")), steps);
        QCOMPARE(run.record().started, old.record().started);
    }

    void extendingEqualsALongerRun()
    {
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        const RunFolder brief = bench.run("brief", {"training.epochs=2"});
        QVERIFY(!hasStepsLeft(brief, brief.experiment()));
        const RunRequest request = resumeRequest(brief, {"training.epochs=4"});
        QVERIFY(hasStepsLeft(brief, request.experiment));
        const RunFolder extended = bench.run(request);
        QCOMPARE(differenceBetween(unbroken, extended), "");
        QCOMPARE(extended.experiment().training.settings.integer("epochs"), 4);
    }

    void needsNoStartingWeightsOnceItHasSaved()
    {
        Bench bench;
        bench.run("source");
        const RunFolder unbroken = bench.run("whole", {"training.init=source"});
        const RunFolder stopped = stoppedAt(bench.request("run", {"training.init=source"}), 7);
        fs::remove_all(bench.scratch / "source");
        QCOMPARE(differenceBetween(unbroken, bench.run(resumeRequest(stopped))), "");
    }

    void fallsBackOverADamagedCheckpoint_data()
    {
        QTest::addColumn<double>("share");
        QTest::newRow("empty") << 0.0;
        QTest::newRow("cut in the header") << 0.1;
        QTest::newRow("cut in the values") << 0.99;
        QTest::newRow("one bit wrong") << 1.0;
    }

    void fallsBackOverADamagedCheckpoint()
    {
        QFETCH(double, share);
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        const RunFolder stopped = stoppedAt(bench.request("run"), 12);
        const fs::path newest = stopped.checkpoint("last").file;
        std::string bytes = readFile(newest);
        bytes.back() ^= 1;
        writeFileAtomically(newest, bytes.substr(0, static_cast<std::size_t>(share * std::ssize(bytes))));

        const RunFolder resumed = bench.run(resumeRequest(stopped));
        VERIFY_CONTAINS(bench.listener.messages, "step-00000012.safetensors");
        VERIFY_CONTAINS(bench.listener.messages, "falls back to an earlier checkpoint");
        VERIFY_CONTAINS(bench.listener.messages, "Resumed from step 10.");
        QCOMPARE(differenceBetween(unbroken, resumed), "");
        QVERIFY(fs::exists(newest.string() + ".damaged"));
    }

    void losesNothingWhenNoCheckpointIsSound()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 3);
        const fs::path only = stopped.checkpoint("last").file;
        fs::resize_file(only, 100);
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run(resumeRequest(stopped)); }), "has no sound checkpoint");
        fs::remove(only);
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run(resumeRequest(stopped)); }), "its checkpoints are gone");
        QCOMPARE(stopped.curves().at("train/loss").size(), 3);
    }

    void cutsOffWhatACrashLeftInTheLogs()
    {
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        int number = 0;
        for (const std::string& tail : {std::string("8,1.6,0.5,train/lo"), std::string("8,1.6,0.5,train/loss,1\n9,1"),
                                        std::string(40, '\0') + "\n"}) {
            const RunFolder stopped = stoppedAt(bench.request(fmt::format("run-{}", ++number)), 7);
            for (const char* log : {RunFolder::metricsFile, RunFolder::messagesFile, RunFolder::snapshotsFile})
                append(stopped.path() / log, tail);
            const RunFolder resumed = bench.run(resumeRequest(stopped));
            QCOMPARE(differenceBetween(unbroken, resumed), "");
            QCOMPARE(stepsWithTopic(resumed, resumedTopic).size(), 1);
        }
    }

    void beginsAgainOverLogsThatWereNeverSynced()
    {
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        bench.listener.steer = [&](const RunProgress& progress) {
            if (progress.step == 2)
                fillDiskFor(bench.scratch / "run", "step-00000005.safetensors");
        };
        const RunFolder failed = bench.run("run");
        QCOMPARE(failed.record().state, RunState::Failed);
        bench.listener.steer = {};
        writeFileAtomically(failed.path() / RunFolder::metricsFile, std::string(200, '\0'));
        const RunFolder resumed = bench.run(resumeRequest(failed));
        VERIFY_CONTAINS(bench.listener.messages, "Resumed from the start");
        QCOMPARE(differenceBetween(unbroken, resumed), "");
    }

    void tellsOfCurvesThatAreGone()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 7);
        fs::remove(stopped.path() / RunFolder::metricsFile);
        QCOMPARE(bench.run(resumeRequest(stopped)).curves().at("train/loss").front().step, 8);
        VERIFY_CONTAINS(bench.listener.messages, "metrics.csv ends at step 0, before the checkpoint");
    }

    void aFolderWhoseRunNeverBeganCanBeUsedAgain()
    {
        Bench bench;
        {
            const SizeLimit limit;
            SizeLimit::set(200);
            QVERIFY_THROWS_EXCEPTION(std::system_error, bench.run("run"));
        }
        QVERIFY(fs::exists(bench.scratch / "run/metrics.csv"));
        QCOMPARE(bench.run("run").record().state, RunState::Finished);

        fs::remove(bench.scratch / "run/run.json");
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run("run"); }), "already exists");
    }

    void readsTheStoredFormOfItsRecord()
    {
        std::string text = readFile(sourcePath("tests/runs/format-1/run/run.json"));
        text.insert(1, R"("kernels": "avx2", "rate_changes": [{"step": 3, "factor": 0.5}],)"
                       R"("parent": {"run": "/runs/first", "step": 2},)");
        RunRecord record = parseRunRecord(text, "run.json");
        record.format = runFormat;
        record.formerBests = {2};
        QVERIFY(record.rateChanges == (std::vector<RateChange>{{.step = 3, .factor = 0.5}}));
        QVERIFY(record.kernels == "avx2" && record.parent == "/runs/first" && record.parentStep == 2);
        QVERIFY(parseRunRecord(formatRunRecord(record), "run.json") == record);
    }

    void refusesDamageBeforeTheCheckpoint()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 7);
        const fs::path file = stopped.path() / RunFolder::metricsFile;
        std::string text = readFile(file);
        text[text.find('\n') + 1] = '?';
        writeFileAtomically(file, text);
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run(resumeRequest(stopped)); }), "metrics.csv, line 2");
        QCOMPARE(readFile(file), text);
    }

    void reportsChangedDataAndThreads()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 7);
        for (int row = 0; row < 40; ++row)
            append(bench.scratch / "points.csv", fmt::format("1.{},0,right\n", row));
        RunRequest request = resumeRequest(stopped);
        QCOMPARE(request.threads, 1);
        request.threads = 2;
        const RunRecord record = bench.run(request).record();
        QVERIFY(record.stepsPerEpoch > 5);
        QCOMPARE(record.steps, 4 * record.stepsPerEpoch);
        VERIFY_CONTAINS(bench.listener.messages, "The data has changed since the run began: it had 80 training");
        VERIFY_CONTAINS(bench.listener.messages, "by rounding");
    }

    void refusesWhatWouldNotBeTheSameRun()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run", {"training.weight_average=0.9"}), 7);
        const std::string experiment = readFile(stopped.path() / RunFolder::experimentFile);
        for (const char* change : {"training.batch_size=8", "training.seed=2", "model.layers.hidden.units=9",
                                   "training.optimizer=sgd", "training.weight_average=null"})
            VERIFY_CONTAINS(inputErrorOf([&] { bench.run(resumeRequest(stopped, {change})); }), "Fork the run");
        QCOMPARE(readFile(stopped.path() / RunFolder::experimentFile), experiment);

        const RunLock other(stopped.path());
        VERIFY_CONTAINS(inputErrorOf([&] { bench.run(resumeRequest(stopped)); }), "being written by another run");
    }

    void aFullDiskFailsTheRunResumably()
    {
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        bench.listener.steer = [&](const RunProgress& progress) {
            if (progress.step == 7)
                fillDiskFor(bench.scratch / "run", "step-00000010.safetensors");
        };
        const RunFolder failed = bench.run("run");
        QCOMPARE(failed.record().state, RunState::Failed);
        VERIFY_CONTAINS(failed.record().failure, "No space left on device");
        bench.listener.steer = {};
        QCOMPARE(differenceBetween(unbroken, bench.run(resumeRequest(failed))), "");
    }

    void aFullDiskCanPauseTheRun_data()
    {
        QTest::addColumn<bool>("stopped");
        QTest::newRow("until there is room") << false;
        QTest::newRow("until it is stopped") << true;
    }

    void aFullDiskCanPauseTheRun()
    {
        QFETCH(bool, stopped);
        Bench bench;
        const RunFolder unbroken = bench.run("whole");
        RunRequest request = bench.request("run");
        request.waitsForSpace = true;
        Listener listener;
        bool waited = false;
        listener.steer = [&](const RunProgress& progress) {
            if (progress.step == 7 && !waited) // The next row will be cut in two.
                SizeLimit::set(fs::file_size(request.folder / RunFolder::metricsFile) + 9);
            waited = waited || (progress.paused && progress.waitsForSpace);
            if (waited && stopped)
                listener.control.stop();
            else if (waited)
                SizeLimit::set(RLIM_INFINITY);
        };
        const RunState state = [&] {
            const SizeLimit limit;
            return train(request, listener, listener.control)->state;
        }();
        QVERIFY(waited);
        VERIFY_CONTAINS(listener.messages, "once there is room");
        QCOMPARE(state, stopped ? RunState::Failed : RunState::Finished);
        const RunFolder run(request.folder);
        QCOMPARE(differenceBetween(unbroken, stopped ? bench.run(resumeRequest(run)) : run), "");
    }

    void aChangedRateIsMadeAgainAfterACrash()
    {
        Bench bench;
        const Overrides schedule{R"(training.learning_rate={"type": "piecewise", "boundaries": [14], )"
                                 R"("values": [0.1, 0.05]})"};
        order(bench, "whole", {{12, {Order::Kind::SetRate, 0.02}}});
        const RunFolder unbroken = bench.run("whole", schedule);
        const std::vector<MetricPoint> rates = unbroken.curves().at("learning_rate");
        VERIFY_NEAR(rates.at(11).value, 0.1, 1e-9);
        VERIFY_NEAR(rates.at(12).value, 0.02, 1e-9);
        VERIFY_NEAR(rates.at(19).value, 0.01, 1e-9);

        order(bench, "run", {{12, {Order::Kind::SetRate, 0.02}}, {13, {Order::Kind::Stop}}});
        const RunFolder stopped = bench.run("run", schedule);
        QCOMPARE(stopped.record().state, RunState::Stopped);
        fs::copy(stopped.path(), bench.scratch / "crashed", fs::copy_options::recursive);
        fs::remove(bench.scratch / "crashed/checkpoints/step-00000013.safetensors");
        for (const char* name : {"run", "crashed"}) {
            const RunFolder resumed = bench.run(resumeRequest(RunFolder(bench.scratch / name)));
            QCOMPARE(differenceBetween(unbroken, resumed), "");
            QCOMPARE(stepsWithTopic(resumed, rateChangedTopic), std::vector<std::int64_t>{12});
        }
    }

    void savesValidatesAndRecalibratesWhenAsked()
    {
        Bench bench;
        const Overrides settings{"training.keep_checkpoints=all", "training.validate_every=8"};
        order(bench, "run",
              {{2, {Order::Kind::Save}},
               {7, {Order::Kind::Validate}},
               {10, {Order::Kind::Validate}},
               {18, {Order::Kind::Recalibrate}}});
        const RunFolder run = bench.run("run", settings);
        QCOMPARE(stepsOf(run.curves().at("validation/loss")), (std::vector<std::int64_t>{5, 7, 8, 10, 15, 16, 18, 20}));
        for (const char* step : {"2", "5", "10", "15", "18"})
            QCOMPARE(std::to_string(run.checkpoint(step).position.step), step);
        QCOMPARE(stepsWithTopic(run, recalibratedTopic), std::vector<std::int64_t>{18});
        VERIFY_CONTAINS(inputErrorOf([&] { sendOrder(run.path(), {}); }), "is not training: it has finished");
    }

    void tellsOfAFileThatHoldsNoOrder()
    {
        const Scratch scratch;
        int number = 0;
        for (const char* text : {"rate 0.5\r\n", "halt\n", "rate -1\n", "rate\n", "stop now\n", "save\nstop\n", "stop"})
            scratch.write(fmt::format("orders/{}", ++number), text);
        const TakenOrders taken = takeOrders(scratch.path());
        QVERIFY(taken.orders == (std::vector<Order>{{Order::Kind::SetRate, 0.5}, {Order::Kind::Stop}}));
        QCOMPARE(taken.faults.size(), 5);
        QVERIFY(fs::is_empty(scratch / "orders"));
    }

    void endsEarlyWithoutImprovement()
    {
        // So low a rate moves no weight, and with the batch norm frozen the validation stands still.
        const Overrides settings{"model.layers.1.frozen=true", "training.learning_rate=1e-20", "training.epochs=10",
                                 "training.patience=3"};
        Bench bench;
        const RunFolder unbroken = bench.run("whole", settings);
        QCOMPARE(unbroken.record().state, RunState::Finished);
        QCOMPARE(unbroken.record().steps, 20);
        VERIFY_CONTAINS(bench.listener.messages, "3 validations in a row brought no improvement");
        QVERIFY(!hasStepsLeft(unbroken, unbroken.experiment()));
        QCOMPARE(bench.run(resumeRequest(stoppedAt(bench.request("run", settings), 17))).record().steps, 20);
        QCOMPARE(bench.run(resumeRequest(unbroken, {"training.patience=4"})).record().steps, 25);
    }

    void endsEarlyAtATargetLoss()
    {
        Bench bench;
        const std::vector<MetricPoint> losses = bench.run("whole").curves().at("validation/loss");
        const std::string target = fmt::format("training.target_loss={}", losses.at(1).value * 1.0001);
        QCOMPARE(bench.run("validated", {target}).record().steps, 10);
        const RunFolder blind = bench.run("blind", {"data.validation=0", "training.target_loss=100"});
        QCOMPARE(blind.record().steps, blind.record().stepsPerEpoch);
        QVERIFY(!hasStepsLeft(blind, blind.experiment()));
    }

    void anUnchangedForkRepeatsItsParent()
    {
        Bench bench;
        const RunFolder parent = bench.run("parent", {"training.keep_checkpoints=all"});
        const std::string metrics = readFile(parent.path() / RunFolder::metricsFile);
        const RunFolder stopped = stoppedAt(forkRequest(parent, "5", bench.scratch / "fork"), 5);
        const RunFolder fork = bench.run(resumeRequest(stopped));
        QCOMPARE(differenceBetween(parent, fork), "");
        QCOMPARE(fork.record().parent, parent.path().string());
        QCOMPARE(fork.record().parentStep, 5);
        QCOMPARE(readFile(parent.path() / RunFolder::metricsFile), metrics);
    }

    void aForkTakesAnyChange()
    {
        Bench bench;
        const RunFolder parent = bench.run("parent");
        const RunFolder fork =
            bench.run(forkRequest(parent, "10", bench.scratch / "fork",
                                  {"training.batch_size=8", "training.steps=20", "training.optimizer=sgd",
                                   "training.weight_average=0.9", "model.layers.scores.units=3"}));
        VERIFY_CONTAINS(bench.listener.messages, "epoch 2, which is now step 20");
        VERIFY_CONTAINS(bench.listener.messages, "2 fresh tensors: scores.bias, scores.weight");
        const Tensor inherited = loadWeights(parent.checkpoint("10"), WeightKind::Raw).at("hidden.weight");
        for (const WeightKind kind : {WeightKind::Raw, WeightKind::Average})
            QVERIFY(loadWeights(fork.checkpoint("20"), kind).at("hidden.weight") == inherited);
    }

    void aForkRecalibratesWithNoStepLeft()
    {
        Bench bench;
        const RunFolder parent = bench.run("parent", {"model.layers.1.decay=0.9999", "training.recalibrate=false"});
        RunRequest request = forkRequest(parent, "last", bench.scratch / "fork");
        request.origin->recalibrate = true;
        const RunFolder fork = bench.run(request);
        QCOMPARE(stepsOf(fork.curves().at("validation/loss")), stepsOf(parent.curves().at("validation/loss")));
        QVERIFY(loadWeights(fork.checkpoint("last"), WeightKind::Raw).at("batch_norm.running_var") !=
                loadWeights(parent.checkpoint("last"), WeightKind::Raw).at("batch_norm.running_var"));
    }

    void restartsADivergedRunFromBeforeItBlewUp_data()
    {
        QTest::addColumn<int>("every");
        QTest::addColumn<int>("step");
        QTest::newRow("past ruined checkpoints") << 1 << 3;
        QTest::newRow("with no checkpoint") << 1000 << 0;
    }

    void restartsADivergedRunFromBeforeItBlewUp()
    {
        QFETCH(int, every);
        QFETCH(int, step);
        Bench bench;
        const RunFolder diverged = bench.run(
            "diverged", {"training.optimizer=sgd", "model.layers.1.frozen=true", "data.validation=0",
                         "training.keep_checkpoints=all", fmt::format("training.checkpoint_every={}", every),
                         R"(training.learning_rate={"type": "piecewise", "boundaries": [2], "values": [0.1, 1e30]})"});
        QCOMPARE(diverged.record().state, RunState::Diverged);
        RunRequest request = forkRequest(diverged, "last", bench.scratch / "fork");
        request.origin->rateFactor = 1e-31;
        const RunFolder fork = bench.run(request);
        QCOMPARE(fork.record().parentStep, step);
        QCOMPARE(fork.record().state, RunState::Finished);
        QVERIFY(stepsWithTopic(fork, "divergence").empty());
    }
};

STRATA_TEST(ResumeTest)
#include "ResumeTest.moc"

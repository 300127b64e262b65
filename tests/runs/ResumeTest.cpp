#include "Bench.h"
#include "SameRun.h"
#include "core/Files.h"
#include "runs/start/Continuation.h"
#include "runs/store/RunJson.h"
#include "runs/store/RunLock.h"

#include <fstream>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

using Overrides = std::vector<std::string>;

void append(const fs::path& file, const std::string& bytes)
{
    std::ofstream(file, std::ios::app | std::ios::binary) << bytes;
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

    void tellsOfCurvesThatAreGone()
    {
        Bench bench;
        const RunFolder stopped = stoppedAt(bench.request("run"), 7);
        fs::remove(stopped.path() / RunFolder::metricsFile);
        QCOMPARE(bench.run(resumeRequest(stopped)).curves().at("train/loss").front().step, 8);
        VERIFY_CONTAINS(bench.listener.messages, "metrics.csv ends at step 0, before the checkpoint");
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
        QCOMPARE(record.stepsPerEpoch, 8); // All 40 new rows join the 80 that train, in batches of 16.
        QCOMPARE(record.steps, 32);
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
};

STRATA_TEST(ResumeTest)
#include "ResumeTest.moc"

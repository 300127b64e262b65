#include "cli/Program.h"
#include "core/Random.h"
#include "diagnostics/Snapshot.h"
#include "runs/Points.h"
#include "runs/SameRun.h"

#include <csignal>
#include <thread>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

/// All that has a state or draws random numbers, with an uneven last batch, and a checkpoint every few steps.
constexpr const char* restless = R"({
  "format": 1,
  "model": {"input": [12, 12, 1], "layers": [
    {"type": "conv", "filters": 8, "kernel": 3}, {"type": "batch_norm"}, {"type": "relu"},
    {"type": "max_pool", "size": 2}, {"type": "flatten"}, {"type": "dropout", "rate": 0.3},
    {"type": "dense", "units": 64}, {"type": "relu"}, {"type": "dense", "units": 2}
  ]},
  "data": {"train": {"synthetic": "blobs", "count": 200}, "augment": [{"type": "flip"}, {"type": "shift", "pixels": 2}]},
  "training": {"optimizer": "adam", "learning_rate": {"type": "plateau", "initial": 0.01, "patience": 1},
               "batch_size": 16, "epochs": 10, "checkpoint_every": 5, "validate_every": 7, "weight_average": 0.9}
})";

/// The newest draft of a checkpoint. It exists only while that is being written, or once its writer has been killed.
std::optional<fs::path> draftIn(const fs::path& run)
{
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(run / "checkpoints", absent)) {
        if (entry.path().extension() == ".part")
            return entry.path();
    }
    return std::nullopt;
}

std::int64_t rowsBytes(const fs::path& run)
{
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(run / "metrics.csv", absent);
    return absent ? 0 : static_cast<std::int64_t>(size);
}

void waitUntil(Program& program, const std::function<bool()>& reached)
{
    for (int polls = 0; !reached() && (++polls % 64 != 0 || program.isRunning());)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
}

std::vector<std::int64_t> snapshotSteps(const fs::path& run)
{
    std::vector<std::int64_t> steps;
    for (const Snapshot& snapshot : readSnapshots(run / "inside.jsonl"))
        steps.push_back(snapshot.step);
    return steps;
}

} // namespace

class SurvivalTest : public QObject {
    Q_OBJECT

private slots:
    /// STRATA_KILLED_RUNS makes it a long test.
    void aRunKilledAtAnyMomentEndsBitIdentical()
    {
        const Scratch scratch;
        scratch.write("restless.json", restless);
        VERIFY_STATUS(runCli(scratch, {"train", "restless.json", "--out", "whole", "--threads", "2"}), 0);
        const RunFolder whole(scratch / "whole");
        const auto allRows = static_cast<double>(rowsBytes(whole.path()));

        Random random(7, Purpose::Synthesis);
        int kills = 0;
        int killsInWrites = 0;
        const int runs = std::max(qEnvironmentVariableIntValue("STRATA_KILLED_RUNS"), 3);
        for (int number = 0; number < runs; ++number) {
            const QString name = QString("run-%1").arg(number);
            const fs::path run = scratch / name.toStdString();
            QStringList arguments{"train", "restless.json", "--out", name, "--threads", "2"};
            // Moments go by how far the run has come, so that they are spread over it on a machine of any speed.
            for (int thousandths = 1; thousandths < 1000; thousandths += static_cast<int>(random.uniform(0, 200))) {
                const double share = thousandths / 1000.0;
                const std::optional<fs::path> oldDraft = draftIn(run);
                Program program(scratch, arguments);
                arguments = QStringList{"resume", name};
                waitUntil(program,
                          [&] { return isRunFolder(run) && RunFolder(run).record().state == RunState::Running; });
                waitUntil(program, [&] { return static_cast<double>(rowsBytes(run)) >= share * allRows; });
                if (random.uniform(0, 1) < 0.5)
                    waitUntil(program,
                              [&] { return draftIn(run).value_or(oldDraft.value_or("")) != oldDraft.value_or(""); });
                else
                    std::this_thread::sleep_for(std::chrono::duration<double>(random.uniform(0, 0.004)));
                program.sendSignal(SIGKILL);
                kills += program.wait().status == -1 ? 1 : 0;
                killsInWrites += draftIn(run) && draftIn(run) != oldDraft ? 1 : 0;
            }
            VERIFY_STATUS(runCli(scratch, {"resume", name}), 0);
            QCOMPARE(RunFolder(run).record().state, RunState::Finished);
            QCOMPARE(differenceBetween(whole, RunFolder(run)), "");
            QCOMPARE(snapshotSteps(run), snapshotSteps(whole.path()));
            QVERIFY(!draftIn(run));
        }
        qInfo("%d kills, %d of them while a checkpoint was being written", kills, killsInWrites);
        QVERIFY(kills >= 3 * runs);
        QVERIFY(killsInWrites > 0);
    }

    void aRunIsSteeredStoppedResumedAndForked()
    {
        const Scratch scratch;
        writePointsExperiment(scratch);
        Program program(scratch, {"train", "points.json", "--out", "a run", "--set", "training.epochs=10000000"});
        waitUntil(program, [&] { return isRunFolder(scratch / "a run"); });
        VERIFY_CONTAINS(runCli(scratch, {"resume", "a run"}).errors, "being written by another run");
        VERIFY_STATUS(runCli(scratch, {"steer", "a run"}), 2);
        VERIFY_STATUS(runCli(scratch, {"steer", "a run", "--rate", "0,1"}), 2);
        VERIFY_STATUS(runCli(scratch, {"steer", "a run", "--rate", "0.002", "--stop"}), 0);
        const Outcome stopped = program.wait();
        VERIFY_STATUS(stopped, 0);
        VERIFY_CONTAINS(stopped.errors, "The learning rate is now 0.002.");
        VERIFY_CONTAINS(stopped.errors, "strata-cli resume 'a run'");
        VERIFY_STATUS(runCli(scratch, {"steer", "a run", "--save"}), 2);

        const std::int64_t steps = RunFolder(scratch / "a run").record().steps;
        const auto limit = [&](int more) { return QString("training.steps=%1").arg(steps + more); };
        VERIFY_STATUS(runCli(scratch, {"resume", "a run", "--set", limit(2)}), 0);
        VERIFY_NEAR(*RunFolder(scratch / "a run").record().last.find("learning_rate"), 0.002, 1e-9);
        const Outcome again = runCli(scratch, {"resume", "a run"});
        VERIFY_STATUS(again, 0);
        VERIFY_CONTAINS(again.errors, "nothing to do");

        VERIFY_STATUS(runCli(scratch, {"fork", "a run", "--rate-factor", "0.5", "--set", limit(4)}), 0);
        const RunFolder fork(scratch / "strata/runs/a-run-fork-1");
        QCOMPARE(std::ssize(fork.curves().at("train/loss")), steps + 4);
        VERIFY_NEAR(*fork.record().last.find("learning_rate"), 0.001, 1e-9);
    }

    void aDivergenceIsPrintedWithItsWayOut()
    {
        const Scratch scratch;
        writePointsExperiment(scratch);
        const Outcome diverged =
            runCli(scratch, {"train", "points.json", "--out", "run", "--set", "training.learning_rate=1e30", "--set",
                             "training.optimizer=sgd", "--set", "model.layers.1.frozen=true"});
        VERIFY_STATUS(diverged, 3);
        const RunMessage finding = RunFolder(scratch / "run").messages().back();
        for (const std::string& part : {finding.text, finding.evidence, finding.advice}) {
            QVERIFY(!part.empty());
            VERIFY_CONTAINS(diverged.errors, part);
        }
        VERIFY_CONTAINS(diverged.errors, "strata-cli fork run --rate-factor 0.1");
    }
};

STRATA_TEST(SurvivalTest)
#include "SurvivalTest.moc"

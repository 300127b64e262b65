#include "Bench.h"
#include "SameRun.h"
#include "core/Files.h"
#include "runs/start/Continuation.h"
#include "support/SizeLimit.h"

#include <unistd.h>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

/// The next write of that checkpoint meets a device that is really full.
void fillDiskFor(const fs::path& run, const char* checkpoint)
{
    std::error_code already;
    fs::create_symlink("/dev/full", run / "checkpoints" / fmt::format(".{}.{}.part", checkpoint, getpid()), already);
}

} // namespace

class FullDiskTest : public QObject {
    Q_OBJECT

private slots:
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
};

STRATA_TEST(FullDiskTest)
#include "FullDiskTest.moc"

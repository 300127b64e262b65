#include "runner/Runner.h"
#include "runs/Points.h"
#include "runs/start/Continuation.h"
#include "runs/store/Orders.h"

using namespace strata;
using State = Runner::State;

namespace {

constexpr int patience = 60'000;

RunRequest pointsRequest(const test::Scratch& scratch, const std::string& epochs, const std::string& name = "run")
{
    return {.experiment = loadExperiment(test::writePointsExperiment(scratch), {"training.epochs=" + epochs}),
            .folder = scratch / name,
            .threads = 2};
}

std::int64_t stepsHeard(const Runner& runner)
{
    const MetricPoint* last = runner.run()->latest("train/loss");
    return last == nullptr ? 0 : last->step;
}

/// Nothing was lost, doubled or reordered on the way.
void verifyHeardAll(const RunData& heard)
{
    const RunFolder stored(heard.folder);
    const Curves curves = stored.curves();
    QCOMPARE(heard.curves.size(), curves.size());
    for (const auto& [metric, points] : curves)
        QVERIFY2(std::ranges::equal(heard.curves.at(metric), points, {}, &MetricPoint::step, &MetricPoint::step),
                 metric.c_str());
    QCOMPARE(std::ssize(curves.at("train/loss")), stored.record().steps);
    QVERIFY(heard.messages == stored.messages());
    QCOMPARE(heard.record.state, stored.record().state);
    QVERIFY(!heard.progress);
}

} // namespace

/// The hand-over between the job thread and the window's. It uses none of Qt's own threads or locks, which the thread
/// sanitizer cannot see.
class HandOverTest : public QObject {
    Q_OBJECT

private slots:
    void aRunIsPausedSteeredStoppedAndResumed()
    {
        const test::Scratch scratch;
        Runner runner;
        runner.start(pointsRequest(scratch, "10000000"));
        QTRY_VERIFY_WITH_TIMEOUT(stepsHeard(runner) > 0, patience);

        runner.pause();
        QTRY_VERIFY_WITH_TIMEOUT(runner.run()->progress->paused, patience);
        const std::int64_t paused = stepsHeard(runner);
        sendOrder(scratch / "run", {.kind = Order::Kind::SetRate, .rate = 0.015625});
        QTest::qWait(100);
        QCOMPARE(stepsHeard(runner), paused);
        runner.goOn();
        QTRY_COMPARE_WITH_TIMEOUT(runner.run()->latest("learning_rate")->value, 0.015625, patience);

        runner.stop();
        QTRY_COMPARE_WITH_TIMEOUT(runner.state(), State::Idle, patience);
        QCOMPARE(runner.run()->record.state, RunState::Stopped);
        QVERIFY(!runner.run()->snapshots.empty());
        verifyHeardAll(*runner.run());

        const std::int64_t stopped = stepsHeard(runner);
        runner.start(resumeRequest(RunFolder(scratch / "run")));
        QTRY_VERIFY_WITH_TIMEOUT(stepsHeard(runner) > stopped, patience);
        sendOrder(scratch / "run", {.kind = Order::Kind::Stop});
        QTRY_COMPARE_WITH_TIMEOUT(runner.state(), State::Idle, patience);
        verifyHeardAll(*runner.run());
    }

    void aFinishedRunIsHeardWhole()
    {
        const test::Scratch scratch;
        Runner runner;
        runner.start(pointsRequest(scratch, "4"));
        QTRY_COMPARE_WITH_TIMEOUT(runner.state(), State::Idle, patience);
        QCOMPARE(runner.run()->record.state, RunState::Finished);
        QCOMPARE(stepsHeard(runner), 20);
        verifyHeardAll(*runner.run());
    }

    void aRefusedRunLeavesItsReason()
    {
        const test::Scratch scratch;
        const RunRequest request = pointsRequest(scratch, "4");
        std::filesystem::remove(scratch / "points.csv");
        Runner runner;
        QString reason;
        connect(&runner, &Runner::abandoned, [&](const QString& given) { reason = given; });
        runner.start(request);
        QTRY_COMPARE_WITH_TIMEOUT(runner.state(), State::Idle, patience);
        VERIFY_CONTAINS(reason.toStdString(), "points.csv");
        QVERIFY(!runner.run());
    }

    void aRunnerThatGoesInMidRunLeavesItSaved()
    {
        const test::Scratch scratch;
        for (const std::string moment : {"starting", "training", "paused"}) {
            auto runner = std::make_unique<Runner>();
            runner->start(pointsRequest(scratch, "10000000", moment));
            if (moment != "starting")
                QTRY_VERIFY_WITH_TIMEOUT(stepsHeard(*runner) > 0, patience);
            if (moment == "paused")
                runner->pause();
            runner.reset();
            if (moment == "starting" && !std::filesystem::exists(scratch / moment))
                continue;
            const RunFolder run(scratch / moment);
            QCOMPARE(run.record().state, RunState::Stopped);
            QCOMPARE(run.checkpoint("last").position.step, run.record().steps);
        }
    }
};

STRATA_TEST(HandOverTest)
#include "HandOverTest.moc"

#include "Bench.h"
#include "SameRun.h"
#include "core/Files.h"
#include "runs/start/Continuation.h"
#include "runs/store/Orders.h"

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

} // namespace

class SteeringTest : public QObject {
    Q_OBJECT

private slots:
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
};

STRATA_TEST(SteeringTest)
#include "SteeringTest.moc"

#include "Bench.h"
#include "SameRun.h"
#include "core/Files.h"
#include "runs/start/Continuation.h"
#include "runs/store/Weights.h"

using namespace strata;
using namespace strata::test;

class ForkTest : public QObject {
    Q_OBJECT

private slots:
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

STRATA_TEST(ForkTest)
#include "ForkTest.moc"

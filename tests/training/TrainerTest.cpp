#include "training/Trainer.h"
#include "compute/Devices.h"
#include "core/Error.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/Evaluator.h"

using namespace strata;
using namespace strata::test;

namespace {

struct Rig {
    Rig(const std::string& input, const std::string& layers, const std::string& training = {})
        : experiment(experimentOf(input, layers, training))
    {
    }

    std::vector<float> values(const std::string& name) { return trainer.saveState().at(name).values; }
    Batch batch(int samples, std::uint64_t seed = 1) const { return randomBatch(experiment, samples, seed); }

    Experiment experiment;
    std::unique_ptr<Backend> backend = openBackend();
    Trainer trainer{*backend, analyse(experiment.model), experiment.training, {.stepsPerEpoch = 10, .steps = 100}};
};

constexpr const char* oneWeight = R"({"type": "dense", "name": "a", "units": 1, "bias": false})";
const Tensors weightOfTwo = {{"a.weight", {{1, 1}, {2}}}};
/// With one weight w, its loss is w² and its gradient 2w.
const Batch oneToZero{.samples = 1, .shape = {1}, .inputs = {1}, .targets = {0}};

constexpr const char* everythingWithState = R"(
    {"type": "conv", "filters": 8, "kernel": 3, "l2": 0.01}, {"type": "batch_norm"}, {"type": "relu"},
    {"type": "flatten"}, {"type": "dropout", "rate": 0.3}, {"type": "dense", "units": 3})";

} // namespace

class TrainerTest : public QObject {
    Q_OBJECT

private slots:
    void batchNormReachesTheBatchStatistics()
    {
        Rig rig("[2]", R"({"type": "batch_norm", "decay": 0.1})");
        QCOMPARE(rig.values("batch_norm.running_mean"), (std::vector<float>{0, 0}));
        QCOMPARE(rig.values("batch_norm.running_var"), (std::vector<float>{1, 1}));
        const Batch batch{
            .samples = 4, .shape = {2}, .inputs = {1, 1000, 2, 1000, 3, 1004, 6, 1004}, .classes = {0, 1, 0, 1}};
        rig.trainer.step(batch);
        VERIFY_NEAR(rig.values("batch_norm.running_mean")[0], 0.9 * 3, 1e-6);
        for (int step = 1; step < 10; ++step)
            rig.trainer.step(batch);
        VERIFY_NEAR(rig.values("batch_norm.running_mean")[0], 3, 1e-6);
        VERIFY_NEAR(rig.values("batch_norm.running_mean")[1], 1002, 1e-4);
        VERIFY_NEAR(rig.values("batch_norm.running_var")[0], 3.5, 1e-6);
        VERIFY_NEAR(rig.values("batch_norm.running_var")[1], 4, 1e-6);
    }

    void evaluationMovesNothing()
    {
        Rig rig("[6, 2]", everythingWithState);
        rig.trainer.step(rig.batch(4));
        const Tensors trained = rig.trainer.saveState();
        Rig restored("[6, 2]", everythingWithState);
        restored.trainer.restoreState(trained, 1);
        for (Rig* each : {&rig, &restored}) {
            Evaluator(each->trainer.weights(), rig.experiment.model, rig.experiment.training).predict(rig.batch(5, 2));
            QVERIFY(each->trainer.saveState() == trained);
        }
    }

    void aBatchOfOneStillTrainsWithBatchNorm()
    {
        Rig rig("[3]", R"({"type": "dense", "units": 4}, {"type": "batch_norm"})");
        rig.trainer.step(rig.batch(4));
        const Tensors before = rig.trainer.saveState();
        QVERIFY(std::isfinite(rig.trainer.step(rig.batch(1)).loss));
        QVERIFY(rig.values("dense.weight") != before.at("dense.weight").values);
        QCOMPARE(rig.values("batch_norm.running_var"), before.at("batch_norm.running_var").values);
    }

    void aSharedLayerIsPenalisedAndUpdatedOnce()
    {
        // The output is w², so the loss is w⁴ and its gradient 4w³.
        Rig rig("[1]", R"({"type": "dense", "name": "a", "units": 1, "bias": false, "l2": 0.5},
                          {"type": "dense", "units": 1, "bias": false, "l2": 9, "shares": "a"})",
                R"("loss": "mse", "optimizer": "sgd", "learning_rate": 0.01)");
        rig.trainer.startFrom(weightOfTwo);
        const StepResult result = rig.trainer.step(oneToZero);
        QCOMPARE(result.loss, 16.0);
        QCOMPARE(result.penalty, 0.5 * 4 / 2);
        QCOMPARE(rig.trainer.saveState().size(), 1U);
        VERIFY_NEAR(rig.values("a.weight")[0], 2 - 0.01 * (32 + 0.5 * 2), 1e-6);
        VERIFY_NEAR(*rig.trainer.statistics()[0].gradientNorm, 33, 1e-5);
    }

    void eachLayerLearnsAtItsOwnRateAndAnUnreadOneNotAtAll()
    {
        Rig rig("[1]", R"({"type": "dense", "name": "a", "units": 1, "bias": false, "rate_scale": 0.5},
                          {"type": "dense", "name": "unread", "units": 1, "bias": false},
                          {"type": "dense", "name": "b", "units": 1, "bias": false, "from": "a"})",
                R"("loss": "mse", "learning_rate": 0.01, "optimizer": {"type": "sgd", "weight_decay": 1})");
        const Tensor two{{1, 1}, {2}};
        rig.trainer.startFrom({{"a.weight", two}, {"unread.weight", two}, {"b.weight", two}});
        rig.trainer.step(oneToZero);
        VERIFY_NEAR(rig.values("a.weight")[0], 2 - 0.005 * (16 + 2), 1e-6);
        VERIFY_NEAR(rig.values("b.weight")[0], 2 - 0.01 * (16 + 2), 1e-6);
        QCOMPARE(rig.values("unread.weight")[0], 2.0F);
    }

    void frozenLayersStayAsTheyAre()
    {
        Rig rig("[3]", R"({"type": "dense", "name": "before", "units": 3}, {"type": "block", "frozen": true, "layers":
                          [{"type": "dense", "units": 4, "l2": 1}, {"type": "batch_norm"}]})",
                R"("optimizer": {"type": "adamw", "weight_decay": 0.5})");
        const Tensors before = rig.trainer.weights().download();
        QVERIFY(!rig.trainer.step(rig.batch(4)).penalty);
        for (const auto& [name, tensor] : rig.trainer.weights().download())
            QCOMPARE(tensor == before.at(name), name.starts_with("block"));
    }

    void optimizersFollowTheirRules_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<double>("afterTwoSteps");
        // From w = 2 at a rate of 0.1, worked out from the rules' definitions.
        const double adamStep = 0.1 * ((0.09 * 4 + 0.1 * 3.8) / 0.19) / std::sqrt((0.999 * 16 + 3.8 * 3.8) / 1.999);
        const double adamWStep = 0.1 * ((0.09 * 4 + 0.1 * 3.6) / 0.19) / std::sqrt((0.999 * 16 + 3.6 * 3.6) / 1.999);
        QTest::newRow("sgd") << R"("optimizer": "sgd")" << 2 * 0.8 * 0.8;
        QTest::newRow("decay") << R"("optimizer": {"type": "sgd", "weight_decay": 1})" << 2 * 0.7 * 0.7;
        QTest::newRow("momentum") << R"("optimizer": {"type": "sgd", "momentum": 0.5})" << 1.6 - 0.1 * (2 + 3.2);
        QTest::newRow("nesterov") << R"("optimizer": {"type": "sgd", "momentum": 0.5, "nesterov": true})"
                                  << 1.4 - 0.1 * (2.8 + 0.5 * 4.8);
        QTest::newRow("clipping before decay")
            << R"("optimizer": {"type": "sgd", "weight_decay": 1}, "clip_norm": 1)" << 1.7 - 0.1 * (1 + 1.7);
        QTest::newRow("adam") << R"("optimizer": "adam")" << 1.9 - adamStep;
        QTest::newRow("adamw") << R"("optimizer": {"type": "adamw", "weight_decay": 0.5})" << 1.8 * 0.95 - adamWStep;
        QTest::newRow("rmsprop") << R"("optimizer": "rmsprop")" << 1 - 0.1 * 2 / std::sqrt(0.99 * 0.16 + 0.04);
    }

    void optimizersFollowTheirRules()
    {
        QFETCH(QString, settings);
        QFETCH(double, afterTwoSteps);
        Rig rig("[1]", oneWeight, R"("loss": "mse", "learning_rate": 0.1, )" + settings.toStdString());
        rig.trainer.startFrom(weightOfTwo);
        rig.trainer.step(oneToZero);
        rig.trainer.step(oneToZero);
        VERIFY_NEAR(rig.values("a.weight")[0], afterTwoSteps, 2e-6);
    }

    void theAverageStartsQuicklyAndSlowsToItsDecay()
    {
        Rig rig("[1]", oneWeight, R"("loss": "mse", "learning_rate": 0.1, "optimizer": "sgd", "weight_average": 0.15)");
        rig.trainer.startFrom(weightOfTwo);
        rig.trainer.step(oneToZero);
        VERIFY_NEAR(rig.values("average/a.weight")[0], 0.1 * 2 + 0.9 * 1.6, 1e-6);
        rig.trainer.step(oneToZero);
        VERIFY_NEAR(rig.values("average/a.weight")[0], 0.15 * 1.64 + 0.85 * 1.28, 1e-6);
    }

    void aPlateauCutsTheRate()
    {
        Rig rig("[1]", oneWeight, R"("loss": "mse", "learning_rate":
            {"type": "plateau", "initial": 0.1, "factor": 0.5, "patience": 1, "minimum": 0.03})");
        std::vector<double> rates;
        for (const double loss : {3, 2, 2, 2, 1, 1, 1}) {
            rig.trainer.observeEpochLoss(loss);
            rates.push_back(std::round(rig.trainer.step(oneToZero).learningRate * 1000));
        }
        QCOMPARE(rates, (std::vector<double>{100, 100, 100, 50, 50, 50, 30}));
    }

    void aRestoredTrainerGoesOnToTheBit()
    {
        const std::string training =
            R"("weight_average": 0.9, "learning_rate": {"type": "plateau", "initial": 0.01, "patience": 0})";
        const auto train = [](Rig& rig, int until) {
            while (rig.trainer.stepsDone() < until)
                rig.trainer.observeEpochLoss(rig.trainer.step(rig.batch(16, rig.trainer.stepsDone())).loss);
        };
        Rig unbroken("[200, 2]", everythingWithState, training);
        train(unbroken, 4);
        Rig resumed("[200, 2]", everythingWithState, training);
        resumed.trainer.restoreState(unbroken.trainer.saveState(), 4);
        train(unbroken, 8);
        train(resumed, 8);
        QVERIFY(resumed.trainer.saveState() == unbroken.trainer.saveState());
    }

    void aStepGivenUpAnywhereChangesNothing()
    {
        Rig rig("[6, 2]", everythingWithState);
        const Tensors before = rig.trainer.saveState();
        int interruptions = 0;
        for (; rig.trainer.stepsDone() == 0; ++interruptions) {
            QVERIFY(rig.trainer.saveState() == before);
            const std::function<void()> stopLater = [left = interruptions]() mutable {
                if (left-- == 0)
                    throw InputError("stop");
            };
            inputErrorOf([&] { rig.trainer.step(rig.batch(4), stopLater); });
        }
        QVERIFY(interruptions > 10);
    }

    void aLossThatIsNotFiniteUpdatesNothing()
    {
        for (const char* loss : {"cross_entropy", "binary_cross_entropy", "mse", "ctc"}) {
            Rig rig(loss == std::string("ctc") ? "[9, 3]" : "[3]",
                    R"({"type": "batch_norm"}, {"type": "dense", "units": 20})",
                    std::string(R"("loss": ")") + loss + "\"");
            const Tensors before = rig.trainer.saveState();
            Batch batch = rig.batch(4);
            batch.inputs[1] = std::nanf("");
            QVERIFY2(std::isnan(rig.trainer.step(batch).loss), loss);
            QVERIFY(rig.trainer.saveState() == before);
        }
    }

    void aRunThatCannotFitIsRefused()
    {
        const std::string conv = R"({"type": "conv", "filters": 64, "kernel": 3}, {"type": "global_avg_pool"})";
        VERIFY_CONTAINS(inputErrorOf([&] { const Rig rig("[256, 256, 3]", conv, R"("batch_size": 1000000)"); }),
                        "would fit");
        VERIFY_CONTAINS(
            inputErrorOf([] { const Rig rig("[1000000]", R"({"type": "dense", "name": "huge", "units": 9000000})"); }),
            "Layer huge: Training needs about");
    }
};

STRATA_TEST(TrainerTest)
#include "TrainerTest.moc"

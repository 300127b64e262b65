#include "parallel/Replicas.h"
#include "compute/Devices.h"
#include "network/Network.h"
#include "parallel/ThreadTeam.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

namespace {

constexpr const char* residual = R"(
    {"type": "conv", "filters": 4, "kernel": 3, "l2": 0.01},
    {"type": "branches", "merge": "add", "branches": [
        [{"type": "batch_norm"}, {"type": "relu"}, {"type": "conv", "filters": 4, "kernel": 1}], []]},
    {"type": "dropout", "rate": 0.2}, {"type": "columns"}, {"type": "attention", "heads": 3},
    {"type": "flatten"}, {"type": "dense", "units": 6},
    {"type": "dense", "name": "once", "units": 6}, {"type": "batch_norm", "epsilon": 0.01}, {"type": "tanh"},
    {"type": "dense", "units": 6, "shares": "once"}, {"type": "dense", "units": 2})";

constexpr const char* resized = R"(
    {"type": "conv", "filters": 4, "kernel": 3, "stride": 2}, {"type": "tokens", "class_token": true}, {"type": "scale"},
    {"type": "grid", "like": "conv"}, {"type": "conv_transpose", "filters": 3, "kernel": 2, "stride": 2},
    {"type": "conv_transpose", "filters": 2, "kernel": 3}, {"type": "upsample", "mode": "linear", "size": 4},
    {"type": "constant", "shape": [4, 3, 4]}, {"type": "matmul", "with": "upsample"}, {"type": "bias"},
    {"type": "flatten"}, {"type": "dense", "units": 2})";

/// Batches of 7, and a last one of what is left of `count`.
Experiment blobs(int count, const char* layers = residual)
{
    return parseExperiment(fmt::format(R"({{"format": 1, "model": {{"input": [6, 6, 1], "layers": [{}]}},
        "data": {{"train": {{"synthetic": "blobs", "count": {}}}, "validation": 0, "augment": [{{"type": "flip"}}]}},
        "training": {{"batch_size": 7, "epochs": 2, "learning_rate": 0.05, "optimizer": {{"type": "sgd", "momentum": 0.9}},
                      "clip_norm": 2, "class_weights": [1, 2], "weight_average": 0.9}}}})",
                                       layers, count),
                           "/blobs.json");
}

struct Rig {
    Rig(Experiment given, const std::string& devices) : experiment(std::move(given)), layout(devices, {.threads = 1}) {}

    /// Adds what each step gives to `history`.
    void train(int steps)
    {
        Loader loader = replicas.loader();
        for (int step = 0; step < steps; ++step) {
            const StepResult result = replicas.step(*loader.next());
            for (const double figure : {result.loss, result.accuracy.value(), 1.0 * result.samples})
                history.push_back(static_cast<float>(figure));
        }
    }

    Tensors outcome()
    {
        Tensors tensors = trainer.saveState();
        tensors["history"].values = history;
        return tensors;
    }

    Experiment experiment;
    ReplicaLayout layout;
    Plan plan = analyse(experiment.model);
    Dataset dataset{experiment, plan};
    std::unique_ptr<Backend> backend = openBackend(layout.devices.front(), layout.options);
    Trainer trainer{*backend, plan, experiment.training,
                    runLength(experiment.training, dataset.split(Split::Train).size())};
    Replicas replicas{layout, experiment, dataset, trainer};
    std::vector<float> history;
};

/// A replica that is alone, and notes after how many operations each sum of gradients begins.
struct Listener : Collective {
    void sum(View /*values*/) override {}
    void beginSum(View values) override { begun.emplace_back(operations, values.size); }
    void finishSums() override {}

    int operations = 0;
    std::vector<std::pair<int, std::int64_t>> begun;
};

} // namespace

class ReplicasTest : public QObject {
    Q_OBJECT

private slots:
    void replicasMatchOneDevice_data()
    {
        QTest::addColumn<QString>("devices");
        QTest::addColumn<int>("count");
        QTest::newRow("uneven shares") << "cpu,cpu" << 19;
        QTest::newRow("a lone sample, which has no variance") << "cpu,cpu" << 15;
        QTest::newRow("an empty share") << "cpu,cpu,cpu" << 16;
        QTest::newRow("more replicas than samples") << QString(",cpu").repeated(9).mid(1) << 18;
    }

    void replicasMatchOneDevice()
    {
        QFETCH(QString, devices);
        QFETCH(int, count);
        Rig one(blobs(count), "cpu");
        Rig several(blobs(count), devices.toStdString());
        one.train(6);
        several.train(6);
        QCOMPARE(one.history[8], count - 14.0F);
        QCOMPARE(firstDifference(several.outcome(), one.outcome(), 2e-5), "");
    }

    void repeatedTensorsAndResizingSurviveAnEmptyShare()
    {
        Rig one(blobs(16, resized), "cpu");
        Rig several(blobs(16, resized), "cpu,cpu,cpu");
        one.train(6);
        several.train(6);
        QCOMPARE(firstDifference(several.outcome(), one.outcome(), 2e-5), "");
    }

    void replicasGoOnFromTheLeadersStateToTheBit()
    {
        Rig unbroken(blobs(19), "cpu,cpu,cpu");
        unbroken.trainer.setRateFactor(0.5);
        unbroken.train(2);
        const Tensors halfway = unbroken.trainer.saveState();
        unbroken.train(3);

        Rig resumed(blobs(19), "cpu,cpu,cpu");
        resumed.train(1);
        resumed.trainer.restoreState(halfway, 2);
        resumed.trainer.setRateFactor(0.5);
        resumed.train(3);
        QVERIFY(resumed.trainer.saveState() == unbroken.trainer.saveState());
    }

    void portionsMakeUpTheBatch()
    {
        const Rig rig(blobs(16), "cpu");
        for (const int step : {0, 2}) {
            std::vector<float> joined;
            for (int index = 0; index < 3; ++index) {
                Loader loader(rig.dataset, rig.experiment.training, step, 1, {.index = index, .count = 3});
                const Batch& batch = *loader.next();
                QCOMPARE(batch.samples, (step == 0 ? std::array{3, 2, 2} : std::array{1, 1, 0})[index]);
                QCOMPARE(std::ssize(loader.rows()), batch.samples);
                joined.insert(joined.end(), batch.inputs.begin(), batch.inputs.end());
            }
            QCOMPARE(joined, Loader(rig.dataset, rig.experiment.training, step).next()->inputs);
        }
    }

    void gradientsLeaveDuringTheBackwardPass()
    {
        Rig rig(blobs(16), "cpu");
        const Parameters& weights = rig.trainer.weights();
        const std::unique_ptr<Buffer> gradients = rig.backend->allocate(weights.trainable().size);
        Network network(weights, rig.plan, gradients->view(), 1);
        Listener listener;
        network.join(listener);
        network.forward(randomBatch(rig.experiment, 3, 1).inputs);
        rig.backend->fill(1, network.scoreGradient());
        network.backward([&] { ++listener.operations; });

        std::int64_t sent = 0;
        for (const auto& [operations, size] : listener.begun)
            sent += size;
        QCOMPARE(sent, weights.trainable().size);
        QVERIFY(listener.operations - listener.begun.front().first >= 8); // The convolutions are still to come.
    }

    void aReplicaThatCannotStartIsNamed()
    {
        const std::string message = inputErrorOf([] { Rig(blobs(16), "cpu,abacus,cpu"); });
        VERIFY_CONTAINS(message, "Replica 2 of 3 (abacus on ");
        for (const char* devices : {"", "cpu,", ",cpu", "cpu,,cpu"})
            VERIFY_CONTAINS(inputErrorOf([&] { ReplicaLayout(devices, {}); }), "A device is missing");
    }

    void aFailureReachesThoseWhoWait()
    {
        const std::vector<std::unique_ptr<Team>> team = makeThreadTeam(2);
        std::vector<float> values(4, 1);
        team[0]->beginSum(values);
        const std::jthread other([&] { team[1]->abandon("The card is on fire."); });
        std::string heard;
        try {
            team[0]->finishSums();
        } catch (const std::runtime_error& error) {
            heard = error.what();
        }
        QCOMPARE(heard, "The card is on fire.");
    }
};

STRATA_TEST(ReplicasTest)
#include "ReplicasTest.moc"

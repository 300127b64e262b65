#include "training/Probe.h"
#include "compute/Devices.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/Trainer.h"

#include <fmt/format.h>

#include <numeric>

using namespace strata;
using namespace strata::test;

namespace {

struct Rig {
    Rig(const std::string& input, const std::string& layers, const std::string& training = {})
        : experiment(experimentOf(input, layers, training))
    {
    }

    Experiment experiment;
    std::unique_ptr<Backend> backend = openBackend();
    Trainer trainer{*backend, analyse(experiment.model), experiment.training, {.stepsPerEpoch = 10, .steps = 100}};
    Probe probe{trainer.weights(), experiment.model, experiment.training};
};

Probe::Batches eachOf(std::vector<Batch> batches)
{
    return [all = std::move(batches), next = std::size_t{0}]() mutable {
        return next < all.size() ? &all[next++] : nullptr;
    };
}

constexpr const char* residual = R"(
    {"type": "conv", "filters": 4, "kernel": 3},
    {"type": "branches", "name": "unit", "merge": "add", "branches": [
        [{"type": "batch_norm"}, {"type": "relu"}, {"type": "conv", "filters": 4, "kernel": 1}], []]},
    {"type": "flatten"}, {"type": "dropout", "rate": 0.3}, {"type": "dense", "units": 3})";

constexpr const char* twoDense = R"({"type": "dense", "name": "a", "units": 2, "bias": false, "frozen": true},
    {"type": "relu"}, {"type": "dense", "name": "b", "units": 2, "bias": false})";
const Tensors knownWeights = {{"a.weight", {{2, 1}, {2, -1}}}, {"b.weight", {{2, 2}, {3, 5, 7, 11}}}};
const Batch oneAndThree{.samples = 2, .shape = {1}, .inputs = {1, 3}, .classes = {0, 1}};

} // namespace

class ProbeTest : public QObject {
    Q_OBJECT

private slots:
    void givesOutputsAndTheirGradients()
    {
        Rig rig("[1]", twoDense);
        rig.trainer.startFrom(knownWeights);
        const Tensors outputs = rig.probe.outputs(oneAndThree, {"a", "relu"});
        QVERIFY((outputs.at("a") == Tensor{{2, 2}, {2, -1, 6, -3}}));
        QCOMPARE(outputs.at("relu").values, (std::vector<float>{2, 0, 6, 0}));

        const std::vector<float> weights = {1, 0, 0, -1};
        QCOMPARE(rig.probe.attribute(oneAndThree, "relu", weights).gradient.values,
                 (std::vector<float>{3, 5, -7, -11}));
        const Attribution first = rig.probe.attribute(oneAndThree, "a", weights);
        QVERIFY(first.output == outputs.at("a"));
        QCOMPARE(first.gradient.values, (std::vector<float>{3, 0, -7, 0}));
        VERIFY_CONTAINS(inputErrorOf([&] { rig.probe.outputs(oneAndThree, {"c"}); }), "no layer \"c\"");
    }

    void showsDeadUnitsAndTheFirstLayerThatIsNotFinite()
    {
        Rig rig("[1]", twoDense);
        rig.trainer.startFrom(knownWeights);
        rig.trainer.startFrom({{"b.weight", {{2, 2}, {1, 1, 3e38F, 1}}}});
        const std::vector<LayerSummary> layers = rig.probe.summarise(oneAndThree);
        QCOMPARE(layers.size(), 3U);
        QCOMPARE(layers[1].path, "relu");
        QCOMPARE(layers[1].means, (std::vector<float>{4, 0}));
        QCOMPARE(layers[1].variances, (std::vector<float>{4, 0}));
        QVERIFY(layers[1].finite && !layers[2].finite);
    }

    void replaysATrainingStep()
    {
        Rig rig("[5, 5, 2]", residual);
        const Batch batch = randomBatch(rig.experiment, 6, 1);
        rig.trainer.step(batch);
        const double replayed = rig.probe.score(eachOf({batch}), Mode::training(1)).at("loss");
        QVERIFY(std::abs(rig.probe.score(eachOf({batch})).at("loss") - replayed) > 1e-3);
        VERIFY_NEAR(rig.trainer.step(batch).loss, replayed, 1e-6);
    }

    void watchingChangesNoBit()
    {
        Rig plain("[5, 5, 2]", residual, R"("weight_average": 0.9)");
        Rig watched("[5, 5, 2]", residual, R"("weight_average": 0.9)");
        for (int step = 0; step < 3; ++step) {
            const Batch batch = randomBatch(plain.experiment, 4, step);
            plain.trainer.step(batch);
            watched.trainer.profileNextStep();
            watched.trainer.step(batch);
            watched.probe.summarise(batch, Mode::training(step));
            watched.probe.score(eachOf({batch}), {.batchStatistics = true});
            watched.probe.attribute(batch, "unit.0.relu", std::vector<float>(12, 1));
        }
        QVERIFY(watched.trainer.saveState() == plain.trainer.saveState());
    }

    void aProfileHasTimesAndUpdates()
    {
        Rig rig("[5, 5, 2]", residual, R"("optimizer": {"type": "sgd", "momentum": 0}, "learning_rate": 0.5)");
        QVERIFY(rig.trainer.gradientOf(0).empty());
        rig.trainer.profileNextStep();
        rig.trainer.step(randomBatch(rig.experiment, 4, 1));
        const StepProfile profile = rig.trainer.takeProfile().value();
        QVERIFY(!rig.trainer.takeProfile());

        std::vector<std::string> paths;
        for (const LayerTime& layer : profile.layers) {
            QVERIFY(layer.forwardSeconds > 0 && layer.backwardSeconds > 0);
            paths.push_back(layer.path);
        }
        QCOMPARE(fmt::format("{}", fmt::join(paths, " ")), "conv unit.0.batch_norm unit.0.conv dropout dense");
        const std::vector<float> gradient = rig.trainer.gradientOf(0);
        const double norm = std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
        VERIFY_NEAR(profile.updateNorms.at("conv.weight") / norm, 0.5, 1e-4);
        QCOMPARE(rig.trainer.valuesOf(0), rig.trainer.saveState().at("conv.weight").values);
    }
};

STRATA_TEST(ProbeTest)
#include "ProbeTest.moc"

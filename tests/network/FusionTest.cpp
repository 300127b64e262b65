#include "compute/Devices.h"
#include "network/Network.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <set>

using namespace strata;
using namespace strata::test;

namespace {

constexpr int samples = 3;

/// The scores in evaluation and in training, the gradients and the moved statistics, by name.
struct Outcome {
    Tensors tensors;
    std::set<std::string> fusions;
};

Outcome outcomeOf(Backend& backend, const Experiment& experiment, bool fusions)
{
    const Plan plan = analyse(experiment.model);
    Parameters parameters(backend, plan);
    parameters.initialise(1);
    Tensors weights = parameters.download();
    Random random(1, Purpose::Weights);
    for (auto& [name, tensor] : weights) { // No bias or statistic stays at 0 or 1, and some scales turn negative.
        for (float& value : tensor.values)
            value += tensor.shape.size() == 1 ? random.uniform(name.ends_with(".weight") ? -1.5 : 0, 0.5) : 0;
    }
    parameters.restore(weights);

    Outcome outcome;
    const auto forward = [&](Network& network, const std::string& name) {
        const View scores = network.forward(randomBatch(experiment, samples, 2).inputs);
        std::vector<float>& values = outcome.tensors[name].values;
        values.resize(scores.size);
        backend.download(scores, values);
        for (const auto& [fusion, count] : network.fusionsFor(samples))
            outcome.fusions.insert(fusion);
    };
    Network evaluating(parameters, plan, {.fusions = fusions});
    forward(evaluating, "evaluation");
    const std::unique_ptr<Buffer> gradients = backend.allocate(parameters.trainable().size);
    Network training(parameters, plan, Recipe::training(gradients->view(), 1, fusions));
    forward(training, "training");
    std::vector<float> slopes(training.scoreGradient().size);
    std::ranges::generate(slopes, [&] { return static_cast<float>(random.normal()); });
    backend.upload(slopes, training.scoreGradient());
    training.backward();
    training.commit();
    outcome.tensors.merge(parameters.download("gradient of ", gradients->view()));
    outcome.tensors.merge(parameters.download());
    return outcome;
}

/// Layers by their initials: Conv, 1×1 conv, Norm, Frozen norm, Relu, Pool, Dense, and (branches|that are added).
Experiment spelt(std::string_view initials)
{
    const std::map<char, std::string> words = {{'C', R"({"type": "conv", "filters": 16, "kernel": 3})"},
                                               {'1', R"({"type": "conv", "filters": 16, "kernel": 1, "bias": false})"},
                                               {'N', R"({"type": "batch_norm"})"},
                                               {'F', R"({"type": "batch_norm", "frozen": true})"},
                                               {'R', R"({"type": "relu"})"},
                                               {'P', R"({"type": "max_pool", "size": 3, "padding": "same"})"},
                                               {'D', R"({"type": "dense", "units": 16})"},
                                               {'(', R"({"type": "branches", "merge": "add", "branches": [[)"},
                                               {'|', "], ["},
                                               {')', "]]}"}};
    std::string layers;
    for (const char initial : initials) {
        const bool needsComma = layers.ends_with('}') && initial != '|' && initial != ')';
        layers += (needsComma ? ", " : "") + words.at(initial);
    }
    return experimentOf("[6, 5, 16]", layers, R"("loss": "mse")");
}

} // namespace

class FusionTest : public QObject {
    Q_OBJECT

private slots:
    void eachFusionChangesOnlyRounding_data()
    {
        QTest::addColumn<QString>("fusion");
        QTest::addColumn<QString>("layers");
        const std::map<std::string, std::vector<const char*>> cases = {
            {"fold-norm", {"CN", "1NRP"}},
            {"norm-into-conv", {"NRC", "DNC", "DFR1", "CNR1NRC"}},
            {"add-into-conv", {"D(NR1NRCNR1|)", "(C|1)", "D(|RC|D)", "D(N1|N)", "DNR(C|1)"}},
            {"rectify-in-norm", {"DNRD", "DFR"}},
            {"pool-first", {"CRP", "CRPC"}},
            {"remake-norm", {"DND", "DNR(C|D)"}},
            {"add-into-norm", {"D(NRD|)", "D(N|N|)", "D(FR1|)"}}};
        for (const auto& [fusion, spellings] : cases) {
            for (const char* layers : spellings)
                QTest::addRow("%s in %s", fusion.c_str(), layers) << fusion.c_str() << layers;
        }
    }

    void eachFusionChangesOnlyRounding()
    {
        QFETCH(QString, fusion);
        QFETCH(QString, layers);
        const Experiment experiment = spelt(layers.toStdString());
        const Outcome with = outcomeOf(*m_backend, experiment, true);
        const Outcome without = outcomeOf(*m_backend, experiment, false);
        QVERIFY(with.fusions.contains(fusion.toStdString()));
        QVERIFY(without.fusions.empty());
        QCOMPARE(firstDifference(with.tensors, without.tensors, 2e-4), "");
    }

    void linksKeepFusionsFromHidingAnOutput()
    {
        // The first norm's output is merged later, the sum takes on a convolution, and nothing reads "spare".
        const Experiment experiment = experimentOf("[6, 5, 16]", R"(
            {"type": "batch_norm"}, {"type": "relu"}, {"type": "conv", "filters": 16, "kernel": 3},
            {"type": "batch_norm", "name": "spare", "from": "input"},
            {"type": "batch_norm", "from": "conv"}, {"type": "relu"}, {"type": "conv", "filters": 16, "kernel": 1},
            {"type": "merge", "mode": "add", "with": ["batch_norm", "input", "conv"]})",
                                                   R"("loss": "mse")");
        const Outcome with = outcomeOf(*m_backend, experiment, true);
        QVERIFY(with.fusions.contains("add-into-conv"));
        QCOMPARE(firstDifference(with.tensors, outcomeOf(*m_backend, experiment, false).tensors, 2e-4), "");
    }

    void randomNetworksAgreeBothWays()
    {
        for (std::uint64_t seed = 0; seed < 30; ++seed) {
            const Experiment experiment = randomExperiment(seed);
            const std::string found = firstDifference(outcomeOf(*m_backend, experiment, true).tensors,
                                                      outcomeOf(*m_backend, experiment, false).tensors, 1e-3);
            QVERIFY2(found.empty(), (found + " in\n" + formatExperiment(experiment)).c_str());
        }
    }

private:
    std::unique_ptr<Backend> m_backend = openBackend();
};

STRATA_TEST(FusionTest)
#include "FusionTest.moc"

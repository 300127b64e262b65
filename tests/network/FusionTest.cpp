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
    std::int64_t bytes = 0;
};

Outcome outcomeOf(Backend& backend, const Experiment& experiment, bool fusions,
                  std::int64_t thriftyAbove = Recipe().thriftyAbove)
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
    Recipe recipe = Recipe::training(gradients->view(), 1, fusions);
    recipe.thriftyAbove = thriftyAbove;
    Network training(parameters, plan, recipe);
    outcome.bytes = training.memoryFor(samples);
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

/// Layers by their initials: Conv, 1×1 conv, depthWise, Transposed, Norm, Frozen norm, Layer norm, Relu, Gelu, Pool,
/// Dense, (branches|that are added) and [those|that are concatenated].
Experiment spelt(std::string_view initials)
{
    const std::map<char, std::string> words = {
        {'C', R"({"type": "conv", "filters": 16, "kernel": 3})"},
        {'1', R"({"type": "conv", "filters": 16, "kernel": 1, "bias": false})"},
        {'W', R"({"type": "conv", "filters": 16, "kernel": 3, "groups": 16})"},
        {'T', R"({"type": "conv_transpose", "filters": 16, "kernel": 3})"},
        {'L', R"({"type": "layer_norm"})"},
        {'G', R"({"type": "gelu"})"},
        {'[', R"({"type": "branches", "merge": "concat", "branches": [[)"},
        {']', "]]}"},
        {'N', R"({"type": "batch_norm"})"},
        {'F', R"({"type": "batch_norm", "frozen": true})"},
        {'R', R"({"type": "relu"})"},
        {'P', R"({"type": "max_pool", "size": 3, "stride": 2, "padding": "same"})"},
        {'D', R"({"type": "dense", "units": 16})"},
        {'(', R"({"type": "branches", "merge": "add", "branches": [[)"},
        {'|', "], ["},
        {')', "]]}"}};
    std::string layers;
    for (const char initial : initials) {
        const bool needsComma = layers.ends_with('}') && initial != '|' && initial != ')' && initial != ']';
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
            {"norm-after", {"CN", "1NRP", "DN", "TNG"}},
            {"norm-before", {"NRC", "DNC", "DFR1", "CNR1NRC", "DNRT", "DNRP", "NP", "DFRPC"}},
            {"concat-before", {"[C|1]C", "D[|NR]1", "[|]T[D|]C"}},
            {"add-after", {"D(NR1NRCNR1|)", "(C|1)", "D(N1|N)", "DNR(C|1)", "D(LDGD|)", "(CN|1N)R", "D(N|)R"}},
            {"activation-after", {"DNRD", "DFR", "CR", "DG", "(C|)RC"}},
            {"inverted-residual", {"1NRWNR1N", "D(1GWG1|)"}},
            {"pool-first", {"CRP", "CRPC"}},
            {"remake-norm", {"DND", "DNR(C|D)"}},
            {"add-into-gradient", {"D(NRD|)", "D(N|N|)", "D(FR1|)", "D(C|D|T)", "D(LD|)"}}};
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
            {"type": "merge", "mode": "add", "with": ["batch_norm"]},
            {"type": "merge", "mode": "add", "with": ["input", "conv"]})",
                                                   R"("loss": "mse")");
        const Outcome with = outcomeOf(*m_backend, experiment, true);
        QVERIFY(with.fusions.contains("add-after"));
        QCOMPARE(firstDifference(with.tensors, outcomeOf(*m_backend, experiment, false).tensors, 2e-4), "");
    }

    void aLargeTransformerRemakesItsWideValuesWithTheSameBits()
    {
        const Experiment experiment = experimentOf("[20, 16]", R"(
            {"type": "block", "repeat": 6, "layers": [
                {"type": "branches", "merge": "add", "branches": [[{"type": "layer_norm"}, {"type": "attention", "heads": 2}], []]},
                {"type": "branches", "merge": "add", "branches": [[{"type": "layer_norm"}, {"type": "dense", "units": 64},
                                                                   {"type": "gelu"}, {"type": "dense", "units": 16}], []]}]})",
                                                   R"("loss": "mse")");
        const Outcome lavish = outcomeOf(*m_backend, experiment, true);
        const Outcome thrifty = outcomeOf(*m_backend, experiment, true, 0);
        QVERIFY(thrifty.fusions.contains("remake") && !lavish.fusions.contains("remake"));
        QVERIFY(thrifty.bytes < lavish.bytes / 2);
        QCOMPARE(firstDifference(thrifty.tensors, lavish.tensors, 0), "");
    }

    void mixedPrecisionStoresActivationsInBf16_data()
    {
        QTest::addColumn<QString>("layers");
        for (const char* layers : {"CNG(CNGCN|)[C|1G]TNGC", "D(LDGD|)DGDGDG1", "C(1NGWNG1N|)CGCNPCG1"})
            QTest::newRow(layers) << layers;
    }

    void mixedPrecisionStoresActivationsInBf16()
    {
        QFETCH(QString, layers);
        qputenv("STRATA_CPU", "baseline");
        const auto mixed = openBackend("cpu", {.precision = Precision::Mixed, .emulatesBf16 = true});
        qunsetenv("STRATA_CPU");
        const Experiment experiment = spelt(layers.toStdString());
        const Outcome found = outcomeOf(*mixed, experiment, true), exact = outcomeOf(*m_backend, experiment, true);
        QVERIFY(found.bytes < exact.bytes * 3 / 4);
        for (const char* name : {"evaluation", "training", "gradient of conv.weight"}) {
            const std::vector<float>&actual = found.tensors.at(name).values, &expected = exact.tensors.at(name).values;
            double error = 0, size = 0;
            for (std::size_t index = 0; index < expected.size(); ++index) {
                error += std::pow(actual[index] - expected[index], 2);
                size += std::pow(expected[index], 2);
            }
            VERIFY_NEAR(std::sqrt(error / size), 0.076, 0.075);
        }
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

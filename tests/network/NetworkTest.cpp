#include "network/Network.h"
#include "autograd/MemoryPlan.h"
#include "compute/Devices.h"
#include "network/MemoryEstimate.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/format.h>

#include <numeric>

using namespace strata;
using namespace strata::test;

namespace {

double deviationOf(const Tensor& tensor)
{
    const std::vector<float>& values = tensor.values;
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / values.size());
}

std::string joined(const std::vector<std::string>& names)
{
    return fmt::format("{}", fmt::join(names, " "));
}

} // namespace

class NetworkTest : public QObject {
    Q_OBJECT

private slots:
    void liveArraysNeverOverlap()
    {
        for (std::uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed, Purpose::Synthesis);
            std::vector<Lifetime> arrays(60);
            for (Lifetime& array : arrays) {
                array.size = random.between(1, 500);
                array.first = random.between(0, 40);
                array.last = array.first + random.between(0, 10);
            }
            const std::int64_t largestBuffer = seed % 2 == 0 ? INT64_MAX : 1024;
            const MemoryPlan plan = planMemory(arrays, largestBuffer);
            QVERIFY(std::ranges::max(plan.bufferSizes) <= largestBuffer);
            QCOMPARE(plan.bufferSizes.size() == 1, seed % 2 == 0);
            for (std::size_t a = 0; a < arrays.size(); ++a) {
                const auto [buffer, offset] = plan.places[a];
                QVERIFY(offset + arrays[a].size <= plan.bufferSizes[buffer]);
                for (std::size_t b = 0; b < a; ++b)
                    QVERIFY(arrays[a].last < arrays[b].first || arrays[b].last < arrays[a].first ||
                            buffer != plan.places[b].buffer || offset + arrays[a].size <= plan.places[b].offset ||
                            plan.places[b].offset + arrays[b].size <= offset);
            }
        }
    }

    void anArrayIsOverwrittenOnlyAtItsEnd()
    {
        QCOMPARE(planMemory({{16, 0, 1}, {16, 1, 2, 0}}).size(), 16);
        QCOMPARE(planMemory({{16, 0, 2}, {16, 1, 2, 0}}).size(), 32);
        QCOMPARE(planMemory({{16, 0, 1}, {16, 1, 2, 0}, {16, 1, 2, 0}}).size(), 32);
    }

    void theMemoryEstimateIsThatOfTheNetwork_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"mnist-cnn", "resnet164", "nodule-3d", "text-lines", "resnet-50", "mobilenet"})
            QTest::newRow(name) << name;
    }

    void theMemoryEstimateIsThatOfTheNetwork()
    {
        QFETCH(QString, name);
        const Plan plan =
            analyse(loadExperiment(sourcePath("resources/templates/" + name.toStdString() + ".json")).model);
        const Parameters parameters(*m_backend, plan);
        const std::unique_ptr<Buffer> gradients = m_backend->allocate(parameters.trainable().size);
        const auto planned = static_cast<double>(Network(parameters, plan, gradients->view(), 1).memoryFor(32));
        const std::int64_t forWeights = 4 * (plan.totals.parameters() + 3 * plan.totals.trainable);
        QCOMPARE(trainingMemory({}, plan), forWeights + static_cast<std::int64_t>(planned));
        const std::vector<std::int64_t> kept = keptActivations(plan);
        VERIFY_NEAR(32.0 * sizeof(float) * std::reduce(kept.begin(), kept.end()) / planned, 0.7, 0.3);
        QVERIFY(Network(parameters, plan).memoryFor(32) <= 32 * 4 * 4 * plan.largestOutput);
    }

    void anEndlessSequenceIsEstimatedAtOnce()
    {
        const Plan plan = analyse(experimentOf("[100000000, 2]", R"({"type": "lstm", "units": 1})").model);
        // Each step keeps its two inputs, four gates, cell and output.
        QCOMPARE(keptActivations(plan), std::vector<std::int64_t>{800'000'000});
    }

    void weightsStartAsTheirInitializerSays()
    {
        const Tensors tensors = initialised(R"(
            {"type": "conv", "filters": 200, "kernel": 3}, {"type": "dense", "units": 100},
            {"type": "dense", "units": 300, "init": {"type": "truncated_normal", "stddev": 0.1}},
            {"type": "lstm", "units": 25}, {"type": "dense", "units": 9, "init": "zeros"}, {"type": "prelu"})");
        VERIFY_NEAR(deviationOf(tensors.at("conv.weight")), std::sqrt(2.0 / (3 * 50)), 0.002);
        VERIFY_NEAR(std::ranges::max(tensors.at("dense.weight").values), std::sqrt(6.0 / 300), 0.001);
        VERIFY_NEAR(std::ranges::max(tensors.at("dense_1.weight").values), 0.2, 0.001);
        VERIFY_NEAR(deviationOf(tensors.at("dense_1.weight")), 0.088, 0.002);
        VERIFY_NEAR(std::ranges::min(tensors.at("lstm.weight_ih").values), -0.2, 0.001);
        QCOMPARE(deviationOf(tensors.at("dense_2.weight")), 0.0);
        QCOMPARE(deviationOf(tensors.at("conv.bias")), 0.0);
        QCOMPARE(tensors.at("prelu.weight").values, std::vector(9, 0.25F));
    }

    void editingOneLayerLeavesTheOthersWeights()
    {
        const std::string last = R"({"type": "dense", "name": "last", "units": 3})";
        QVERIFY(initialised(last).at("last.weight") ==
                initialised(R"({"type": "dense", "units": 50}, )" + last).at("last.weight"));
    }

    void startingWeightsLoadByName()
    {
        const Tensors stored = initialised(R"({"type": "dense", "name": "a", "units": 4},
            {"type": "dense", "name": "b", "units": 4}, {"type": "dense", "name": "head", "units": 3})",
                                           5);
        const Plan plan = analyse(experimentOf("[8, 50]", R"({"type": "dense", "name": "a", "units": 4},
            {"type": "dense", "name": "b", "units": 4, "restore": false},
            {"type": "dense", "name": "new", "units": 6}, {"type": "dense", "name": "head", "units": 3})")
                                      .model);
        Parameters parameters(*m_backend, plan);
        parameters.initialise(1);
        const Tensors before = parameters.download();
        const WeightMatch match = parameters.startFrom(stored);

        QCOMPARE(joined(match.loaded), "a.weight a.bias");
        QCOMPARE(joined(match.fresh), "b.weight b.bias new.weight new.bias head.weight head.bias");
        QCOMPARE(joined(match.unused), "b.bias b.weight head.bias head.weight");
        QCOMPARE(match.misfits.size(), 1U);
        QCOMPARE(match.misfits[0].stored, (Shape{3, 4}));
        QVERIFY(parameters.download().at("a.weight") == stored.at("a.weight"));
        QVERIFY(parameters.download().at("b.weight") == before.at("b.weight"));
        VERIFY_CONTAINS(inputErrorOf([&] { parameters.restore(stored); }), "no tensor new.weight");
    }

    void theFirstOfEqualMaximaTakesTheGradient()
    {
        const Plan plan = analyse(experimentOf("[2, 2, 2]", R"({"type": "dense", "units": 1, "init": "zeros"},
                                                               {"type": "max_pool", "size": 2})")
                                      .model);
        const Parameters parameters(*m_backend, plan);
        const std::unique_ptr<Buffer> gradients = m_backend->allocate(parameters.trainable().size);
        Network network(parameters, plan, gradients->view(), 1);
        network.forward(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
        m_backend->fill(1, network.scoreGradient());
        network.backward();
        QCOMPARE(parameters.download({}, gradients->view()).at("dense.weight").values, (std::vector<float>{1, 2}));
    }

    void noLayerSwallowsANan()
    {
        for (const char* type :
             {"relu", "relu6", "leaky_relu", "prelu", "gelu", "silu", "hard_swish", "sigmoid", "hard_sigmoid", "tanh",
              R"(max_pool", "size": 2, "padding": "same)", R"(batch_norm"}, {"type": "relu)"}) {
            const Plan plan = analyse(experimentOf("[2, 32]", fmt::format(R"({{"type": "{}"}})", type)).model);
            Parameters parameters(*m_backend, plan);
            parameters.initialise(1);
            std::vector<float> values(64, 1);
            values[0] = std::nanf("");
            Network network(parameters, plan);
            m_backend->download(network.forward(values), values);
            QVERIFY2(std::isnan(values[0]), type);
        }
    }

private:
    Tensors initialised(const std::string& layers, std::uint64_t seed = 1)
    {
        Parameters parameters(*m_backend, analyse(experimentOf("[8, 50]", layers).model));
        parameters.initialise(seed);
        return parameters.download();
    }

    std::unique_ptr<Backend> m_backend = openBackend();
};

STRATA_TEST(NetworkTest)
#include "NetworkTest.moc"

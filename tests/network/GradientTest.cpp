#include "ComposedCases.h"
#include "Reference.h"
#include "compute/CpuDevice.h"
#include "layers/Catalogue.h"
#include "network/Network.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/LossFunction.h"

#include <fmt/core.h>

#include <numeric>

using namespace strata;
using namespace strata::test;
using reference::Mode;

namespace {

struct Case {
    std::string input;
    std::string layer;
};

/// Every type of layer, on every number of axes that it takes.
std::vector<Case> layerCases()
{
    const std::vector<std::string> spatial = {"[9, 4]", "[6, 7, 4]", "[4, 5, 4, 4]"};
    std::vector<Case> cases = {
        {"[6, 7, 4]", R"({"type": "conv", "filters": 5, "kernel": [3, 2], "stride": [1, 2], "padding": [[2, 0], 1]})"},
        {"[6, 7, 4]", R"({"type": "conv", "filters": 5, "kernel": 1, "stride": 3, "padding": 2})"},
        {"[8, 116, 1]", R"({"type": "conv", "filters": 24, "kernel": 1, "stride": 2})"},
        {"[8, 30, 17]", R"({"type": "conv", "filters": 3, "kernel": 1, "stride": 2})"},
        {"[8, 30, 16]", R"({"type": "conv", "filters": 32, "kernel": 1, "stride": 2})"},
        {"[6, 7, 4]", R"({"type": "max_pool", "size": [2, 1]})"},
        {"[6, 7, 4]", R"({"type": "columns"})"},
        {"[6, 7, 4]", R"({"type": "power", "exponent": 3})"},
        {"[6, 7, 4]", R"({"type": "elu", "alpha": 0.3})"},
        {"[300]", R"({"type": "batch_norm"})"},
        {"[5, 4]", R"({"type": "lstm", "units": 9})"},
        {"[5, 4]", R"({"type": "lstm", "units": 9, "bidirectional": true})"},
        {"[5, 4]", R"({"type": "lstm", "units": 3, "bidirectional": true, "sequences": false})"},
        {"[1, 4]", R"({"type": "lstm", "units": 3, "bidirectional": true})"},
        {"[5, 4]", R"({"type": "lstm", "units": 4}, {"type": "lstm", "units": 4, "shares": "lstm"})"},
    };
    for (const std::string& input : spatial) {
        for (const char* layer : {
                 R"({"type": "conv", "filters": 5, "kernel": 3})",
                 R"({"type": "conv", "filters": 16, "kernel": 2, "stride": 2, "bias": false})",
                 R"({"type": "conv", "filters": 6, "kernel": 2, "groups": 2, "dilation": 2, "padding": "valid"})",
                 R"({"type": "conv", "filters": 4, "kernel": 3, "groups": 4, "stride": 2})",
                 R"({"type": "max_pool", "size": 3, "stride": 2, "padding": "same"})",
                 R"({"type": "avg_pool", "size": 3, "stride": 2, "padding": 1})",
                 R"({"type": "global_avg_pool"})",
                 R"({"type": "flatten", "order": "channels_first"})",
                 R"({"type": "branches", "merge": "multiply", "branches": [[{"type": "global_avg_pool"}], [], []]})",
             })
            cases.push_back({input, layer});
    }
    for (const std::string& input : {std::string("[4]"), spatial[0], spatial[1], spatial[2]}) {
        for (const char* layer : {
                 R"({"type": "dense", "units": 7})",
                 R"({"type": "batch_norm"}, {"type": "relu"})",
                 R"({"type": "batch_norm", "scale": false, "center": false})",
                 R"({"type": "batch_norm", "frozen": true}, {"type": "relu"})",
                 R"({"type": "group_norm", "groups": 2, "epsilon": 0.01})",
                 R"({"type": "layer_norm"})",
                 R"({"type": "flatten"})",
                 R"({"type": "block", "repeat": 2, "layers": [{"type": "dense", "units": 4}]})",
                 R"({"type": "branches", "merge": "add", "branches": [[], [{"type": "tanh"}], []]})",
                 R"({"type": "branches", "merge": "concat", "branches": [[{"type": "dense", "units": 3}], []]})",
             })
            cases.push_back({input, layer});
    }
    for (const LayerType& type : layerCatalogue()) {
        if (type.family == LayerFamily::Activation && type.schema.type != "power")
            cases.push_back({spatial[1], fmt::format(R"({{"type": "{}"}})", type.schema.type)});
    }
    return cases;
}

/// Random, with no bias or statistic left at 0 or 1.
reference::Weights randomise(Parameters& parameters, Random& random)
{
    parameters.initialise(random.bits());
    Tensors tensors = parameters.download();
    reference::Weights weights;
    for (const PlannedTensor& planned : parameters.tensors()) {
        std::vector<float>& values = tensors.at(planned.name).values;
        for (float& value : values) // The first layer of a case spreads its output over every kink.
            value = planned.name == "first.weight" ? 4 * value
                                                   : value + (planned.shape.size() == 1 ? random.uniform(0, 0.3) : 0);
        weights.emplace_back(values.begin(), values.end());
    }
    parameters.restore(tensors);
    return weights;
}

bool scoresAgree(Backend& backend, View scores, const reference::Values& expected)
{
    std::vector<float> actual(scores.size);
    backend.download(scores, actual);
    return std::ranges::equal(actual, expected,
                              [](double a, double b) { return std::abs(a - b) <= 2e-4 * (1 + std::abs(b)); });
}

/// Compares both modes' scores, the loss, and each tensor's gradient along a random direction. Empty if all agree.
std::string disagreement(Backend& backend, const Experiment& experiment, int samples, std::uint64_t seed)
{
    const Plan plan = analyse(experiment.model);
    const Batch batch = randomBatch(experiment, samples, seed);
    Random random(seed, Purpose::Weights);
    Parameters parameters(backend, plan);
    const reference::Weights weights = randomise(parameters, random);
    const auto lossAt = [&](const reference::Weights& at) {
        return reference::meanLoss(experiment.training, plan.output, reference::scores(plan, at, batch, Mode::Training),
                                   batch);
    };

    Network evaluating(parameters, plan);
    if (!scoresAgree(backend, evaluating.forward(batch.inputs),
                     reference::scores(plan, weights, batch, Mode::Evaluation)))
        return "the scores in evaluation differ";
    const std::unique_ptr<Buffer> arena = backend.allocate(parameters.trainable().size);
    Network network(parameters, plan, arena->view(), 1);
    const View scores = network.forward(batch.inputs);
    if (!scoresAgree(backend, scores, reference::scores(plan, weights, batch, Mode::Training)))
        return "the scores in training differ";
    LossFunction lossFunction(backend, experiment.training);
    double loss = 0;
    for (const SampleScore& sample : lossFunction.score(batch, plan.output, scores, network.scoreGradient()))
        loss += sample.loss / samples;
    if (const double expected = lossAt(weights); !(std::abs(loss - expected) <= 1e-4 * (1 + expected)))
        return fmt::format("the loss is {}, not {}", loss, expected);

    network.backward();
    const Tensors gradients = parameters.download({}, arena->view());
    for (std::size_t index = 0; index < plan.tensors.size(); ++index) {
        if (plan.tensors[index].kind != TensorKind::Trainable)
            continue;
        constexpr double nudge = 1e-7;
        const std::vector<float>& gradient = gradients.at(plan.tensors[index].name).values;
        reference::Weights up = weights, down = weights;
        double slope = 0;
        for (std::size_t value = 0; value < gradient.size(); ++value) {
            const double direction = random.normal();
            up[index][value] += nudge * direction;
            down[index][value] -= nudge * direction;
            slope += gradient[value] * direction;
        }
        const double expected = (lossAt(up) - lossAt(down)) / (2 * nudge);
        const double norm = std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
        if (!(std::abs(slope - expected) <= 1e-3 * norm + 1e-5))
            return fmt::format("{} has the slope {}, not {}", plan.tensors[index].name, slope, expected);
    }
    return {};
}

} // namespace

class GradientTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QByteArray>("instructionSet");
        for (const std::string& set : cpuInstructionSets())
            QTest::newRow(set.c_str()) << QByteArray::fromStdString(set);
    }

    void init()
    {
        QFETCH_GLOBAL(QByteArray, instructionSet);
        qputenv("STRATA_CPU", instructionSet);
        m_backend = openBackend();
    }

    void everyLayer()
    {
        std::string covered;
        for (const Case& tried : layerCases()) {
            // The dense layer before it learns only from the gradient that it passes back.
            const int channels = experimentOf(tried.input, {}).model.input.back();
            const std::string layers =
                fmt::format(R"({{"type": "dense", "name": "first", "units": {}}}, {})", channels, tried.layer);
            for (const int samples : {1, 3}) {
                const std::string found =
                    disagreement(*m_backend, experimentOf(tried.input, layers, R"("loss": "mse")"), samples, 7);
                QVERIFY2(found.empty(),
                         fmt::format("{} on {} × {}: {}", tried.layer, samples, tried.input, found).c_str());
            }
            covered += tried.layer;
        }
        for (const ComposedCase& tried : composedCases())
            covered += tried.layer;
        for (const LayerType& type : layerCatalogue()) {
            if (type.family != LayerFamily::Dropout)
                VERIFY_CONTAINS(covered, fmt::format(R"("type": "{}")", type.schema.type));
        }
    }

    void dropoutPassesBackThroughItsOwnMask()
    {
        // With an input of ones and a gradient of ones, each weight's gradient is the mask that its output had.
        const Plan plan = analyse(experimentOf("[1]", R"({"type": "dense", "units": 20000, "init": "zeros"},
                                                         {"type": "sigmoid"}, {"type": "dropout", "rate": 0.2})")
                                      .model);
        Parameters parameters(*m_backend, plan);
        const std::unique_ptr<Buffer> arena = m_backend->allocate(parameters.trainable().size);
        Network network(parameters, plan, arena->view(), 1);
        const auto outputsAt = [&](std::int64_t step) {
            std::vector<float> outputs(20000);
            m_backend->download(network.forward(std::vector{1.0F}, step), outputs);
            return outputs;
        };
        const std::vector<float> later = outputsAt(6);
        const std::vector<float> outputs = outputsAt(5);
        m_backend->fill(1, network.scoreGradient());
        network.backward();

        QVERIFY(
            std::ranges::equal(parameters.download({}, arena->view()).at("dense.weight").values, outputs,
                               [](float gradient, float output) { return std::abs(gradient - output / 2) < 1e-6; }));
        VERIFY_NEAR(std::ranges::count(outputs, 0.0F) / 20000.0, 0.2, 0.01);
        VERIFY_NEAR(std::ranges::max(outputs), 0.5 / 0.8, 1e-6);
        const int bothDropped = std::transform_reduce(outputs.begin(), outputs.end(), later.begin(), 0, std::plus<>(),
                                                      [](float a, float b) { return a == 0 && b == 0 ? 1 : 0; });
        VERIFY_NEAR(bothDropped / 20000.0, 0.2 * 0.2, 0.005);
        QVERIFY(outputsAt(5) == outputs);
    }

    void everyLoss()
    {
        for (const char* settings :
             {R"("loss": "cross_entropy")", R"("label_smoothing": 0.2)",
              R"("class_weights": [0.5, 3, 0, 1, 2], "label_smoothing": 0.1)", R"("loss": "binary_cross_entropy")",
              R"("loss": "binary_cross_entropy", "label_smoothing": 0.2)", R"("loss": "mse")"})
            QCOMPARE(disagreement(*m_backend, experimentOf("[6]", R"({"type": "dense", "units": 5})", settings), 9, 1),
                     "");
        QCOMPARE(disagreement(*m_backend,
                              experimentOf("[40, 6]", R"({"type": "dense", "units": 3})", R"("loss": "ctc")"), 9, 1),
                 "");
    }

    void aBatchLargeEnoughToShareAmongThreads()
    {
        const Experiment experiment = experimentOf("[24, 24, 3]", R"(
            {"type": "conv", "filters": 12, "kernel": 1}, {"type": "batch_norm"}, {"type": "gelu"},
            {"type": "group_norm", "groups": 3}, {"type": "avg_pool", "size": 2}, {"type": "layer_norm"},
            {"type": "global_avg_pool"})");
        QCOMPARE(disagreement(*openBackend("cpu", {.threads = 3}), experiment, 7, 1), "");
    }

    void convolutionsLargeEnoughForWinograd()
    {
        // The choice of kernel goes by the threads too.
        const std::unique_ptr<Backend> backend = openBackend("cpu", {.threads = 2});
        for (const auto& [input, channels, conv] : std::vector<std::tuple<std::string, int, std::string>>{
                 {"[23, 24, 1]", 16, R"("filters": 32, "kernel": 3)"},
                 {"[24, 22, 1]", 24, R"("filters": 16, "kernel": 3, "padding": [[3, 1], [0, 4]], "bias": false)"},
                 {"[15, 14, 1]", 8, R"("filters": 40, "kernel": 5, "padding": [[0, 1], 3])"},
                 {"[8, 12, 11, 1]", 8, R"("filters": 24, "kernel": 3)"}}) {
            const std::string layers =
                fmt::format(R"({{"type": "dense", "units": {}}}, {{"type": "conv", {}}})", channels, conv);
            QCOMPARE(disagreement(*backend, experimentOf(input, layers, R"("loss": "mse")"), 3, 1), "");
        }
    }

    void randomStacks()
    {
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            // A value that rounding moves across a kink spoils a draw now and then; a fault spoils the next one too.
            const Experiment experiment = randomExperiment(seed);
            std::string found = disagreement(*m_backend, experiment, 4, seed);
            if (!found.empty())
                found = disagreement(*m_backend, experiment, 4, seed + 1000);
            QVERIFY2(found.empty(), (found + " in\n" + formatExperiment(experiment)).c_str());
        }
    }

private:
    std::unique_ptr<Backend> m_backend;
};

STRATA_TEST(GradientTest)
#include "GradientTest.moc"

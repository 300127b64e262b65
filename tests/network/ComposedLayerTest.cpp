#include "ComposedCases.h"
#include "compute/CpuDevice.h"
#include "network/Network.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

using namespace strata;
using namespace strata::test;

namespace {

using Floats = std::vector<float>;

/// A network whose tensors and inputs are those that ComposedCase describes. The known sample is the last of its batch.
class Trial {
public:
    Trial(Backend& backend, const std::string& input, const std::string& layers, int samples)
        // The slopes of 1 before the layers change nothing, and learn only from the gradient that those pass back.
        : m_backend(backend),
          m_plan(analyse(experimentOf(input, R"({"type": "prelu", "name": "first"}, )" + layers).model)),
          m_input(samples * elementCount(m_plan.input))
    {
        for (auto& [name, tensor] : m_weights) {
            for (std::size_t index = 0; index < tensor.values.size(); ++index)
                tensor.values[index] =
                    name == "first.weight" ? 1 : std::sin(static_cast<float>(index + tensor.values.size()));
        }
        auto angle = static_cast<float>((1 - samples) * elementCount(m_plan.input));
        std::ranges::generate(m_input, [&] { return std::cos(angle++); });
    }

    Floats outputs()
    {
        m_parameters.restore(m_weights);
        const View scores = m_network.forward(m_input);
        Floats values(scores.size);
        m_backend.download(scores, values);
        return values;
    }

    /// Gives the gradients of Σ slopes · outputs.
    Tensors gradients(const Floats& slopes)
    {
        outputs();
        m_backend.upload(slopes, m_network.scoreGradient());
        m_network.backward();
        return m_parameters.download({}, m_gradients->view());
    }

    double slopeByDifferences(const Floats& slopes, const std::string& name, std::size_t index)
    {
        float& weight = m_weights.at(name).values[index];
        constexpr float nudge = 1.0F / 128;
        const auto lossWith = [&](float value) {
            const float before = std::exchange(weight, value);
            const Floats values = outputs();
            weight = before;
            return std::inner_product(values.begin(), values.end(), slopes.begin(), 0.0);
        };
        return (lossWith(weight + nudge) - lossWith(weight - nudge)) / (2 * nudge);
    }

private:
    Backend& m_backend;
    Plan m_plan;
    Floats m_input;
    Parameters m_parameters{m_backend, m_plan};
    std::unique_ptr<Buffer> m_gradients = m_backend.allocate(m_parameters.trainable().size);
    Network m_network{m_parameters, m_plan, m_gradients->view(), 1};
    Tensors m_weights = m_parameters.download();
};

/// Compares each weight's gradient with differences. Empty if all agree.
std::string wrongSlope(Trial& trial)
{
    Floats slopes = trial.outputs();
    std::ranges::generate(slopes, [angle = 0.0F]() mutable { return std::cos(2 * angle++); });
    for (const auto& [name, gradient] : trial.gradients(slopes)) {
        for (std::size_t index = 0; index < gradient.values.size(); ++index) {
            const double slope = trial.slopeByDifferences(slopes, name, index);
            if (!(std::abs(slope - gradient.values[index]) < 2e-4 + 1e-3 * std::abs(slope)))
                return fmt::format("{}[{}] has the slope {}, not {}", name, index, gradient.values[index], slope);
        }
    }
    return {};
}

} // namespace

class ComposedLayerTest : public QObject {
    Q_OBJECT

private slots:
    void outputsAndGradientsAreRight_data()
    {
        QTest::addColumn<QByteArray>("instructionSet");
        for (const std::string& set : cpuInstructionSets())
            QTest::newRow(set.c_str()) << QByteArray::fromStdString(set);
    }

    void outputsAndGradientsAreRight()
    {
        QFETCH(QByteArray, instructionSet);
        qputenv("STRATA_CPU", instructionSet);
        const std::unique_ptr<Backend> backend = openBackend();
        for (const ComposedCase& tried : composedCases()) {
            for (const int samples : {1, 3}) {
                Trial trial(*backend, tried.input, tried.layer, samples);
                const Floats outputs = trial.outputs();
                QCOMPARE(outputs.size(), samples * tried.outputs.size());
                const auto isNear = [](double a, double b) { return std::abs(a - b) <= 2e-4 * (1 + std::abs(b)); };
                QVERIFY2(std::equal(tried.outputs.rbegin(), tried.outputs.rend(), outputs.rbegin(), isNear),
                         tried.layer.c_str());
                const std::string found = wrongSlope(trial);
                QVERIFY2(found.empty(), (tried.layer + ": " + found).c_str());
            }
        }
    }

    void aConvolutionLearnsFromNormalisedValuesThatHaveBeenReshaped()
    {
        const std::unique_ptr<Backend> backend = openBackend("cpu", {.threads = 1});
        const auto gradientsWith = [&](const std::string& between) {
            Trial trial(*backend, "[64, 16]",
                        R"({"type": "batch_norm"}, {"type": "reshape", "shape": [128, 8]}, )" + between +
                            R"({"type": "conv", "filters": 8, "kernel": 1})",
                        2);
            return trial.gradients(trial.outputs());
        };
        // The rescaling changes no value, but keeps the convolution from normalising its input again.
        QCOMPARE(firstDifference(gradientsWith(""), gradientsWith(R"({"type": "rescale"}, )"), 1e-5), "");
    }
};

STRATA_TEST(ComposedLayerTest)
#include "ComposedLayerTest.moc"

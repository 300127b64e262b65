#include "support/MadeUp.h"

#include <fmt/format.h>

#include <algorithm>

namespace strata::test {
namespace {

/// Writes a stack as JSON, a few layers at a time, so that each suits the shape before it.
class StackWriter {
public:
    explicit StackWriter(std::uint64_t seed) : m_random(seed, Purpose::Synthesis) {}

    Experiment write()
    {
        const std::string loss = pick({"cross_entropy", "cross_entropy", "binary_cross_entropy", "mse", "ctc"});
        const int axes = loss == "ctc" ? 2 : m_random.between(1, 3);
        for (int axis = 0; axis < axes; ++axis)
            m_input += std::to_string(axes == 3 ? m_random.between(3, 5) : m_random.between(5, 9)) + ", ";
        m_input = "[" + m_input + pick({"1", "3", "8"}) + "]";
        for (int units = m_random.between(2, 4); units > 0; --units)
            addIfSound(unit(output()));
        const std::string lstm = fmt::format(R"("type": "lstm", "units": 5, "bidirectional": {})", flag());
        if (loss == "ctc")
            addIfSound(R"({"type": "columns"}, {)" + lstm + "}");
        else if (axes == 1 && m_random.chance(0.5))
            addIfSound("{" + lstm + R"(, "sequences": false})");
        else
            addIfSound(pick({R"({"type": "flatten"})", R"({"type": "flatten", "order": "channels_first"})",
                             R"({"type": "global_avg_pool"})"}));
        addIfSound(R"({"type": "tanh"}, {"type": "dense", "units": 4})");
        return experimentOf(m_input, m_layers, fmt::format(R"("loss": "{}")", loss));
    }

private:
    std::string pick(const std::vector<std::string>& choices) { return choices[m_random.below(choices.size())]; }
    std::string flag() { return pick({"true", "false"}); }
    Shape output() const { return analyse(experimentOf(m_input, m_layers).model).output; }

    void addIfSound(const std::string& layers)
    {
        const std::string longer = m_layers.empty() ? layers : m_layers + ", " + layers;
        if (analyse(experimentOf(m_input, longer).model).problems.empty())
            m_layers = longer;
    }

    std::string window(const std::string& sizeKey, std::size_t axes)
    {
        const int size = m_random.between(1, 3);
        const std::string stride = pick({"1", "1", "2"});
        const std::string uneven = fmt::format("[{}]", fmt::join(std::vector<std::string>(axes, "[1, 0]"), ","));
        return fmt::format(R"("{}": {}, "stride": {}, "padding": {})", sizeKey, size, stride,
                           pick({R"("same")", R"("valid")", "1", uneven}));
    }

    std::string unit(const Shape& shape)
    {
        const int channels = shape.back();
        const std::string filters = pick({"3", "8", "16", "17"});
        const std::string bias = flag();
        const std::string conv = fmt::format(R"({{"type": "conv", "filters": {}, "bias": {}, {}}})", filters, bias,
                                             window("kernel", shape.size() - 1));
        const std::string poolType = pick({"max_pool", "avg_pool"});
        const std::string pool = fmt::format(R"({{"type": "{}", {}}})", poolType, window("size", shape.size() - 1));
        const std::string activation =
            fmt::format(R"({{"type": "{}"}})", pick({"relu", "relu", "relu6", "leaky_relu", "prelu", "gelu", "silu",
                                                     "hard_swish", "sigmoid", "hard_sigmoid", "tanh"}));
        const std::string norm =
            pick({R"({"type": "batch_norm"})", R"({"type": "batch_norm", "scale": false})",
                  R"({"type": "batch_norm", "frozen": true})", R"({"type": "group_norm", "groups": 1})"});
        const auto same = [&](const std::string& more) {
            return fmt::format(R"({{"type": "conv", "filters": {}, "kernel": 3{}}})", channels, more);
        };
        const auto branches = [](const std::string& merge, const std::string& lists) {
            return fmt::format(R"({{"type": "branches", "merge": "{}", "branches": [{}]}})", merge, lists);
        };
        const std::string owner = fmt::format("tied{}", m_layers.size());
        const std::string residual = branches("add", "[" + norm + "," + activation + "," + same("") + "], []");
        return pick({
            conv + "," + norm + "," + activation,
            conv + "," + activation + "," + pool,
            same(fmt::format(R"(, "dilation": 2, "groups": {})", channels)) + "," + activation,
            fmt::format(R"({{"type": "block", "repeat": 2, "frozen": {}, "layers": [{}]}})", flag(), residual),
            branches("concat", "[" + same("") + "," + activation + "], [], [" + norm + "]"),
            branches("multiply", fmt::format(R"([], [{{"type": "global_avg_pool"}}, {{"type": "dense", "units": {}}},
                                                     {{"type": "sigmoid"}}])",
                                             channels)),
            same(R"(, "name": ")" + owner + "\"") + "," + activation + "," + same(R"(, "shares": ")" + owner + "\""),
        });
    }

    Random m_random;
    std::string m_input;
    std::string m_layers;
};

} // namespace

Experiment experimentOf(const std::string& input, const std::string& layers, const std::string& training)
{
    return parseExperiment(
        fmt::format(R"({{"model": {{"input": {}, "layers": [{}]}}, "training": {{"steps": 100{}{}}}}})", input, layers,
                    training.empty() ? "" : ", ", training),
        "test.json");
}

Batch randomBatch(const Experiment& experiment, int samples, std::uint64_t seed)
{
    Random random(seed, Purpose::Synthesis, 1);
    const Shape output = analyse(experiment.model).output;
    const TaskType& task = experiment.training.task();
    Batch batch{.samples = samples, .shape = experiment.model.input};
    batch.inputs.resize(samples * elementCount(batch.shape));
    std::ranges::generate(batch.inputs, [&] { return static_cast<float>(random.normal()); });
    for (int sample = 0; sample < samples; ++sample) {
        if (task.takes(LabelKind::Masks)) {
            for (std::int64_t pixel = 0; pixel < elementCount(output) / output.back(); ++pixel)
                batch.masks.push_back(static_cast<PixelClass>(random.below(output.back())));
        } else if (task.takes(LabelKind::Classes)) {
            batch.classes.push_back(random.between(0, output.back() - 1));
        } else if (task.takes(LabelKind::Texts)) {
            const int fullWidth = batch.shape[batch.shape.size() - 2];
            batch.widths.push_back(random.between(fullWidth / 2, fullWidth));
            const int steps = ownSteps(output.front(), batch.widths.back(), fullWidth);
            std::ranges::generate(batch.texts.emplace_back(random.between(0, (steps + 1) / 2)),
                                  [&] { return random.between(1, output.back() - 1); });
        } else {
            for (std::int64_t value = 0; value < elementCount(output); ++value)
                batch.targets.push_back(task.traits.predictsQuantities ? random.normal() : random.between(0, 1));
        }
    }
    return batch;
}

Experiment randomExperiment(std::uint64_t seed)
{
    return StackWriter(seed).write();
}

std::string firstDifference(const Tensors& actual, const Tensors& expected, double tolerance)
{
    for (const auto& [name, tensor] : expected) {
        const std::vector<float>& values = actual.at(name).values;
        double largest = 0;
        for (const double value : tensor.values)
            largest = std::max(largest, std::abs(value));
        for (std::size_t index = 0; index < tensor.values.size(); ++index) {
            if (!(std::abs(values.at(index) - tensor.values[index]) <= tolerance * (1 + largest)))
                return fmt::format("{}[{}] is {}, not {}", name, index, values[index], tensor.values[index]);
        }
    }
    return {};
}

} // namespace strata::test

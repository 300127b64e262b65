#include "Reference.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <ranges>
#include <stdexcept>

namespace strata::reference {
namespace {

using Index = std::int64_t;

double sigmoid(double x)
{
    return 1 / (1 + std::exp(-x));
}

double rarelyActivated(const Settings& settings, double x)
{
    const std::string& type = settings.type();
    if (type == "elu")
        return x > 0 ? x : settings.number("alpha") * std::expm1(x);
    if (type == "softplus" || type == "mish")
        return type == "mish" ? x * std::tanh(std::log1p(std::exp(x))) : std::log1p(std::exp(x));
    if (type == "gelu_tanh")
        return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * std::pow(x, 3)))) / 2;
    if (type == "erf" || type == "exp")
        return type == "erf" ? std::erf(x) : std::exp(x);
    if (type == "abs" || type == "power")
        return type == "abs" ? std::abs(x) : std::pow(x, settings.number("exponent"));
    throw std::logic_error("the reference has no layer " + type);
}

double activated(const Settings& settings, double x)
{
    const double hardSigmoid = std::clamp(x / 6 + 0.5, 0.0, 1.0);
    const std::string& type = settings.type();
    if (type == "leaky_relu")
        return x > 0 ? x : x * settings.number("slope");
    if (type == "relu" || type == "relu6")
        return std::clamp(x, 0.0, type == "relu" ? HUGE_VAL : 6);
    if (type == "sigmoid" || type == "silu")
        return sigmoid(x) * (type == "silu" ? x : 1);
    if (type == "hard_sigmoid" || type == "hard_swish")
        return hardSigmoid * (type == "hard_swish" ? x : 1);
    if (type == "tanh" || type == "gelu")
        return type == "tanh" ? std::tanh(x) : x * (1 + std::erf(x / std::sqrt(2))) / 2;
    return rarelyActivated(settings, x);
}

/// The input position under one cell of one output position's window, or -1 in the padding.
Index under(const Window& window, Index output, Index cell)
{
    Index position = 0;
    Index stride = 1;
    for (const WindowAxis& axis : std::views::reverse(window)) {
        const Index at = output % axis.output() * axis.stride + cell % axis.size * axis.dilation - axis.padding.before;
        if (at < 0 || at >= axis.input)
            return -1;
        position += at * stride;
        stride *= axis.input;
        output /= axis.output();
        cell /= axis.size;
    }
    return position;
}

/// One layer's view of a batch.
struct Step {
    const PlannedLayer& layer;
    const Weights& weights;
    const Values& x;
    Index samples;

    Index channels = layer.input.back();
    Index positions = elementCount(layer.input) / channels;
    Index outChannels = layer.output.back();
    Index outPositions = elementCount(layer.output) / outChannels;

    double in(Index sample, Index position, Index channel) const
    {
        return x[(sample * positions + position) * channels + channel];
    }

    double weight(const std::string& role, Index index, double absent = 0) const
    {
        const auto found = layer.tensors.find(role);
        return found == layer.tensors.end() ? absent : weights[found->second][index];
    }

    Values each(const std::function<double(Index sample, Index position, Index channel)>& value) const
    {
        Values y(samples * outPositions * outChannels);
        for (Index i = 0; i < std::ssize(y); ++i)
            y[i] = value(i / outChannels / outPositions, i / outChannels % outPositions, i % outChannels);
        return y;
    }

    Index cells() const
    {
        return std::accumulate(layer.window.begin(), layer.window.end(), Index{1},
                               [](Index product, const WindowAxis& axis) { return product * axis.size; });
    }

    /// A dense layer is a convolution whose window has no axes.
    Values convolution() const
    {
        const Index groups = layer.window.empty() ? 1 : layer.settings.integer("groups");
        const Index seen = channels / groups;
        const Index kernel = cells();
        const Values& filters = weights[layer.tensors.at("weight")];
        return each([&](Index n, Index p, Index c) {
            double sum = weight("bias", c);
            for (Index cell = 0; cell < kernel; ++cell) {
                const Index at = layer.window.empty() ? p : under(layer.window, p, cell);
                for (Index k = 0; at >= 0 && k < seen; ++k)
                    sum += in(n, at, c / (outChannels / groups) * seen + k) * filters[(c * seen + k) * kernel + cell];
            }
            return sum;
        });
    }

    Values pool() const
    {
        const bool global = layer.window.empty();
        return each([&](Index n, Index p, Index c) {
            Values covered;
            for (Index cell = 0; cell < (global ? positions : cells()); ++cell) {
                if (const Index at = global ? cell : under(layer.window, p, cell); at >= 0)
                    covered.push_back(in(n, at, c));
            }
            return layer.settings.type() == "max_pool" ? std::ranges::max(covered)
                                                       : std::reduce(covered.begin(), covered.end()) / covered.size();
        });
    }

    /// Values with the same `setOf` share a mean and a variance.
    Values normalised(const std::function<Index(Index, Index, Index)>& setOf, bool running) const
    {
        Values counts(x.size()), sums(x.size()), squares(x.size());
        each([&](Index n, Index p, Index c) {
            counts[setOf(n, p, c)] += 1;
            sums[setOf(n, p, c)] += in(n, p, c);
            return squares[setOf(n, p, c)] += in(n, p, c) * in(n, p, c);
        });
        const double epsilon = layer.settings.number("epsilon");
        return each([&](Index n, Index p, Index c) {
            const Index set = setOf(n, p, c);
            const double mean = running ? weight("running_mean", c) : sums[set] / counts[set];
            const double variance = running ? weight("running_var", c) : squares[set] / counts[set] - mean * mean;
            return (in(n, p, c) - mean) / std::sqrt(variance + epsilon) * weight("weight", c, 1) + weight("bias", c);
        });
    }

    Values softmax() const
    {
        return each([&](Index n, Index p, Index c) {
            double sum = 0;
            for (Index other = 0; other < channels; ++other)
                sum += std::exp(in(n, p, other) - in(n, p, c));
            return 1 / sum;
        });
    }

    /// [turn][unit] for one sample.
    std::vector<Values> lstmOutputs(Index sample, bool reversed) const
    {
        const Index units = layer.settings.integer("units");
        const auto tensor = [&](const std::string& role) -> const Values& {
            return weights[layer.tensors.at(reversed ? role + "_reverse" : role)];
        };
        std::vector<Values> outputs;
        Values cell(units), output(units);
        for (Index turn = 0; turn < positions; ++turn) {
            const double* input = &x[(sample * positions + (reversed ? positions - 1 - turn : turn)) * channels];
            Values gates = tensor("bias");
            for (Index g = 0; g < 4 * units; ++g) {
                gates[g] += std::inner_product(input, input + channels, &tensor("weight_ih")[g * channels], 0.0) +
                            std::inner_product(output.begin(), output.end(), &tensor("weight_hh")[g * units], 0.0);
            }
            for (Index u = 0; u < units; ++u) {
                cell[u] = sigmoid(gates[units + u]) * cell[u] + sigmoid(gates[u]) * std::tanh(gates[2 * units + u]);
                output[u] = sigmoid(gates[3 * units + u]) * std::tanh(cell[u]);
            }
            outputs.push_back(output);
        }
        return outputs;
    }

    Values lstm() const
    {
        const Index units = layer.settings.integer("units");
        std::vector<std::vector<Values>> read(samples * outChannels / units);
        for (Index i = 0; i < std::ssize(read); ++i)
            read[i] = lstmOutputs(i / (outChannels / units), i % (outChannels / units) == 1);
        return each([&](Index n, Index p, Index c) {
            const Index turn = !layer.settings.flag("sequences") ? positions - 1 : c < units ? p : positions - 1 - p;
            return read[(n * outChannels + c) / units][turn][c % units];
        });
    }

    Values merged(const std::vector<Values>& branches, const std::vector<Shape>& shapes) const
    {
        const std::string& merge = layer.settings.text("merge");
        return each([&](Index n, Index p, Index c) {
            double result = merge == "multiply" ? 1 : 0;
            for (std::size_t b = 0; b < branches.size(); ++b) {
                const Shape& shape = shapes[b];
                const Index own = elementCount(shape) / shape.back();
                if (merge == "concat" && c >= shape.back()) {
                    c -= shape.back();
                    continue;
                }
                const double value = branches[b][(n * own + p % own) * shape.back() + c];
                if (merge == "concat")
                    return value;
                result = merge == "add" ? result + value : result * value;
            }
            return result;
        });
    }

    Values leaf(Mode mode) const
    {
        const std::string& type = layer.settings.type();
        if (type == "conv" || type == "dense")
            return convolution();
        if (type.ends_with("_pool"))
            return pool();
        if (type == "lstm")
            return lstm();
        if (type == "batch_norm")
            return normalised([](Index, Index, Index c) { return c; },
                              mode == Mode::Evaluation || layer.frozen || samples * positions == 1);
        if (type == "layer_norm")
            return normalised([&](Index n, Index p, Index) { return n * positions + p; }, false);
        if (type == "group_norm")
            return normalised([&, size = channels / layer.settings.integer("groups")](
                                  Index n, Index, Index c) { return (n * channels + c) / size; },
                              false);
        if (type == "softmax")
            return softmax();
        if (type == "prelu")
            return each(
                [&](Index n, Index p, Index c) { return in(n, p, c) * (in(n, p, c) > 0 ? 1 : weight("weight", c)); });
        if (type == "columns")
            return each(
                [&](Index n, Index p, Index c) { return in(n, c / channels * outPositions + p, c % channels); });
        if (type == "flatten" && layer.settings.text("order") == "channels_first")
            return each([&](Index n, Index, Index c) { return in(n, c % positions, c / positions); });
        if (type == "flatten" || type == "dropout" || type == "block")
            return x;
        return each([&](Index n, Index p, Index c) { return activated(layer.settings, in(n, p, c)); });
    }
};

} // namespace

Values scores(const Plan& plan, const Weights& weights, const Batch& batch, Mode mode)
{
    std::map<int, Values> outputs{{modelInput, Values(batch.inputs.begin(), batch.inputs.end())}};
    for (int node = 0; node < std::ssize(plan.nodes); ++node) {
        const PlannedLayer& layer = plan.nodes[node];
        std::vector<Values> inputs;
        std::vector<Shape> shapes;
        for (const int input : layer.inputs) {
            inputs.push_back(outputs.at(input));
            shapes.push_back(input == modelInput ? plan.input : plan.nodes[input].output);
        }
        const Step step{layer, weights, inputs.front(), batch.samples};
        outputs[node] = layer.settings.type() == "branches" ? step.merged(inputs, shapes) : step.leaf(mode);
    }
    return outputs.at(plan.outputNode());
}

} // namespace strata::reference

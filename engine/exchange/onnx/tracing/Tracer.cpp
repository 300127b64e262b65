#include "exchange/onnx/tracing/Tracer.h"

#include "core/Machine.h"
#include "data/formats/Unicode.h"
#include "exchange/onnx/tracing/Folding.h"
#include "exchange/onnx/tracing/Operators.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace strata::onnx {
namespace {

const Operators& allOperators()
{
    static const Operators all = [] {
        Operators operators = arithmeticOperators();
        operators.merge(layerOperators());
        operators.merge(rearrangingOperators());
        operators.merge(windowOperators());
        return operators;
    }();
    return all;
}

double ofChannel(const std::vector<double>& numbers, std::size_t channel)
{
    return numbers[numbers.size() == 1 ? 0 : channel];
}

/// Of a layer whose weight has a row for each output channel, and which adds its bias last.
void foldInto(Step& step, const Affine& affine)
{
    const int channels = step.output.back();
    std::vector<float>& weight = step.tensors.at("weight").values;
    const std::size_t row = weight.size() / channels;
    for (std::size_t at = 0; at < weight.size(); ++at)
        weight[at] = static_cast<float>(weight[at] * ofChannel(affine.scale, at / row));

    if (!step.tensors.contains("bias")) {
        if (std::ranges::count(affine.shift, 0) == std::ssize(affine.shift))
            return;
        step.tensors["bias"] = {{channels}, std::vector<float>(channels)};
        step.settings->set("bias", true);
    }
    std::vector<float>& bias = step.tensors.at("bias").values;
    for (std::size_t at = 0; at < bias.size(); ++at)
        bias[at] = static_cast<float>(bias[at] * ofChannel(affine.scale, at) + ofChannel(affine.shift, at));
}

} // namespace

bool Affine::is(double factor, double offset) const
{
    const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-6 * std::max(1.0, std::abs(b)); };
    return scale.size() == 1 && near(scale.front(), factor) && near(shift.front(), offset);
}

Affine Affine::then(const Affine& next) const
{
    Affine both{{}, {}};
    for (std::size_t channel = 0; channel < std::max(scale.size(), next.scale.size()); ++channel) {
        const double factor = ofChannel(next.scale, channel);
        both.scale.push_back(ofChannel(scale, channel) * factor);
        both.shift.push_back(ofChannel(shift, channel) * factor + ofChannel(next.shift, channel));
    }
    return both;
}

Tracer::Tracer(const Graph& graph, const InputLayout& input)
    : m_graph(graph), m_batch(input.batch), m_steps(input.shape), m_room(availableMemory() / 12)
{
    m_flows[graph.inputs.front().name] = {.view = input.view};
    m_readers[graph.outputs.front().name].emplace_back();
    for (const auto& node : graph.nodes | std::views::reverse) {
        if (std::ranges::none_of(node.outputs, [&](const std::string& name) { return m_readers.contains(name); }))
            continue;
        for (const std::string& name : node.inputs) {
            if (!name.empty())
                m_readers[name].push_back(node.op);
        }
    }
}

Stack Tracer::run()
{
    for (; m_progress < m_graph.nodes.size(); ++m_progress) {
        const auto needed = std::ranges::find_if(node().outputs, [&](auto& name) { return m_readers.contains(name); });
        if (needed == node().outputs.end())
            continue;
        const std::string op = data::inQuotes(node().op);
        const std::string place = fmt::format(
            "node {} ({})", data::inQuotes(node().name.empty() ? *needed : node().name), op.substr(1, op.size() - 2));
        m_steps.setPlace(place);
        try {
            visit();
        } catch (const InputError& error) {
            throw InputError("{}: {}", place, error.what());
        }
    }
    return finish();
}

void Tracer::visit()
{
    const std::vector<std::string>& inputs = node().inputs;
    if (std::ranges::any_of(inputs, [&](const std::string& name) { return m_flows.contains(name); })) {
        if (node().op == "Shape") {
            m_constants[node().outputs.front()] = shapeArray(node(), dimsOf(pendingFlow(0).view));
            return;
        }
        const auto known = allOperators().find(node().op);
        if (known == allOperators().end())
            throw InputError("Strata has no layer for this operator.");
        give(known->second(*this));
        return;
    }
    std::vector<Array> constants{constant(0)};
    for (std::size_t input = 1; input < inputs.size(); ++input)
        constants.push_back(has(input) ? constant(input) : Array{.dims = {0}});
    const Array& result = m_constants[node().outputs.front()] = folded(node(), std::move(constants));
    m_room -= std::ssize(result.values);
}

Stack Tracer::finish()
{
    const std::string& name = m_graph.outputs.front().name;
    const auto output = m_flows.find(name);
    if (output == m_flows.end() || !output->second.padding.empty())
        throw InputError("output {}: It is not the output of a layer.", data::inQuotes(name));
    Flow y = settled(output->second);

    std::vector<std::string> notes;
    if (m_steps[y.step].kind.ends_with("Softmax")) {
        notes.push_back(fmt::format("The {} at the end is dropped. A model ends in raw scores: the loss applies it.",
                                    m_steps[y.step].kind));
        y.step = m_steps[y.step].fork;
    }
    if (joined(y.view).size() > 1)
        notes.push_back(fmt::format("The file's output is {}. Here a sample's is {}, with its values in another order.",
                                    formatDims(dimsOf(y.view)), formatShape(shapeOf(y))));
    Stack stack = stackOf(m_steps, y.step);
    stack.notes = std::move(notes);
    return stack;
}

Array Tracer::constant(std::size_t input)
{
    if (!has(input))
        throw InputError("It lacks its input number {}.", input + 1);
    const std::string& name = node().inputs[input];
    if (isFlow(input))
        throw InputError("Its input {} is computed from the model's input, where Strata needs a constant.",
                         data::inQuotes(name));
    const auto computed = m_constants.find(name);
    const auto stored = m_graph.initializers.find(name);
    if (computed == m_constants.end() && stored == m_graph.initializers.end())
        throw InputError("Its input {} is no constant, nor an output of an earlier node that Strata can give.",
                         data::inQuotes(name));
    Array array = computed != m_constants.end() ? computed->second : decoded(stored->second);
    if (computed == m_constants.end())
        array.origin = name;
    m_room -= std::ssize(array.values);
    if (m_room < 0)
        throw InputError("The model needs more memory than this machine has free.");
    return array;
}

Flow Tracer::paddedFlow(std::size_t input) const
{
    if (!isFlow(input))
        throw InputError("Its input number {} is not the output of a layer.", input + 1);
    return m_flows.at(node().inputs[input]);
}

Flow Tracer::pendingFlow(std::size_t input) const
{
    Flow x = paddedFlow(input);
    if (!x.padding.empty())
        throw InputError("It follows a Pad, which Strata takes only before a convolution or a pool.");
    return x;
}

bool Tracer::feeds(const std::string& op) const
{
    const auto readers = m_readers.find(node().outputs.front());
    return readers != m_readers.end() && std::ranges::count(readers->second, op) > 0;
}

void Tracer::give(Flow y, std::size_t output)
{
    const auto readers = output < node().outputs.size() ? m_readers.find(node().outputs[output]) : m_readers.end();
    if (readers == m_readers.end())
        return;
    if (std::ssize(readers->second) - std::ranges::count(readers->second, "Shape") > 1) {
        y = settled(std::move(y));
        y.exclusive = false;
    }
    m_flows[readers->first] = std::move(y);
}

Flow Tracer::through(const Flow& x, const Settings& settings, Tensors tensors, std::string origin)
{
    return {.step = m_steps.add(x.step, settings, std::move(tensors), std::move(origin)), .view = x.view};
}

Flow Tracer::scaled(Flow x, const Affine& affine)
{
    Step& step = m_steps[x.step];
    if (x.exclusive && (step.kind == "conv" || step.kind == "dense" || step.kind.ends_with("_norm")))
        foldInto(step, affine);
    else
        x.pending = x.pending.then(affine);
    return x;
}

Flow Tracer::settled(Flow x)
{
    const Affine pending = std::exchange(x.pending, {});
    if (pending.is(1, 0))
        return x;
    // A frozen batch norm whose statistics change nothing. Folding 1/255 into the next layer would spoil its training.
    const Settings settings = settingsOf("batch_norm").set("frozen", true);
    const auto all = [channels = channelsOf(x)](double value) {
        return Tensor{{channels}, std::vector(channels, static_cast<float>(value))};
    };
    Tensors tensors{{"weight", all(1)},
                    {"bias", all(0)},
                    {"running_mean", all(0)},
                    {"running_var", all(1 - settings.number("epsilon"))}};
    return scaled(through(x, settings, std::move(tensors)), pending);
}

} // namespace strata::onnx

#include "exchange/onnx/tracing/Steps.h"

#include "core/Parsing.h"
#include "core/Text.h"
#include "graph/Links.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace strata::onnx {
namespace {

constexpr std::size_t mostBranches = 256;
/// Most of a pattern's steps are dropped, so there may be more of them than a model may have layers.
constexpr std::size_t mostSteps = 5 * maxLayers;
constexpr double mostSampleValues = 1e9;

void requireInRange(const Settings& settings)
{
    for (const Setting& setting : settings.schema().settings) {
        const Value& value = settings.value(setting.key);
        if (const auto* number = std::get_if<double>(&value); number && !std::isfinite(*number))
            throw InputError("Its {} is not a finite number.", setting.key);
        try {
            if (!settings.isInitial(setting.key))
                parseValue(setting, formatValue(value));
        } catch (const InputError& error) {
            throw InputError("Its setting \"{}\" is out of range. {}", setting.key, error.what());
        }
    }
}

/// Sets the output and the window, by the layer's own rule.
void planStep(Step& step, const std::vector<Shape>& inputs)
{
    Settings settings = *step.settings;
    requireInRange(settings);
    if (const Setting* with = settings.schema().find("with"))
        settings.set("with", linkValue(*with, std::vector<std::string>(inputs.size() - 1, "another")));
    LayerRule rule(settings, inputs.front());
    rule.inputs = inputs;
    try {
        typeOf(settings).plan(rule);
    } catch (const Problem& problem) {
        throw InputError("{}", problem.message);
    }
    if (volume(rule.output) > mostSampleValues)
        throw InputError("It would give {} for each sample, which is past the limit.", formatShape(rule.output));
    for (const PlannedTensor& tensor : rule.tensors) {
        if (const Shape& shape = step.tensors.at(tensor.name).shape; shape != tensor.shape)
            throw InputError("Its {} is {}, but its input needs one of {}.", tensor.name, formatShape(shape),
                             formatShape(tensor.shape));
    }
    step.output = rule.output;
    step.window = rule.window;
}

ModulePath wordsOf(std::string_view dotted)
{
    constexpr std::size_t longest = 200;
    ModulePath words(1);
    for (const char letter : dotted.size() > longest ? "" : dotted) {
        if (letter == '.')
            words.emplace_back();
        else if (letter > 0 && (std::isalnum(letter) || letter == '_' || letter == '-'))
            words.back() += letter;
    }
    std::erase(words, "");
    return words;
}

/// PyTorch's older exporter names a node "/layer1/layer1.0/conv1/Conv", where an item repeats the name of its list.
ModulePath moduleInName(std::string_view name)
{
    if (!name.starts_with('/'))
        return {};
    name = name.substr(0, name.rfind('/'));
    std::string dotted;
    for (std::string_view outer; !name.empty();) {
        const std::string_view part = takeUntil(name, '/');
        const bool repeats = part.starts_with(std::string(outer) + '.');
        dotted.append(".").append(part.substr(repeats ? outer.size() : 0));
        outer = part;
    }
    return wordsOf(dotted);
}

/// Only PyTorch's names of tensors say anything. Those of other exporters are serial numbers, or repeat the operator.
ModulePath moduleInOrigin(const std::string& origin)
{
    const bool isPyTorchs = origin.ends_with(".weight") || origin.ends_with(".bias");
    return isPyTorchs ? wordsOf(origin.substr(0, origin.rfind('.'))) : ModulePath();
}

} // namespace

Steps::Steps(const Shape& input) : m_steps{Step{.kind = "input", .output = input}} {}

void Steps::enter(const Node& node)
{
    m_module = node.module.empty() ? moduleInName(node.name) : wordsOf(node.module);
}

int Steps::add(const std::vector<int>& inputs, const Settings& settings, Tensors tensors, std::string origin)
{
    const int index = static_cast<int>(m_steps.size());
    const bool isPlain = tensors.empty() && settings.type() != "dropout";
    for (auto [twin, end] = m_plainSteps.equal_range(inputs); isPlain && twin != end; ++twin) {
        if (m_steps[twin->second].settings == settings)
            return twin->second;
    }
    if (m_steps.size() > mostSteps)
        throw InputError("The model has more than {} layers, which is the limit.", formatCount(maxLayers));

    Step step{.kind = settings.type(),
              .settings = settings,
              .tensors = std::move(tensors),
              .module = m_module,
              .inputs = inputs,
              .fork = inputs.front()};
    step.hasLearned = !step.tensors.empty() && !settings.flag("frozen");
    std::vector<Shape> shapes;
    for (const int input : inputs) {
        shapes.push_back(m_steps[input].output);
        step.fork = lastCommon(step.fork, input);
        step.hasLearned = step.hasLearned || m_steps[input].hasLearned;
    }
    planStep(step, shapes);
    m_steps.push_back(std::move(step));
    setOrigin(index, std::move(origin));
    if (isPlain)
        m_plainSteps.emplace(inputs, index);
    return index;
}

void Steps::setOrigin(int step, std::string origin)
{
    if (m_steps[step].tensors.empty())
        return;
    if (m_steps[step].module.empty())
        m_steps[step].module = moduleInOrigin(origin);
    m_steps[step].origin = std::move(origin);
    // PyTorch renames a weight that it transposes, but not the bias that follows.
    if (Step& before = m_steps[m_steps[step].input()];
        m_steps[step].kind == "bias" && before.kind == "dense" && before.module.empty())
        before.module = m_steps[step].module;
}

Flow Steps::through(Flow x, const Settings& settings, Tensors tensors, std::string origin)
{
    x.step = add({x.step}, settings, std::move(tensors), std::move(origin));
    return x;
}

int Steps::lastCommon(int one, int other) const
{
    while (one != other) {
        int& later = one > other ? one : other;
        later = m_steps[later].fork;
    }
    return one;
}

int Steps::addMerge(const std::string& mode, const std::vector<int>& inputs, int axis)
{
    if (inputs.size() > mostBranches)
        throw InputError("It merges more than {} branches, which is the limit.", mostBranches);
    const Settings merge = settingsOf("merge").set("mode", mode).set("axis", std::int64_t{axis});
    if (mode != "concat")
        return addNested(merge, inputs);

    // A DenseNet joins all earlier outputs again at each layer. That is the previous join, and one more.
    std::vector<int> shortened = inputs;
    for (auto end = inputs.end() - 1; end > inputs.begin(); --end) {
        const auto earlier = m_concatenations.find({axis, std::vector(inputs.begin(), end)});
        if (earlier != m_concatenations.end()) {
            shortened.assign(end - 1, inputs.end());
            shortened.front() = earlier->second;
            break;
        }
    }
    return m_concatenations[{axis, inputs}] = addNested(merge, shortened);
}

/// Neighbours that part later than the others do get a merge of their own, so that the branches can nest.
int Steps::addNested(const Settings& merge, const std::vector<int>& inputs)
{
    if (inputs.size() == 1)
        return inputs.front();
    int fork = inputs.front();
    for (const int input : inputs)
        fork = lastCommon(fork, input);

    std::vector<int> ends;
    for (auto first = inputs.begin(); first != inputs.end();) {
        const auto end =
            std::find_if(first + 1, inputs.end(), [&](int next) { return lastCommon(*first, next) == fork; });
        ends.push_back(addNested(merge, {first, end}));
        first = end;
    }
    return add(ends, merge);
}

std::vector<int> Steps::readsOnTheWayTo(int last) const
{
    std::vector<int> reads(last + 1);
    reads[last] = 1;
    for (int step = last; step > 0; --step) {
        for (const int input : m_steps[step].inputs)
            reads[input] += reads[step] > 0 ? 1 : 0;
    }
    return reads;
}

Settings settingsOf(std::string_view layerType)
{
    return makeLayer(layerType).settings;
}

double asTyped(double single)
{
    return parseNumber<double>(fmt::format("{}", static_cast<float>(single))).value_or(single);
}

Tensor filledTensor(const Shape& shape, float value)
{
    return {shape, std::vector(elementCount(shape), value)};
}

bool isAll(const Tensor& tensor, float value)
{
    return std::ranges::all_of(tensor.values, [&](float held) { return held == value; });
}

ModulePath commonStart(const ModulePath& one, const ModulePath& other)
{
    return {one.begin(), std::ranges::mismatch(one, other).in1};
}

} // namespace strata::onnx

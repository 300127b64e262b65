#include "exchange/onnx/tracing/Steps.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "graph/Plan.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <cmath>

namespace strata::onnx {
namespace {

constexpr std::size_t mostBranches = 256;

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

void requireShapes(const std::vector<PlannedTensor>& needed, const Tensors& given)
{
    for (const PlannedTensor& tensor : needed) {
        if (const Shape& shape = given.at(tensor.name).shape; shape != tensor.shape)
            throw InputError("Its {} is {}, but its input needs one of {}.", tensor.name, formatShape(shape),
                             formatShape(tensor.shape));
    }
}

} // namespace

Steps::Steps(const Shape& input)
{
    append({.kind = "input", .output = input});
}

int Steps::append(Step step)
{
    if (m_steps.size() > maxLayers)
        throw InputError("The model has more than {} layers, which is the limit.", formatCount(maxLayers));
    if (const Plan plan = analyse({.input = step.output}); !plan.problems.empty())
        throw InputError("{}", plan.problems.front().message);
    step.place = m_place;
    m_steps.push_back(std::move(step));
    return static_cast<int>(m_steps.size()) - 1;
}

int Steps::add(int input, const Settings& settings, Tensors tensors, std::string origin)
{
    requireInRange(settings);
    LayerRule rule(settings, m_steps[input].output);
    try {
        typeOf(settings).plan(rule);
    } catch (const Problem& problem) {
        throw InputError("{}", problem.message);
    }
    requireShapes(rule.tensors, tensors);
    return append({.kind = settings.type(),
                   .settings = settings,
                   .tensors = std::move(tensors),
                   .origin = std::move(origin),
                   .inputs = {input},
                   .fork = input,
                   .output = rule.output});
}

int Steps::addPartial(int input, const std::string& op)
{
    return append({.kind = op, .inputs = {input}, .fork = input, .output = m_steps[input].output});
}

int Steps::lastCommon(int one, int other) const
{
    while (one != other) {
        int& later = one > other ? one : other;
        later = m_steps[later].fork;
    }
    return one;
}

int Steps::addMerge(const std::string& merge, const std::vector<int>& inputs)
{
    if (inputs.size() > mostBranches)
        throw InputError("It merges more than {} branches, which is the limit.", mostBranches);
    if (merge != "concat")
        return addNested(merge, inputs);

    // A DenseNet joins all earlier outputs again at each layer. That is the previous join, and one more.
    std::vector<int> shortened = inputs;
    for (auto end = inputs.end() - 1; end > inputs.begin(); --end) {
        if (const auto earlier = m_concatenations.find({inputs.begin(), end}); earlier != m_concatenations.end()) {
            shortened.assign(end - 1, inputs.end());
            shortened.front() = earlier->second;
            break;
        }
    }
    return m_concatenations[inputs] = addNested(merge, shortened);
}

/// Neighbours that part later than the others do get a merge of their own, so that no step is in two branches.
int Steps::addNested(const std::string& merge, const std::vector<int>& inputs)
{
    if (inputs.size() == 1)
        return inputs.front();
    Step step{.kind = "branches", .settings = settingsOf("branches").set("merge", merge), .fork = inputs.front()};
    for (const int input : inputs)
        step.fork = lastCommon(step.fork, input);

    std::vector<Shape> shapes;
    for (auto first = inputs.begin(); first != inputs.end();) {
        auto end = first + 1;
        while (end != inputs.end() && lastCommon(*first, *end) != step.fork)
            ++end;
        step.inputs.push_back(addNested(merge, {first, end}));
        shapes.push_back(m_steps[step.inputs.back()].output);
        first = end;
    }
    try {
        LayerRule rule(*step.settings, m_steps[step.fork].output);
        rule.inputs = shapes;
        typeOf(*step.settings).plan(rule);
        step.output = rule.output;
    } catch (const Problem& problem) {
        throw InputError("{}", problem.message);
    }
    return append(std::move(step));
}

Settings settingsOf(std::string_view layerType)
{
    return makeLayer(layerType).settings;
}

double asTyped(double single)
{
    return parseNumber<double>(fmt::format("{}", static_cast<float>(single))).value_or(single);
}

} // namespace strata::onnx

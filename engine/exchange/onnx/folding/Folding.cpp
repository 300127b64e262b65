#include "exchange/onnx/folding/Folding.h"

#include "exchange/onnx/tracing/Axes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace strata::onnx {
namespace {

using Unary = double (*)(double);
using Binary = double (*)(double, double);

double truth(bool holds)
{
    return holds ? 1 : 0;
}

const std::map<std::string, Unary>& unaryFunctions()
{
    static const std::map<std::string, Unary> functions{
        {"Identity", [](double x) { return x; }},
        {"Neg", [](double x) { return -x; }},
        {"Abs", [](double x) { return std::abs(x); }},
        {"Sign", [](double x) { return truth(x > 0) - truth(x < 0); }},
        {"Reciprocal", [](double x) { return 1 / x; }},
        {"Sqrt", [](double x) { return std::sqrt(x); }},
        {"Floor", [](double x) { return std::floor(x); }},
        {"Ceil", [](double x) { return std::ceil(x); }},
        {"Round", [](double x) { return std::nearbyint(x); }},
        {"Exp", [](double x) { return std::exp(x); }},
        {"Log", [](double x) { return std::log(x); }},
        {"Sin", [](double x) { return std::sin(x); }},
        {"Cos", [](double x) { return std::cos(x); }},
        {"Tanh", [](double x) { return std::tanh(x); }},
        {"Erf", [](double x) { return std::erf(x); }},
        {"Sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
        {"Softplus", [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }},
        {"Relu", [](double x) { return std::max(x, 0.0); }},
        {"Not", [](double x) { return truth(x == 0); }},
        {"IsNaN", [](double x) { return truth(std::isnan(x)); }}};
    return functions;
}

const std::map<std::string, Binary>& binaryFunctions()
{
    static const std::map<std::string, Binary> functions{
        {"Add", [](double a, double b) { return a + b; }},
        {"Sum", [](double a, double b) { return a + b; }},
        {"Sub", [](double a, double b) { return a - b; }},
        {"Mul", [](double a, double b) { return a * b; }},
        {"Div", [](double a, double b) { return a / b; }},
        {"Pow", [](double a, double b) { return std::pow(a, b); }},
        {"Min", [](double a, double b) { return std::min(a, b); }},
        {"Max", [](double a, double b) { return std::max(a, b); }},
        {"Equal", [](double a, double b) { return truth(a == b); }},
        {"Less", [](double a, double b) { return truth(a < b); }},
        {"LessOrEqual", [](double a, double b) { return truth(a <= b); }},
        {"Greater", [](double a, double b) { return truth(a > b); }},
        {"GreaterOrEqual", [](double a, double b) { return truth(a >= b); }},
        {"And", [](double a, double b) { return truth(a != 0 && b != 0); }},
        {"Or", [](double a, double b) { return truth(a != 0 || b != 0); }},
        {"Xor", [](double a, double b) { return truth((a != 0) != (b != 0)); }}};
    return functions;
}

Array mapped(Array array, Unary function)
{
    std::ranges::transform(array.values, array.values.begin(), function);
    return array;
}

Array truncated(Array array)
{
    return mapped(std::move(array), [](double x) { return std::trunc(x); });
}

Array combined(const Array& left, const Array& right, Binary function)
{
    Array result = expanded(left, right.dims);
    std::ranges::transform(result.values, expanded(right, left.dims).values, result.values.begin(), function);
    return result.whole ? truncated(std::move(result)) : result;
}

Array foldAll(const Call& call, Binary function)
{
    Array result = call.constant(0);
    for (std::size_t input = 1; input < call.inputs.size(); ++input)
        result = combined(result, call.constant(input), function);
    return result;
}

Array foldMod(const Call& call)
{
    if (call.node.integer("fmod") != 0)
        return foldAll(call, [](double a, double b) { return std::fmod(a, b); });
    return foldAll(call, [](double a, double b) { return a - b * std::floor(a / b); });
}

Array foldClip(const Call& call)
{
    const Array low = scalarArray(call.number(1, "min", -INFINITY));
    const Array high = scalarArray(call.number(2, "max", INFINITY));
    return combined(combined(call.constant(0), low, binaryFunctions().at("Max")), high, binaryFunctions().at("Min"));
}

Array foldWhere(const Call& call)
{
    const Dims dims = broadcastDims(call.dims(0), broadcastDims(call.dims(1), call.dims(2)));
    const Array condition = expanded(call.constant(0), dims);
    const Array otherwise = expanded(call.constant(2), dims);
    Array result = expanded(call.constant(1), dims);
    for (std::size_t at = 0; at < result.values.size(); ++at)
        result.values[at] = condition.values[at] != 0 ? result.values[at] : otherwise.values[at];
    return result;
}

Array foldCast(const Call& call)
{
    const auto type = static_cast<ElementType>(call.node.integer("to"));
    Array result = call.constant(0);
    result.whole = !isFloating(type);
    if (type == ElementType::Bool)
        return mapped(std::move(result), [](double x) { return truth(x != 0); });
    // A size that the file works out in single precision may be whole only once it is rounded to that.
    result = mapped(std::move(result), [](double x) { return std::abs(x) < 0x1p24 ? static_cast<float>(x) : x; });
    return result.whole ? truncated(std::move(result)) : result;
}

Array foldConstantOfShape(const Call& call)
{
    const Array value = decoded(call.node.get("value", encoded({}, {0.0F})));
    return expanded({.values = {value.number()}, .whole = value.whole}, call.constant(0).integers());
}

Array foldRange(const Call& call)
{
    const double start = call.constant(0).number();
    const double step = call.constant(2).number();
    const Dims dims = scalarArray(std::max(std::ceil((call.constant(1).number() - start) / step), 0.0)).integers();
    requireModest(dims);
    Array result{.dims = dims, .values = std::vector<double>(dims.front()), .whole = call.constant(0).whole};
    for (std::size_t at = 0; at < result.values.size(); ++at)
        result.values[at] = start + step * static_cast<double>(at);
    return result;
}

const Folds& allFolds()
{
    static const Folds all = [] {
        Folds folds{{"Mod", foldMod},   {"Clip", foldClip},   {"Where", foldWhere},
                    {"Cast", foldCast}, {"Range", foldRange}, {"ConstantOfShape", foldConstantOfShape}};
        folds.merge(indexingFolds());
        folds.merge(summingFolds());
        for (const auto& op : unaryFunctions() | std::views::keys)
            folds[op] = [](const Call& call) { return mapped(call.constant(0), unaryFunctions().at(call.node.op)); };
        for (const auto& op : binaryFunctions() | std::views::keys)
            folds[op] = [](const Call& call) { return foldAll(call, binaryFunctions().at(call.node.op)); };
        return folds;
    }();
    return all;
}

} // namespace

std::optional<Array> folded(const Call& call)
{
    const auto fold = allFolds().find(call.node.op);
    if (fold == allFolds().end() || (call.node.op == "Identity" && !call.has(0)))
        return {};
    Array result = fold->second(call);
    result.learned = std::ranges::any_of(
        call.inputs, [](const Operand& input) { return input.constant && input.constant->learned; });
    // PyTorch writes tensors that merely start equal as an Identity of each other. They are not shared.
    static const std::set<std::string> sameTensor{"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Cast"};
    if (!sameTensor.contains(call.node.op))
        result.origin.clear();
    return result;
}

Around around(const Dims& dims, std::size_t axis)
{
    if (countOf(dims) == 0)
        return {0, dims[axis], 0};
    const std::int64_t inner = stridesOf(dims)[axis];
    return {countOf(dims) / inner / dims[axis], dims[axis], inner};
}

} // namespace strata::onnx

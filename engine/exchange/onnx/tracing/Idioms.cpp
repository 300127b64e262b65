#include "exchange/onnx/tracing/Idioms.h"

#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace strata::onnx {
namespace {

bool isPower(const Step& step, double exponent)
{
    return step.kind == "power" && step.settings->number("exponent") == exponent;
}

/// A step as a whole power of another, which may be the first power of itself.
std::pair<int, double> asWholePower(Steps& steps, int step)
{
    const double exponent = steps[step].kind == "power" ? steps[step].settings->number("exponent") : 0;
    return exponent > 1 && exponent == std::trunc(exponent) ? std::pair(steps[step].input(), exponent)
                                                            : std::pair(step, 1.0);
}

/// Finds x in √(2/π) · (x + 0.044715 x³), which the approximate GELU takes the tanh of.
std::optional<int> insideCubic(Steps& steps, int step)
{
    const Affine outer = peeled(steps, step);
    const Step& sum = steps[outer.step];
    if (!isNear(outer.factor, std::sqrt(2 / std::numbers::pi)) || outer.offset != 0 || !sum.merges("add") ||
        sum.inputs.size() != 2)
        return {};
    const auto [x, term] = std::minmax(sum.inputs[0], sum.inputs[1]);
    const Affine cube = peeled(steps, term);
    const bool fits = isNear(cube.factor, 0.044715) && cube.offset == 0 && isPower(steps[cube.step], 3) &&
                      steps[cube.step].input() == x;
    return fits ? std::optional(x) : std::nullopt;
}

/// An activation of x that is x times a function of x.
struct SelfGate {
    std::string layer;
    int x = 0;
    double factor = 1;
};

std::optional<SelfGate> selfGateOf(Steps& steps, const Affine& gate)
{
    const Step& step = steps[gate.step];
    if (gate.offset == 0 && (step.kind == "sigmoid" || step.kind == "hard_sigmoid"))
        return SelfGate{step.kind == "sigmoid" ? "silu" : "hard_swish", step.input(), gate.factor};
    if (gate.offset == 0 && step.kind == "tanh" && steps[step.input()].kind == "softplus")
        return SelfGate{"mish", steps[step.input()].input(), gate.factor};
    if (!isNear(gate.offset, gate.factor))
        return {};
    if (step.kind == "erf")
        return SelfGate{"gelu", rescaled(steps, step.input(), std::numbers::sqrt2), 2 * gate.factor};
    if (const std::optional<int> x = step.kind == "tanh" ? insideCubic(steps, step.input()) : std::nullopt)
        return SelfGate{"gelu_tanh", *x, 2 * gate.factor};
    return {};
}

std::optional<int> asActivation(Steps& steps, int value, int gate)
{
    const std::optional<SelfGate> found = selfGateOf(steps, peeled(steps, gate));
    if (!found)
        return {};
    const Affine outer = peeled(steps, value);
    const Affine inner = peeled(steps, found->x);
    const double ratio = outer.factor / inner.factor;
    if (outer.step != inner.step || !std::isfinite(ratio) || !isNear(outer.offset, ratio * inner.offset))
        return {};
    return rescaled(steps, steps.add({found->x}, settingsOf(found->layer)), found->factor * ratio);
}

Shape withoutPositions(const Shape& shape)
{
    Shape left(shape.size(), 1);
    left.back() = shape.back();
    return left;
}

/// Of an "expand" from the shape `compact`, the step that has the values. Otherwise none.
std::optional<int> repeatedBy(Steps& steps, int step, const Shape& compact)
{
    if (steps[step].kind != "expand" || steps[steps[step].input()].output != compact)
        return {};
    return beforeReshaping(steps, steps[step].input());
}

/// The step of which this one takes the means, if they have the shape `compact`.
std::optional<int> averagedBy(Steps& steps, int step, const Shape& compact)
{
    const Step& mean = steps[beforeReshaping(steps, step)];
    const bool fits = mean.kind == "global_avg_pool"
                          ? withoutPositions(steps[mean.input()].output) == compact
                          : mean.kind == "reduce" && mean.settings->text("mode") == "mean" && mean.output == compact;
    return fits ? std::optional(mean.input()) : std::nullopt;
}

/// Finds x in x − mean(x).
std::optional<int> beforeCentring(Steps& steps, int step, const Shape& compact)
{
    const Step& sum = steps[step];
    if (!sum.merges("add") || sum.inputs.size() != 2)
        return {};
    const auto [x, term] = std::minmax(sum.inputs[0], sum.inputs[1]);
    const std::optional<int> repeated = repeatedBy(steps, term, compact);
    if (!repeated)
        return {};
    const Affine mean = peeled(steps, *repeated);
    return mean.factor == -1 && mean.offset == 0 && averagedBy(steps, mean.step, compact) == x ? std::optional(x)
                                                                                               : std::nullopt;
}

/// The norm whose statistics, of an input of `shape`, have the shape `compact`.
std::optional<Settings> normOver(const Shape& shape, const Shape& compact)
{
    if (compact.back() == 1 && std::equal(shape.begin(), shape.end() - 1, compact.begin()))
        return settingsOf("layer_norm");
    if (elementCount(compact) == compact.back())
        return settingsOf("group_norm").set("groups", std::int64_t{compact.back()});
    return {};
}

/// Recognises (x − mean) · (variance + ε)^−½.
std::optional<int> asNorm(Steps& steps, int centred, int factor)
{
    if (steps[factor].kind != "expand")
        return {};
    const Shape& compact = steps[steps[factor].input()].output;
    const Step& root = steps[beforeReshaping(steps, steps[factor].input())];
    if (!isPower(root, -0.5))
        return {};
    const Affine variance = peeled(steps, root.input());
    const std::optional<int> squares = averagedBy(steps, variance.step, compact);
    if (variance.factor != 1 || variance.offset <= 0 || !squares || !isPower(steps[*squares], 2) ||
        steps[*squares].input() != centred)
        return {};
    const std::optional<int> x = beforeCentring(steps, centred, compact);
    const std::optional<Settings> norm = normOver(steps[centred].output, compact);
    return x && norm ? std::optional(addPlainNorm(steps, *x, *norm, variance.offset)) : std::nullopt;
}

/// A factor that is the same at every position needs no "expand", as a merge takes it as a gate.
int asGate(Steps& steps, int step)
{
    const Shape& shape = steps[step].output;
    const std::optional<int> gate = repeatedBy(steps, step, withoutPositions(shape));
    return gate ? withShape(steps, *gate, {shape.back()}) : step;
}

} // namespace

Affine peeled(Steps& steps, int step)
{
    const Step& layer = steps[step];
    if (layer.kind != "rescale")
        return {step};
    return {layer.input(), layer.settings->number("factor"), layer.settings->number("offset")};
}

bool isNear(double one, double other)
{
    return std::abs(one - other) <= 1e-6 * std::abs(other);
}

int rescaled(Steps& steps, int step, double factor, double offset)
{
    const Affine inner = peeled(steps, step);
    offset = isNear(inner.offset * factor, -offset) ? 0 : inner.offset * factor + offset;
    factor = isNear(inner.factor * factor, 1) ? 1 : inner.factor * factor;
    if (factor == 1 && offset == 0)
        return inner.step;
    return steps.add({inner.step}, settingsOf("rescale").set("factor", asTyped(factor)).set("offset", asTyped(offset)));
}

int raised(Steps& steps, int step, double exponent)
{
    if (exponent == -1 && isPower(steps[step], 0.5))
        return raised(steps, steps[step].input(), -0.5);
    return exponent == 1 ? step : steps.add({step}, settingsOf("power").set("exponent", asTyped(exponent)));
}

int multiplied(Steps& steps, int one, int other)
{
    for (const auto idiom : {asActivation, asNorm}) {
        for (const auto& [first, second] : {std::pair(one, other), std::pair(other, one)}) {
            if (const std::optional<int> layer = idiom(steps, first, second))
                return *layer;
        }
    }
    const Affine left = peeled(steps, one);
    const Affine right = peeled(steps, other);
    const auto [base, exponent] = asWholePower(steps, left.step);
    const auto [otherBase, otherExponent] = asWholePower(steps, right.step);
    if (base == otherBase && left.offset == 0 && right.offset == 0)
        return rescaled(steps, raised(steps, base, exponent + otherExponent), left.factor * right.factor);

    const int gate = asGate(steps, other);
    return steps.addMerge("multiply", {gate == other ? asGate(steps, one) : one, gate});
}

int addPlainNorm(Steps& steps, int step, Settings settings, double epsilon)
{
    const Shape channels{steps[step].output.back()};
    return steps.add({step}, settings.set("epsilon", asTyped(epsilon)),
                     {{"weight", filledTensor(channels, 1)}, {"bias", filledTensor(channels, 0)}});
}

} // namespace strata::onnx

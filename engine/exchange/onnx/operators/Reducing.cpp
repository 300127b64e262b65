#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>

namespace strata::onnx {
namespace {

View reducedAxes(const Flow& x, const Reduction& reduction)
{
    View axes(reduction.axes.size());
    std::ranges::transform(reduction.axes, axes.begin(), [&](std::size_t axis) { return x.view[axis]; });
    return axes;
}

/// Gives the same value, from a step in which the reduced axes share no axis with the others. Nothing is moved.
Flow withAxesApart(Steps& steps, const Flow& x, const Reduction& reduction)
{
    if (coveredAxes(reducedAxes(x, reduction), steps.shapeOf(x)))
        return x;
    View others = x.view;
    for (const std::size_t axis : reduction.axes)
        others[axis].clear();
    Axis runs = inStoredOrder(others);
    std::ranges::copy(inStoredOrder(reducedAxes(x, reduction)), std::back_inserter(runs));
    std::ranges::sort(runs, std::greater(), &Run::stride);
    return {withShape(steps, x.step, asShape(sizesOfRuns(parted(runs, steps.shapeOf(x))))), x.view, x.batch};
}

Flow reduced(Steps& steps, Flow x, const Reduction& reduction, const std::string& mode)
{
    for (const std::size_t axis : reduction.axes)
        requireWithinSample(x, axis);
    const std::size_t rank = steps.shapeOf(x).size();
    x = withAxesApart(steps, x, reduction);
    const Shape& shape = steps.shapeOf(x);
    const std::vector<int> axes = *coveredAxes(reducedAxes(x, reduction), shape);
    if (axes.empty())
        return x;

    const bool isGlobal = axes.back() + 1 < std::ssize(shape) &&
                          sizeOf(joined(reducedAxes(x, reduction))) * shape.back() == elementCount(shape);
    Flow y = steps.through(x, isGlobal && mode == "mean" ? settingsOf("global_avg_pool")
                                                         : settingsOf("reduce").set("mode", mode).set("axes", axes));
    Shape left = isGlobal ? Shape{shape.back()} : steps.shapeOf(y);
    if (left.size() > rank) // The axes that were parted only to be reduced go again.
        left.erase(std::remove(left.begin(), left.end() - 1, 1), left.end() - 1);
    y.step = withShape(steps, y.step, left);
    for (const std::size_t axis : reduction.axes)
        y.view[axis].clear();
    y.view = restored(y.view, inStoredOrder(y.view));
    return y;
}

Operand reduce(Call& call)
{
    const std::string& op = call.node.op;
    const Reduction reduction = reductionOf(call);
    const std::string mode = op == "ReduceMean" ? "mean" : op == "ReduceSum" ? "sum" : "max";
    return call.reshape(reduced(call.steps, call.flow(0), reduction, mode), reduction.output);
}

/// A reduction that is another, with a function of each value before it and perhaps after it.
Operand reduceAround(Call& call)
{
    const std::string& op = call.node.op;
    Operands inputs = call.inputs;
    const Operand& x = call.operand(0);
    inputs.front() = op == "ReduceMin"  ? call.run("Neg", {x})
                     : op == "ReduceL1" ? call.run("Abs", {x})
                                        : call.run("Mul", {x, x});
    const Operand y = call.run(op == "ReduceMin" ? "ReduceMax" : "ReduceSum", inputs, call.node.attributes);
    return op == "ReduceMin" ? call.run("Neg", {y}) : op == "ReduceL2" ? call.run("Sqrt", {y}) : y;
}

Operand globalPool(Call& call)
{
    return call.run(call.node.op == "GlobalMaxPool" ? "ReduceMax" : "ReduceMean", {call.operand(0)},
                    {{"axes", axesFrom(2, call.dims(0).size())}, {"noop_with_empty_axes", std::int64_t{1}}});
}

} // namespace

Operators reducingOperators()
{
    return {{"ReduceMean", reduce},      {"ReduceSum", reduce},         {"ReduceMax", reduce},
            {"ReduceMin", reduceAround}, {"ReduceL1", reduceAround},    {"ReduceSumSquare", reduceAround},
            {"ReduceL2", reduceAround},  {"GlobalMaxPool", globalPool}, {"GlobalAveragePool", globalPool}};
}

} // namespace strata::onnx

#include "exchange/onnx/tracing/Call.h"

#include "exchange/onnx/tracing/Broadcasting.h"
#include "exchange/onnx/tracing/Tracer.h"

namespace strata::onnx {

Dims Operand::dims() const
{
    if (!constant && !flow)
        throw InputError("One of its inputs is not a tensor.");
    return constant ? constant->dims : flow->dims();
}

Array scalarArray(double value)
{
    return {.values = {value}};
}

Array integerArray(const Dims& values)
{
    return {.dims = {std::ssize(values)}, .values = {values.begin(), values.end()}, .whole = true};
}

const Operand& Call::operand(std::size_t input) const
{
    if (!has(input))
        throw InputError("It lacks its input number {}.", input + 1);
    return inputs[input];
}

const Array& Call::constant(std::size_t input) const
{
    if (isFlow(input))
        throw InputError("Its input number {} is computed from the model's input, where Strata needs a constant.",
                         input + 1);
    return *operand(input).constant;
}

Flow Call::flow(std::size_t input) const
{
    return isFlow(input) ? *inputs[input].flow : constantFlow(steps, constant(input), 0);
}

Dims Call::integers(std::size_t input, const std::string& attribute) const
{
    return has(input) ? constant(input).integers() : node.get<Dims>(attribute);
}

double Call::number(std::size_t input, const std::string& attribute, float absent) const
{
    return has(input) ? constant(input).number() : node.get(attribute, absent);
}

Operand Call::run(const std::string& op, Operands operands, Attributes attributes) const
{
    return tracer.apply({.op = op, .attributes = std::move(attributes)}, std::move(operands)).front();
}

Operand Call::reshape(const Operand& x, const Dims& sizes) const
{
    return x.dims() == sizes ? x : run("Reshape", {x, integerArray(sizes)}, {{"allowzero", std::int64_t{1}}});
}

Operand Call::transpose(const Operand& x, const Dims& order) const
{
    return run("Transpose", {x}, {{"perm", order}});
}

Operand Call::slice(const Operand& x, std::int64_t axis, std::int64_t start, std::int64_t end) const
{
    return run("Slice", {x, integerArray({start}), integerArray({end}), integerArray({axis})});
}

} // namespace strata::onnx

#pragma once

#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/tracing/Steps.h"

#include <memory>

namespace strata::onnx {

class Tracer;

/// A value of the graph: a constant, a layer's output, or a sequence of those. One that is left out is none of them.
struct Operand {
    Operand() = default;
    Operand(Array array) : constant(std::make_shared<const Array>(std::move(array))) {}
    Operand(Flow computed) : flow(std::move(computed)) {}

    /// Throws InputError unless it is a tensor.
    Dims dims() const;

    std::shared_ptr<const Array> constant;
    std::optional<Flow> flow;
    std::vector<Operand> items;
};

using Operands = std::vector<Operand>;

Array scalarArray(double value);
Array integerArray(const Dims& values);

/// One use of an operator. What is asked for and is not there throws InputError with the cause.
struct Call {
    Tracer& tracer;
    Steps& steps;
    const Node& node;
    Operands inputs;
    /// An operator with several outputs puts those after the first here.
    Operands furtherOutputs;

    bool has(std::size_t input) const { return input < inputs.size() && (inputs[input].constant || isFlow(input)); }
    bool isFlow(std::size_t input) const { return input < inputs.size() && inputs[input].flow; }
    const Operand& operand(std::size_t input) const;
    Dims dims(std::size_t input) const { return operand(input).dims(); }
    const Array& constant(std::size_t input) const;
    /// A constant becomes a layer.
    Flow flow(std::size_t input) const;

    // Later opsets have as an input what earlier ones have as an attribute.

    /// Empty if it is left out.
    Dims integers(std::size_t input, const std::string& attribute = {}) const;
    double number(std::size_t input, const std::string& attribute, float absent) const;

    /// Applies another operator, so that one can be put in terms of others, for constants and flows alike.
    Operand run(const std::string& op, Operands operands, Attributes attributes = {}) const;
    Operand reshape(const Operand& x, const Dims& sizes) const;
    Operand transpose(const Operand& x, const Dims& order) const;
    Operand slice(const Operand& x, std::int64_t axis, std::int64_t start, std::int64_t end) const;
};

} // namespace strata::onnx

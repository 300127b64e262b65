#pragma once

#include "layers/PlannedLayer.h"

namespace strata {

/// What LayerType::toPyTorch() is given. Its methods return pieces of Python.
class PyTorchWriter {
public:
    explicit PyTorchWriter(const PlannedLayer& node) : layer(node) {}

    /// Has the script define a class or function that torch.nn lacks, and returns its name. The source is a literal.
    std::string define(std::string_view source);
    /// Gives a module without tensors that works out an expression.
    std::string lambda(const std::string& expression, std::string_view parameters = "x");

    std::string channels() const { return std::to_string(layer.input.back()); }
    std::string value(std::string_view key) const;
    /// Gives a setting as a keyword argument of the same name, or nothing if it is at its default.
    std::string option(std::string_view key) const;

    const PlannedLayer& layer;
    /// A container has a module here for each of its lists.
    std::vector<std::string> lists;

    /// A type may set this to a module that pads its input, which then goes before it in the stack.
    std::string padding;
    std::vector<std::string_view> definitions;
};

namespace python {

/// Arguments that are empty are left out.
std::string call(const std::string& function, std::vector<std::string> arguments);
/// Returns nothing if the value is the usual one.
std::string keyword(std::string_view name, const std::string& value, const std::string& usual);
std::string tuple(const std::vector<int>& numbers);
std::string indented(const std::string& text);
/// Puts one item on each line.
std::string listed(std::string_view open, const std::vector<std::string>& items, std::string_view close);

} // namespace python
} // namespace strata

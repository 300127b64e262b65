#include "layers/PyTorchWriter.h"

#include <fmt/format.h>

namespace strata {
namespace {

constexpr std::string_view lambdaClass = R"(class Lambda(nn.Module):
    def __init__(self, function) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.function(*inputs)
)";

} // namespace

std::string PyTorchWriter::define(std::string_view source)
{
    definitions.push_back(source);
    const std::size_t name = source.find(' ') + 1;
    return std::string(source.substr(name, source.find('(') - name));
}

std::string PyTorchWriter::lambda(const std::string& expression, std::string_view parameters)
{
    return fmt::format("{}(lambda {}: {})", define(lambdaClass), parameters, expression);
}

std::string PyTorchWriter::value(std::string_view key) const
{
    if (const bool* flag = std::get_if<bool>(&layer.settings.value(key)))
        return *flag ? "True" : "False";
    return formatValue(layer.settings.value(key));
}

std::string PyTorchWriter::option(std::string_view key) const
{
    return layer.settings.isInitial(key) ? "" : fmt::format("{}={}", key, value(key));
}

namespace python {

std::string call(const std::string& function, std::vector<std::string> arguments)
{
    std::erase(arguments, "");
    return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string keyword(std::string_view name, const std::string& value, const std::string& usual)
{
    return value == usual ? "" : fmt::format("{}={}", name, value);
}

std::string tuple(const std::vector<int>& numbers)
{
    return fmt::format("({}{})", fmt::join(numbers, ", "), numbers.size() == 1 ? "," : "");
}

std::string indented(const std::string& text)
{
    std::string result = "    ";
    for (const char letter : text)
        result.append(1, letter).append(letter == '\n' ? "    " : "");
    return result;
}

std::string listed(std::string_view open, const std::vector<std::string>& items, std::string_view close)
{
    std::string text(open);
    for (const std::string& item : items)
        text += "\n" + indented(item) + ",";
    return text.append(items.empty() ? "" : "\n").append(close);
}

} // namespace python
} // namespace strata

#include "layers/Recurrence.h"

#include <cmath>

namespace strata::layers {

RecurrentLayer::RecurrentLayer(std::string type, std::string title, std::string help)
    : LayerType(
          LayerFamily::Recurrent,
          {std::move(type), std::move(title), std::move(help),
           withTensors({setting::required(setting::integer("units", "Units", std::int64_t{128}, channelCount,
                                                           "The outputs of each direction.")),
                        setting::flag("bidirectional", "Bidirectional", false, "Also read from the end to the start."),
                        setting::flag("sequences", "Every step", true,
                                      "Give every step. If off, each direction's final state.")})})
{
}

std::vector<std::string> RecurrentLayer::describe(const Settings& settings, int /*spatialAxes*/) const
{
    return {counted(settings.integer("units"), "unit"), ifChanged(settings, "bidirectional", "both ways"),
            ifChanged(settings, "sequences", "final state")};
}

std::vector<std::string> RecurrentLayer::directionsOf(const Settings& settings)
{
    std::vector<std::string> suffixes{""};
    if (settings.flag("bidirectional"))
        suffixes.emplace_back("_reverse");
    return suffixes;
}

void RecurrentLayer::planGates(LayerRule& layer, int gates, const std::vector<PlannedTensor>& biases)
{
    if (layer.spatialAxes() != 1)
        reject({}, fmt::format("It reads a sequence, steps×features, but its input is {}.{}", formatShape(layer.input),
                               layer.spatialAxes() == 2 ? " Put a \"columns\" layer before it." : ""));
    const int steps = layer.input.front();
    const int units = layer.size("units");
    std::vector<PlannedTensor> tensors = {
        {.name = "weight_ih", .kerasRole = "kernel", .shape = {gates * units, layer.channels()}},
        {.name = "weight_hh", .kerasRole = "recurrent_kernel", .shape = {gates * units, units}}};
    for (const PlannedTensor& bias : biases)
        tensors.emplace_back(bias).shape = {gates * units};

    const std::vector<std::string> suffixes = directionsOf(layer.settings);
    for (const std::string& suffix : suffixes) {
        for (PlannedTensor tensor : tensors) {
            tensor.name += suffix;
            tensor.kerasRole.insert(0, suffix.empty() ? "" : "backward ");
            tensor.initializer = {Initializer::Kind::Uniform, 1 / std::sqrt(units)};
            layer.tensors.push_back(std::move(tensor));
        }
    }
    const int width = static_cast<int>(suffixes.size()) * units;
    layer.output = layer.settings.flag("sequences") ? Shape{steps, width} : Shape{width};
    layer.formula = fmt::format("{0}{1}·{2}·({3} + {2} + {4})", suffixes.size() == 2 ? "2·" : "", gates,
                                formatCount(units), formatCount(layer.channels()), biases.size());
    layer.macs = 1.0 * gates * steps * width * (1.0 * layer.channels() + units);
}

OnnxValue RecurrentLayer::writeOperator(OnnxWriter& onnx, const std::string& op, const std::vector<int>& gateOrder,
                                        const std::vector<std::string>& biases, OnnxWriter::Attributes attributes)
{
    using Dims = OnnxWriter::Dims;
    const std::vector<std::string> suffixes = directionsOf(onnx.settings());
    const std::int64_t units = onnx.settings().integer("units");
    const auto gatesOf = [&](const std::vector<std::string>& roles, std::int64_t gateSize) {
        std::vector<OnnxWriter::Piece> pieces;
        for (const std::string& suffix : suffixes) {
            for (const std::string& role : roles) {
                for (const int gate : gateOrder)
                    pieces.push_back({role.empty() ? role : role + suffix, gate * gateSize, gateSize});
            }
        }
        return pieces;
    };

    const OnnxValue& x = onnx.inputs().front();
    const std::int64_t directions = std::ssize(suffixes);
    const std::int64_t rows = std::ssize(gateOrder) * units;
    const std::int64_t features = x.shape.back();
    const OnnxWriter::Names operands{
        onnx.transpose(x.name, x.channels == Channels::First ? Dims{2, 0, 1} : Dims{1, 0, 2}),
        onnx.packed("W", {directions, rows, features}, gatesOf({"weight_ih"}, units * features)),
        onnx.packed("R", {directions, rows, units}, gatesOf({"weight_hh"}, units * units)),
        onnx.packed("B", {directions, 2 * rows}, gatesOf(biases, units))};
    attributes["hidden_size"] = units;
    attributes["direction"] = std::string(directions == 2 ? "bidirectional" : "forward");

    const bool everyStep = onnx.settings().flag("sequences");
    const std::string y = onnx.add(op, operands, attributes, everyStep ? 0 : 1);
    const Shape& output = onnx.layer().output;
    return {onnx.reshape(onnx.transpose(y, everyStep ? Dims{2, 0, 1, 3} : Dims{1, 0, 2}),
                         Dims(output.begin(), output.end())),
            Channels::Last};
}

std::string RecurrentLayer::callClass(PyTorchWriter& torch, std::string_view source)
{
    return python::call(torch.define(source), {torch.channels(), torch.value("units"), torch.option("bidirectional"),
                                               torch.option("sequences")});
}

} // namespace strata::layers

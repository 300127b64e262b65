#include "exchange/onnx/file/Protobuf.h"

#include <onnx/onnx_pb.h>

#include <climits>

namespace strata::onnx {
namespace {

namespace proto = ::onnx;
using Kind = proto::AttributeProto;

/// The oldest that has the operators of Strata's opset, so that most runtimes take the file.
constexpr int formatVersion = 8;

template <typename Repeated>
auto listOf(const Repeated& items)
{
    return std::vector<typename Repeated::value_type>(items.begin(), items.end());
}

/// The low `size` bytes of each.
template <typename Number>
std::string bytesOf(const google::protobuf::RepeatedField<Number>& numbers, std::size_t size = sizeof(Number))
{
    std::string bytes;
    bytes.reserve(numbers.size() * size);
    for (const Number& number : numbers)
        bytes.append(reinterpret_cast<const char*>(&number), size);
    return bytes;
}

bool isStandard(const std::string& domain)
{
    return domain.empty() || domain == "ai.onnx";
}

StoredTensor read(proto::TensorProto& tensor)
{
    StoredTensor stored{.type = static_cast<ElementType>(tensor.data_type()), .dims = listOf(tensor.dims())};
    if (tensor.data_location() == proto::TensorProto::EXTERNAL) {
        stored.external["location"] = "";
        for (const proto::StringStringEntryProto& entry : tensor.external_data())
            stored.external[entry.key()] = entry.value();
    } else if (tensor.has_raw_data()) {
        stored.bytes = std::move(*tensor.mutable_raw_data());
    } else if (stored.type == ElementType::Half) {
        stored.bytes = bytesOf(tensor.int32_data(), 2);
    } else if (stored.type == ElementType::Float || stored.type == ElementType::Double) {
        stored.bytes = bytesOf(tensor.float_data()) + bytesOf(tensor.double_data());
    } else if (stored.type == ElementType::Int64) {
        stored.bytes = bytesOf(tensor.int64_data());
    } else if (stored.type < ElementType::Half && stored.type != ElementType::Text) {
        stored.type = ElementType::Int32; // The smaller types are all listed as that.
        stored.bytes = bytesOf(tensor.int32_data());
    }
    return stored;
}

Graph read(proto::GraphProto& stored);

Attribute read(proto::AttributeProto& attribute)
{
    switch (attribute.type()) {
    case Kind::INT: return attribute.i();
    case Kind::FLOAT: return attribute.f();
    case Kind::STRING: return attribute.s();
    case Kind::INTS: return listOf(attribute.ints());
    case Kind::FLOATS: return listOf(attribute.floats());
    case Kind::STRINGS: return listOf(attribute.strings());
    case Kind::TENSOR: return read(*attribute.mutable_t());
    case Kind::GRAPH: return std::make_shared<Graph>(read(*attribute.mutable_g()));
    default: return {};
    }
}

/// Before ONNX 1.16, the library does not know that a node has metadata, and keeps it among the unknown fields.
template <typename NodeMessage>
std::vector<proto::StringStringEntryProto> metadataOf(const NodeMessage& node)
{
    if constexpr (requires { node.metadata_props(); }) {
        return listOf(node.metadata_props());
    } else {
        constexpr int metadataField = 9;
        std::vector<proto::StringStringEntryProto> entries;
        for (int at = 0; at < node.unknown_fields().field_count(); ++at) {
            const auto& field = node.unknown_fields().field(at);
            if (field.number() == metadataField && field.type() == field.TYPE_LENGTH_DELIMITED)
                entries.emplace_back().ParseFromString(field.length_delimited());
        }
        return entries;
    }
}

/// PyTorch lists the modules around a node and then its own name: ['', 'layer1', 'layer1.conv', 'conv2d'].
std::string moduleOf(const proto::NodeProto& node)
{
    for (const proto::StringStringEntryProto& entry : metadataOf(node)) {
        const std::size_t end = entry.value().rfind("', '");
        if (entry.key() == "pkg.torch.onnx.name_scopes" && end != std::string::npos) {
            const std::string modules = entry.value().substr(0, end);
            return modules.substr(modules.rfind('\'') + 1);
        }
    }
    return {};
}

Node read(proto::NodeProto& node)
{
    Node plain{.name = node.name(),
               .op = isStandard(node.domain()) ? node.op_type() : node.domain() + "." + node.op_type(),
               .inputs = listOf(node.input()),
               .outputs = listOf(node.output()),
               .module = moduleOf(node)};
    for (proto::AttributeProto& attribute : *node.mutable_attribute())
        plain.attributes[attribute.name()] = read(attribute);
    return plain;
}

Port read(const proto::ValueInfoProto& value)
{
    Port port{.name = value.name(), .type = static_cast<ElementType>(value.type().tensor_type().elem_type())};
    for (const proto::TensorShapeProto::Dimension& axis : value.type().tensor_type().shape().dim())
        port.dims.push_back(axis.dim_value() > 0 ? axis.dim_value() : openSize);
    return port;
}

Graph read(proto::GraphProto& stored)
{
    Graph graph;
    for (proto::TensorProto& tensor : *stored.mutable_initializer())
        graph.initializers[tensor.name()] = read(tensor);
    for (proto::NodeProto& node : *stored.mutable_node())
        graph.nodes.push_back(read(node));
    for (const proto::ValueInfoProto& input : stored.input()) {
        if (!graph.initializers.contains(input.name())) // Old files list their weights as inputs too.
            graph.inputs.push_back(read(input));
    }
    for (const proto::ValueInfoProto& output : stored.output())
        graph.outputs.push_back(read(output));
    return graph;
}

void write(const StoredTensor& stored, proto::TensorProto& tensor)
{
    tensor.set_data_type(static_cast<int>(stored.type));
    tensor.mutable_dims()->Add(stored.dims.begin(), stored.dims.end());
    if (stored.external.empty())
        tensor.set_raw_data(stored.bytes);
    else
        tensor.set_data_location(proto::TensorProto::EXTERNAL);
    for (const auto& [key, value] : stored.external) {
        proto::StringStringEntryProto& entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
}

void write(const Attribute& value, proto::AttributeProto& attribute)
{
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        attribute.set_type(Kind::INT);
        attribute.set_i(*integer);
    } else if (const auto* number = std::get_if<float>(&value)) {
        attribute.set_type(Kind::FLOAT);
        attribute.set_f(*number);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
        attribute.set_type(Kind::STRING);
        attribute.set_s(*text);
    } else {
        const Dims& integers = std::get<Dims>(value); // Strata writes no other kind.
        attribute.set_type(Kind::INTS);
        attribute.mutable_ints()->Add(integers.begin(), integers.end());
    }
}

void write(const Node& plain, proto::NodeProto& node)
{
    node.set_name(plain.name);
    node.set_op_type(plain.op);
    for (const std::string& input : plain.inputs)
        node.add_input(input);
    for (const std::string& output : plain.outputs)
        node.add_output(output);
    for (const auto& [name, value] : plain.attributes) {
        proto::AttributeProto& attribute = *node.add_attribute();
        attribute.set_name(name);
        write(value, attribute);
    }
}

void write(const Port& port, proto::ValueInfoProto& value)
{
    value.set_name(port.name);
    proto::TypeProto::Tensor& type = *value.mutable_type()->mutable_tensor_type();
    type.set_elem_type(static_cast<int>(port.type));
    for (const std::int64_t size : port.dims) {
        proto::TensorShapeProto::Dimension& axis = *type.mutable_shape()->add_dim();
        if (size == openSize)
            axis.set_dim_param("batch");
        else
            axis.set_dim_value(size);
    }
}

} // namespace

bool strataParseOnnx(const std::string& bytes, Graph& graph)
{
    proto::ModelProto model;
    if (!model.ParseFromString(bytes) || !model.has_graph())
        return false;
    graph = read(*model.mutable_graph());
    graph.producer = model.producer_name();
    for (const proto::OperatorSetIdProto& operators : model.opset_import()) {
        if (isStandard(operators.domain()))
            graph.opset = operators.version();
    }
    for (const proto::StringStringEntryProto& entry : model.metadata_props())
        graph.metadata[entry.key()] = entry.value();
    return true;
}

bool strataFormatOnnx(const Graph& graph, std::string& bytes)
{
    proto::ModelProto model;
    model.set_ir_version(formatVersion);
    model.set_producer_name("Strata");
    model.set_producer_version(STRATA_VERSION);
    model.add_opset_import()->set_version(graph.opset);
    for (const auto& [key, value] : graph.metadata) {
        proto::StringStringEntryProto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }

    proto::GraphProto& stored = *model.mutable_graph();
    stored.set_name("model");
    for (const auto& [name, values] : graph.initializers) {
        proto::TensorProto& tensor = *stored.add_initializer();
        tensor.set_name(name);
        write(values, tensor);
    }
    for (const Node& node : graph.nodes)
        write(node, *stored.add_node());
    for (const Port& input : graph.inputs)
        write(input, *stored.add_input());
    for (const Port& output : graph.outputs)
        write(output, *stored.add_output());
    return model.ByteSizeLong() <= INT_MAX && model.SerializeToString(&bytes);
}

} // namespace strata::onnx

#pragma once

#include "core/Error.h"

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

/// An ONNX model as plain values, so that only one file knows protobuf.
namespace strata::onnx {

/// Sizes in ONNX's order, with the batch among them. Also any other list of whole numbers.
using Dims = std::vector<std::int64_t>;

/// The size of an axis that a file names or leaves out, such as the batch.
constexpr std::int64_t openSize = -1;

/// The values are ONNX's own. A file may hold others.
enum class ElementType { Float = 1, Uint8, Int8, Uint16, Int16, Int32, Int64, Text, Bool, Half, Double };

struct StoredTensor {
    ElementType type = ElementType::Float;
    Dims dims;
    /// Little-endian.
    std::string bytes;
    /// "location", "offset" and "length", of values that lie in another file.
    std::map<std::string, std::string> external;

    bool operator==(const StoredTensor&) const = default;
};

struct Graph;

/// std::monostate stands for the kinds that no operator here takes.
using Attribute = std::variant<std::monostate, std::int64_t, float, std::string, Dims, std::vector<float>,
                               std::vector<std::string>, StoredTensor, std::shared_ptr<Graph>>;
using Attributes = std::map<std::string, Attribute>;

struct Node {
    std::string name;
    /// With its domain in front, unless that is the standard one.
    std::string op;
    /// An empty name stands for one that is left out.
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    Attributes attributes;
    /// The PyTorch module that it comes from, such as "layer1.0.conv1", if its metadata tells.
    std::string module;

    template <typename Kind>
    Kind get(const std::string& attribute, Kind absent = {}) const
    {
        const auto found = attributes.find(attribute);
        if (found == attributes.end())
            return absent;
        if (const Kind* value = std::get_if<Kind>(&found->second))
            return *value;
        throw InputError("Its attribute \"{}\" has the wrong type.", attribute);
    }
    std::int64_t integer(const std::string& attribute, std::int64_t absent = 0) const { return get(attribute, absent); }

    bool operator==(const Node&) const = default;
};

/// An input or an output of the whole graph.
struct Port {
    std::string name;
    Dims dims;
    ElementType type = ElementType::Float;

    bool operator==(const Port&) const = default;
};

struct Graph {
    /// The version of the standard operators. 0 if the file names none.
    std::int64_t opset = 0;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    /// In the order in which they run.
    std::vector<Node> nodes;
    std::map<std::string, StoredTensor> initializers;
    /// The initializers that the file had as Constant nodes, and so not as weights.
    std::set<std::string> literals;
    std::map<std::string, std::string> metadata;
    /// The program that wrote a file that was read.
    std::string producer;

    bool operator==(const Graph&) const = default;
};

} // namespace strata::onnx

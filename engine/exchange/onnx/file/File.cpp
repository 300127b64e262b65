#include "exchange/onnx/file/File.h"

#include "core/Files.h"
#include "core/Machine.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "exchange/ForeignFile.h"
#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/file/Protobuf.h"

#include <algorithm>
#include <fstream>

namespace strata::onnx {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t maxFileBytes = INT32_MAX; // Protobuf's own limit.
/// Before this, arithmetic had other rules for broadcasting.
constexpr int oldestOpset = 7;

bool isBelow(const fs::path& folder, const fs::path& path)
{
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// Reads the values that a model keeps in other files.
class ExternalFiles {
public:
    explicit ExternalFiles(const fs::path& model) : m_folder(fs::canonical(fs::absolute(model).parent_path())) {}

    void readInto(StoredTensor& tensor)
    {
        const std::optional<int> size = bytesPerValue(tensor.type);
        if (tensor.external.empty() || !size)
            return;
        const std::string name = data::inQuotes(tensor.external.at("location"));
        const fs::path file = locate(tensor.external.at("location"), name);
        const std::int64_t needed = countOf(tensor.dims) * *size;
        const std::int64_t offset = byteCount(tensor, "offset", 0);
        if (byteCount(tensor, "length", needed) != needed)
            throw InputError("A tensor of {} has the wrong length in {}.", formatDims(tensor.dims), name);

        std::ifstream stream(file, std::ios::binary | std::ios::ate);
        if (!stream)
            throw InputError("Its weights file {} cannot be read.", name);
        if (const std::int64_t held = stream.tellg(); needed > held || offset > held - needed)
            throw InputError("Its weights file {} is cut short: it holds only {}.", name, counted(held, "byte"));
        m_room -= needed;
        if (m_room < 0)
            throw InputError("Its weights need more memory than this machine has free.");
        tensor.bytes.resize(needed);
        if (!stream.seekg(offset).read(tensor.bytes.data(), needed))
            throw InputError("Its weights file {} cannot be read.", name);
        tensor.external.clear();
    }

private:
    static std::int64_t byteCount(const StoredTensor& tensor, const std::string& key, std::int64_t absent)
    {
        const auto entry = tensor.external.find(key);
        if (entry == tensor.external.end())
            return absent;
        const std::int64_t count = parseNumber<std::int64_t>(entry->second).value_or(-1);
        if (count < 0)
            throw InputError("A tensor's {} is {}, which is no count of bytes.", key, data::inQuotes(entry->second));
        return count;
    }

    fs::path locate(const std::string& location, const std::string& name) const
    {
        // The words are judged first, so that a message never tells whether some file elsewhere exists.
        const fs::path path = fs::path(location).lexically_normal();
        if (location.find('\0') != std::string::npos || path.is_absolute() || isBelow("..", path))
            throw InputError("It names the weights file {}, which is outside its own folder.", name);
        std::error_code error;
        fs::path real = fs::canonical(m_folder / path, error);
        if (error || !isBelow(m_folder, real) || !fs::is_regular_file(real, error))
            throw InputError("Its weights file {} is missing, or is a link that leads outside its own folder. Put the "
                             "file itself beside the model.",
                             name);
        return real;
    }

    fs::path m_folder;
    std::int64_t m_room = availableMemory() / 2;
};

std::optional<StoredTensor> constantOf(Node& node)
{
    if (node.op != "Constant" || node.outputs.size() != 1 || node.attributes.size() != 1)
        return {};
    Attribute& value = node.attributes.begin()->second;
    if (auto* tensor = std::get_if<StoredTensor>(&value))
        return std::move(*tensor);
    if (const auto* number = std::get_if<float>(&value))
        return encoded({}, {*number});
    if (const auto* numbers = std::get_if<std::vector<float>>(&value))
        return encoded({std::ssize(*numbers)}, *numbers);
    if (const auto* integers = std::get_if<Dims>(&value))
        return encoded(*integers);
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return StoredTensor{.type = ElementType::Int64, .bytes = encoded(Dims{*integer}).bytes};
    return {};
}

void gatherConstants(Graph& graph, ExternalFiles& external)
{
    std::vector<Node> others;
    for (Node& node : graph.nodes) {
        for (const auto& [key, value] : node.attributes) {
            if (const auto* body = std::get_if<std::shared_ptr<Graph>>(&value))
                gatherConstants(**body, external);
        }
        if (std::optional<StoredTensor> constant = constantOf(node)) {
            graph.initializers[node.outputs.front()] = std::move(*constant);
            graph.literals.insert(node.outputs.front());
        } else {
            others.push_back(std::move(node));
        }
    }
    graph.nodes = std::move(others);
    for (auto& [name, tensor] : graph.initializers)
        external.readInto(tensor);
}

} // namespace

Graph readGraph(const fs::path& file)
{
    const std::string bytes = readFile(file, maxFileBytes);
    if (bytes.empty())
        throw InputError("{} is empty.", file.string());
    Graph graph;
    if (!moduleFunction<decltype(strataParseOnnx)>(protobufModule, "strataParseOnnx")(bytes, graph) ||
        graph.opset == 0) {
        if (startsLikeOnnx(bytes))
            throw InputError("{} is cut short or damaged: its {} are not a whole ONNX model.", file.string(),
                             counted(std::ssize(bytes), "byte"));
        throw InputError("{} is not an ONNX file.{}", file.string(), guessFormat(bytes, "torch.onnx.export()"));
    }
    if (graph.opset < oldestOpset)
        throw InputError("{} has opset {}, and Strata reads {} and later. Convert it with onnx.version_converter.",
                         file.string(), graph.opset, oldestOpset);
    try {
        ExternalFiles external(file);
        gatherConstants(graph, external);
    } catch (const InputError& error) {
        throw InputError("{}: {}", file.string(), error.what());
    }
    return graph;
}

void writeGraph(const Graph& graph, const fs::path& file)
{
    std::string bytes;
    if (!moduleFunction<decltype(strataFormatOnnx)>(protobufModule, "strataFormatOnnx")(graph, bytes))
        throw InputError("{}: the model is larger than 2 GiB, the limit of an ONNX file. Export it as safetensors.",
                         file.string());
    writeFileAtomically(file, bytes);
}

} // namespace strata::onnx

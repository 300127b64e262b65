#include "exchange/onnx/Export.h"

#include "exchange/onnx/file/Array.h"
#include "layers/Catalogue.h"

#include <set>

namespace strata::onnx {
namespace {

/// This is the first opset that has LayerNormalization.
constexpr int exportedOpset = 17;

/// Writes a plan's graph, with the sizes of its weights but without their values.
class GraphWriter final : public OnnxWriter {
public:
    explicit GraphWriter(const Plan& plan) : m_plan(plan)
    {
        graph.opset = exportedOpset;
        graph.inputs = {{"input", batchDims(plan.input, Channels::First, openSize)}};
        graph.outputs = {{"scores", batchDims(plan.output, Channels::Last, openSize)}};
        std::map<int, OnnxValue> values{{modelInput, {"input", Channels::First, plan.input}}};
        for (int node = 0; node < std::ssize(plan.nodes); ++node) {
            m_layer = &plan.nodes[node];
            m_inputs.clear();
            for (const int input : m_layer->inputs)
                m_inputs.push_back(values.at(input));
            values[node] = typeOf(m_layer->settings).toOnnx(*this);
            values[node].shape = m_layer->output;
        }

        m_layer = m_lastNamed;
        const std::string scores = with(Channels::Last, values.at(plan.outputNode()));
        if (graph.nodes.empty() || graph.nodes.back().outputs.back() != scores)
            add("Identity", {scores}, {}, 0);
        graph.nodes.back().outputs.back() = "scores";
    }

    const PlannedLayer& layer() const override { return *m_layer; }
    const std::vector<OnnxValue>& inputs() const override { return m_inputs; }

    std::string add(const std::string& op, Names operands, const OnnxWriter::Attributes& attributes,
                    int output) override
    {
        std::string name = newName(op);
        Node& node = graph.nodes.emplace_back(Node{name, op, std::move(operands), Names(output)});
        node.outputs.push_back(name);
        for (const auto& [key, value] : attributes)
            node.attributes[key] = std::visit([](const auto& held) { return Attribute(held); }, value);
        return name;
    }

    std::string filled(float value, const Dims& dims) override
    {
        return constant(encoded(dims, std::vector(countOf(dims), value)));
    }

    std::string integers(const Dims& list) override { return constant(encoded(list)); }

    std::string tensor(const std::string& role, const Dims& dims) override
    {
        const PlannedTensor& planned = plannedAs(role);
        const Dims wanted = dims.empty() ? Dims(planned.shape.begin(), planned.shape.end()) : dims;
        // A layer that shares may need another shape than the owner's.
        if (store(planned.name, wanted, {{planned.name, 0, planned.count()}}) == wanted)
            return planned.name;
        return add("Reshape", {planned.name, integers(wanted)}, {}, 0);
    }

    std::string packed(const std::string& name, const Dims& dims, const std::vector<Piece>& pieces) override
    {
        std::vector<Piece> named = pieces;
        for (Piece& piece : named)
            piece.role = piece.role.empty() ? "" : plannedAs(piece.role).name;
        const std::string& sibling = m_plan.tensors[m_layer->tensors.begin()->second].name;
        std::string path = sibling.substr(0, sibling.rfind('.') + 1) + name;
        store(path, dims, std::move(named));
        return path;
    }

    Graph graph;
    std::map<std::string, std::vector<Piece>> storage;

private:
    const PlannedTensor& plannedAs(const std::string& role) const { return m_plan.tensors[m_layer->tensors.at(role)]; }

    /// No layer's name has a slash, so these cannot meet a tensor's name.
    std::string newName(const std::string& what)
    {
        m_lastNamed = m_layer;
        const std::string stem = (m_layer ? m_layer->path : "") + "/" + what;
        std::string name = stem;
        for (int count = 1; !m_names.insert(name).second; ++count)
            name = fmt::format("{}_{}", stem, count);
        return name;
    }

    std::string constant(StoredTensor values)
    {
        return graph.initializers.emplace(newName("constant"), std::move(values)).first->first;
    }

    /// Returns the sizes that the initializer got when it was first stored.
    const Dims& store(const std::string& name, const Dims& dims, std::vector<Piece> pieces)
    {
        storage.emplace(name, std::move(pieces));
        return graph.initializers.emplace(name, StoredTensor{.dims = dims}).first->second.dims;
    }

    const Plan& m_plan;
    const PlannedLayer* m_layer = nullptr;
    const PlannedLayer* m_lastNamed = nullptr;
    std::vector<OnnxValue> m_inputs;
    std::set<std::string> m_names;
};

} // namespace

Graph graphOf(const Plan& plan, const Tensors& weights)
{
    GraphWriter writer(plan);
    for (const auto& [name, pieces] : writer.storage) {
        std::vector<float> values;
        for (const OnnxWriter::Piece& piece : pieces) {
            if (piece.role.empty()) {
                values.resize(values.size() + piece.count);
                continue;
            }
            const auto first = weights.at(piece.role).values.begin() + piece.first;
            values.insert(values.end(), first, first + piece.count);
        }
        StoredTensor& stored = writer.graph.initializers.at(name);
        stored = encoded(stored.dims, values);
    }
    return std::move(writer.graph);
}

std::map<std::string, std::vector<OnnxWriter::Piece>> storageOf(const Plan& plan)
{
    return GraphWriter(plan).storage;
}

} // namespace strata::onnx

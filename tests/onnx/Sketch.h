#pragma once

#include "Scores.h"
#include "core/Random.h"
#include "exchange/onnx/Import.h"
#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/file/File.h"
#include "graph/Links.h"
#include "support/Support.h"

#include <fmt/format.h>

#include <numeric>

namespace strata::test {

inline std::vector<float> unevenValues(std::int64_t count, std::uint64_t seed)
{
    Random random(seed, Purpose::Synthesis);
    std::vector<float> values(count);
    for (float& value : values)
        value = static_cast<float>(random.uniform(-1, 1));
    return values;
}

/// Writes a graph as another program might. The last node gives the output.
struct Sketch {
    explicit Sketch(onnx::Dims input) : graph{.opset = 13, .inputs = {{"x", std::move(input)}}} {}

    std::string add(const std::string& op, std::vector<std::string> inputs, onnx::Attributes attributes = {})
    {
        std::string name = fmt::format("n{}", graph.nodes.size());
        graph.nodes.push_back({name, op, std::move(inputs), {name}, std::move(attributes)});
        graph.outputs = {{name, {}}};
        return name;
    }

    std::string store(onnx::StoredTensor tensor, std::string name = {})
    {
        name = name.empty() ? fmt::format("c{}", graph.initializers.size()) : name;
        graph.initializers[name] = std::move(tensor);
        return name;
    }

    std::string number(float value) { return store(onnx::encoded({}, {value})); }
    std::string integers(const onnx::Dims& list) { return store(onnx::encoded(list)); }

    /// 1, 2, 3, ...
    std::string counting(const onnx::Dims& dims, std::string name = {})
    {
        std::vector<float> values(onnx::countOf(dims));
        std::iota(values.begin(), values.end(), 1.0F);
        return store(onnx::encoded(dims, values), std::move(name));
    }

    std::string conv(const std::string& x, std::int64_t outputs, std::int64_t inputs, std::string name = {})
    {
        return add("Conv", {x, counting({outputs, inputs, 1, 1}, std::move(name))});
    }

    std::string concat(std::vector<std::string> parts)
    {
        return add("Concat", std::move(parts), {{"axis", std::int64_t{1}}});
    }

    std::string along(const std::string& op, std::vector<std::string> inputs, std::int64_t axis)
    {
        return add(op, std::move(inputs), {{"axis", axis}});
    }

    std::string reshape(const std::string& x, const onnx::Dims& dims) { return add("Reshape", {x, integers(dims)}); }
    std::string transpose(const std::string& x, onnx::Dims order)
    {
        return add("Transpose", {x}, {{"perm", std::move(order)}});
    }

    std::string slice(const std::string& x, std::int64_t axis, std::int64_t start, std::int64_t end,
                      std::int64_t step = 1)
    {
        return add("Slice", {x, integers({start}), integers({end}), integers({axis}), integers({step})});
    }

    /// Values between −1 and 1, which differ from one constant to the next.
    std::string uneven(const onnx::Dims& dims, std::string name = {})
    {
        return store(onnx::encoded(dims, unevenValues(onnx::countOf(dims), graph.initializers.size())),
                     std::move(name));
    }

    onnx::Graph graph;
};

/// "conv residual(relu|) stage×2(relu add<stage.*.conv) dense", where "<" is `with` and "@" is `from`.
inline std::string outline(const Layers& layers)
{
    std::string text;
    for (const Layer& layer : layers) {
        text += (text.empty() ? "" : " ") + layer.name;
        if (layer.type() == "block")
            text += fmt::format("×{}", layer.settings.integer("repeat"));
        for (const char* key : {"from", "with"}) {
            if (layer.settings.schema().find(key) && layer.settings.has(key))
                text +=
                    fmt::format("{}{}", key[0] == 'f' ? "@" : "<", fmt::join(linkedPaths(layer.settings, key), ","));
        }
        for (const Layers& list : layer.lists)
            text += (&list == &layer.lists.front() ? "(" : "|") + outline(list);
        text += layer.lists.empty() ? "" : ")";
    }
    return text;
}

/// Imports sketches by way of a file.
class SketchFolder {
protected:
    std::filesystem::path fileOf(const Sketch& sketch) const
    {
        std::filesystem::path file = m_scratch / "models/model.onnx";
        std::filesystem::create_directories(file.parent_path());
        onnx::writeGraph(sketch.graph, file);
        return file;
    }

    ImportedModel imported(const Sketch& sketch) const { return readOnnx(fileOf(sketch)); }
    std::string outlineOf(const Sketch& sketch) const { return outline(imported(sketch).experiment.model.layers); }

    std::string errorFor(const Sketch& sketch) const
    {
        return inputErrorOf([&] { imported(sketch); });
    }

    std::vector<float> scoresFor(const Sketch& sketch, const std::vector<float>& inputs) const
    {
        const ImportedModel model = imported(sketch);
        return scoresOf(model.experiment.model, model.weights, inputs);
    }

    double gapFor(const Sketch& sketch, const std::vector<float>& inputs, const std::vector<float>& expected) const
    {
        return gapBetween(scoresFor(sketch, inputs), expected);
    }

    Scratch m_scratch;
};

} // namespace strata::test

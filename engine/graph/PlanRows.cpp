#include "graph/PlanRows.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace strata {
namespace {

std::string countOrBlank(std::int64_t count)
{
    return count == 0 ? "" : formatCount(count);
}

std::string kindName(TensorKind kind)
{
    if (kind == TensorKind::Statistic)
        return "running statistic";
    return kind == TensorKind::Frozen ? "frozen" : "trainable";
}

class RowMaker {
public:
    explicit RowMaker(const Plan& plan) : m_plan(plan)
    {
        rows.layers.push_back({.name = "input", .output = formatShape(plan.input)});
        addLayers(plan.outermost, {});
    }

    PlanRows rows;

private:
    /// Where a list of layers stands in the two tables.
    struct Place {
        int depth = 0;
        /// It starts the tensors' names, and has a range for folded copies: "stage1.[0-16].".
        std::string prefix;
        std::int64_t copies = 1;
    };

    /// Copies of one block share their settings, but the first may be fed another shape, or own what the rest share.
    bool alike(const NodeList& first, const NodeList& second) const
    {
        return std::ranges::equal(first, second, [this](int inFirst, int inSecond) {
            const PlannedLayer& one = m_plan.nodes[inFirst];
            const PlannedLayer& other = m_plan.nodes[inSecond];
            return one.input == other.input && one.totals.parameters() == other.totals.parameters() &&
                   std::ranges::equal(one.lists, other.lists, std::bind_front(&RowMaker::alike, this));
        });
    }

    void addLayers(const NodeList& layers, const Place& place)
    {
        for (const int node : layers) {
            const PlannedLayer& layer = m_plan.nodes[node];
            const std::string name = layer.name();
            rows.layers.push_back({place.depth, name, layer.settings.type(), describeSettings(layer.settings),
                                   formatShape(layer.output), countOrBlank(layer.totals.parameters()),
                                   countOrBlank(layer.totals.macs), typeOf(layer.settings).family});
            const Place inside{place.depth + 1, place.prefix + name + '.', place.copies};
            addTensors(layer, inside);
            if (layer.settings.type() == "block")
                addCopies(layer, inside);
            else
                addBranches(layer, inside);
        }
    }

    void addTensors(const PlannedLayer& layer, const Place& place)
    {
        std::map<int, std::string> owned;
        for (const auto& [role, index] : layer.tensors) {
            if (m_plan.tensors[index].name == layer.path + '.' + role)
                owned.emplace(index, role);
        }
        for (const auto& [index, role] : owned) {
            const PlannedTensor& tensor = m_plan.tensors[index];
            const std::string times = place.copies > 1 ? formatCount(place.copies) + " × " : "";
            rows.tensors.push_back({place.prefix + role, formatShape(tensor.shape), times + formatCount(tensor.count()),
                                    kindName(tensor.kind)});
        }
    }

    void addCopies(const PlannedLayer& block, const Place& place)
    {
        if (!block.settings.has("repeat")) {
            for (const NodeList& layers : block.lists)
                addLayers(layers, place);
            return;
        }
        for (std::size_t first = 0, end = 1; first < block.lists.size(); first = end++) {
            while (end < block.lists.size() && alike(block.lists[first], block.lists[end]))
                ++end;
            const bool several = end - first > 1;
            rows.layers.push_back({place.depth, several ? fmt::format("each of copies {} to {}", first, end - 1)
                                                        : fmt::format("copy {}", first)});
            const std::string number = several ? fmt::format("[{}-{}].", first, end - 1) : fmt::format("{}.", first);
            const auto copies = place.copies * static_cast<std::int64_t>(end - first);
            addLayers(block.lists[first], {place.depth + 1, place.prefix + number, copies});
        }
    }

    void addBranches(const PlannedLayer& layer, const Place& place)
    {
        for (std::size_t branch = 0; branch < layer.lists.size(); ++branch) {
            const NodeList& layers = layer.lists[branch];
            rows.layers.push_back({place.depth, fmt::format("branch {}", branch), layers.empty() ? "identity" : ""});
            addLayers(layers, {place.depth + 1, fmt::format("{}{}.", place.prefix, branch), place.copies});
        }
    }

    const Plan& m_plan;
};

} // namespace

PlanRows rowsOf(const Plan& plan)
{
    return RowMaker(plan).rows;
}

} // namespace strata

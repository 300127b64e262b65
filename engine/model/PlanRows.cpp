#include "model/PlanRows.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

using PlannedLayers = std::vector<PlannedLayer>;

/// Copies of one block share their settings, but the first may be fed another shape, or own what the rest share.
bool alike(const PlannedLayers& first, const PlannedLayers& second)
{
    return std::ranges::equal(first, second, [](const PlannedLayer& one, const PlannedLayer& other) {
        return one.input == other.input && one.totals.parameters() == other.totals.parameters() &&
               std::ranges::equal(one.lists, other.lists, alike);
    });
}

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
        addLayers(plan.layers, {});
    }

    PlanRows rows;

private:
    /// Where a list of layers stands in the two tables.
    struct Place {
        int depth = 0;
        /// Of the tensors' names, with a range for folded copies: "stage1.[0-16].".
        std::string prefix;
        std::int64_t copies = 1;
    };

    void addLayers(const PlannedLayers& layers, const Place& place)
    {
        for (const PlannedLayer& layer : layers) {
            const std::string name = layer.path.substr(layer.path.rfind('.') + 1);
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
            for (const PlannedLayers& layers : block.lists)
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
            const PlannedLayers& layers = layer.lists[branch];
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

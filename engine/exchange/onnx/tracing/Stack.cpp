#include "exchange/onnx/tracing/Stack.h"

#include "core/Error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace strata::onnx {
namespace {

using Words = std::vector<std::string>;

/// A step in its place in the stack.
struct Unit {
    int step = 0;
    std::vector<std::vector<Unit>> branches;
    /// The module that PyTorch had it in, such as {"layer1", "0", "conv1"}. Of branches, what all inside have in
    /// common.
    std::optional<Words> module;
};

/// Only PyTorch's names say anything. Those of other exporters are serial numbers, or repeat the operator.
std::optional<Words> moduleOf(const std::string& origin)
{
    constexpr std::size_t longest = 200;
    if (!origin.ends_with(".weight") || origin.size() > longest)
        return {};
    Words words(1);
    for (const char letter : origin) {
        if (letter == '.')
            words.emplace_back();
        else if (letter > 0 && (std::isalnum(letter) || letter == '_' || letter == '-'))
            words.back() += letter;
    }
    words.pop_back();
    std::erase(words, "");
    return words.empty() ? std::nullopt : std::optional(words);
}

void keepCommonStart(std::optional<Words>& common, const Unit& inner)
{
    if (!inner.module)
        return;
    const auto end = inner.module->end() - (inner.branches.empty() ? 1 : 0);
    if (!common)
        common = Words(inner.module->begin(), end);
    common->erase(std::mismatch(common->begin(), common->end(), inner.module->begin(), end).first, common->end());
}

class Stacker {
public:
    explicit Stacker(Steps& steps) : m_steps(steps) {}

    Stack run(int last)
    {
        m_stack.model = {.input = m_steps[0].output, .layers = layersOf(between(0, last, 0), "", 0)};
        return std::move(m_stack);
    }

private:
    std::vector<Unit> between(int first, int last, int depth)
    {
        std::vector<Unit> units;
        for (int at = last; at != first; at = m_steps[at].fork) {
            const Step& step = m_steps[at];
            if (!step.settings)
                throw InputError("{}: Strata takes this operator only {}.", step.place,
                                 step.kind == "Erf"       ? "as part of a GELU"
                                 : step.kind == "Softmax" ? "over the channels, or at the end of a model"
                                                          : "at the end of a model");
            if (!m_placed.insert(at).second)
                throw InputError("{}: Its output goes into two branches that do not nest, which no stack can express.",
                                 step.place);
            if (depth > maxNesting)
                throw InputError("{}: It lies more than {} branches deep, which is the limit.", step.place, maxNesting);
            units.push_back(step.kind == "branches" ? branchesAt(at, depth) : Unit{at, {}, moduleOf(step.origin)});
        }
        std::ranges::reverse(units);
        return units;
    }

    Unit branchesAt(int step, int depth)
    {
        Unit unit{.step = step};
        for (const int input : m_steps[step].inputs) {
            for (const Unit& inner : unit.branches.emplace_back(between(m_steps[step].fork, input, depth + 1)))
                keepCommonStart(unit.module, inner);
        }
        return unit;
    }

    /// The first `said` words of its module are in the names of the branches around it.
    std::string nameOf(const Unit& unit, std::size_t said) const
    {
        const bool hasMore = unit.module && unit.module->size() > said;
        const Words words = hasMore ? Words(unit.module->begin() + said, unit.module->end()) : Words();
        const auto isNumber = [](const std::string& word) {
            return word.find_first_not_of("0123456789") == std::string::npos;
        };
        // "layer1_0" is a good name for a residual unit, but "features_3" says less of a layer than "conv_1" does.
        if (hasMore && !isNumber(unit.branches.empty() ? words.back() : words.front()))
            return fmt::format("{}", fmt::join(words, "_"));
        const Step& step = m_steps[unit.step];
        if (unit.branches.empty())
            return step.kind == "batch_norm" && step.settings->flag("frozen") ? "scale" : step.kind;
        const std::string& merge = step.settings->text("merge");
        return merge == "add" ? "residual" : merge == "multiply" ? "gate" : merge;
    }

    Layers layersOf(const std::vector<Unit>& units, const std::string& prefix, std::size_t said)
    {
        Layers layers;
        std::set<std::string> taken;
        std::map<std::string, int> repeats;
        for (const Unit& unit : units) {
            const std::string stem = nameOf(unit, said);
            Layer layer{.name = stem, .settings = *m_steps[unit.step].settings};
            while (!taken.insert(layer.name).second)
                layer.name = fmt::format("{}_{}", stem, ++repeats[stem]);
            for (const std::vector<Unit>& branch : unit.branches)
                layer.lists.push_back(layersOf(branch, fmt::format("{}{}.{}.", prefix, layer.name, layer.lists.size()),
                                               unit.module ? unit.module->size() : said));
            takeTensors(m_steps[unit.step], prefix + layer.name, layer.settings);
            layers.push_back(std::move(layer));
        }
        return layers;
    }

    /// Layers share if the file gives them one weight, and nothing folded into them has made them differ.
    void takeTensors(Step& step, const std::string& path, Settings& settings)
    {
        if (!step.origin.empty()) {
            const auto [owner, isFirst] = m_owners.try_emplace({step.kind, step.origin}, path, step.tensors.size());
            const auto& [ownerPath, count] = owner->second;
            const auto isLent = [&, prefix = ownerPath + "."](const auto& tensor) {
                const auto lent = m_stack.weights.find(prefix + tensor.first);
                return lent != m_stack.weights.end() && lent->second == tensor.second;
            };
            if (!isFirst && count == step.tensors.size() && std::ranges::all_of(step.tensors, isLent)) {
                settings.set("shares", ownerPath);
                return;
            }
        }
        for (auto& [role, tensor] : step.tensors)
            m_stack.weights[fmt::format("{}.{}", path, role)] = std::move(tensor);
    }

    Steps& m_steps;
    Stack m_stack;
    std::set<int> m_placed;
    /// By kind and origin: the first such layer's path, and how many tensors it has.
    std::map<std::pair<std::string, std::string>, std::pair<std::string, std::size_t>> m_owners;
};

} // namespace

Stack stackOf(Steps& steps, int last)
{
    return Stacker(steps).run(last);
}

} // namespace strata::onnx

#include "exchange/onnx/stacking/Stack.h"

#include "exchange/onnx/stacking/Units.h"
#include "graph/Links.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace strata::onnx {
namespace {

bool isNumber(const std::string& word)
{
    return word.find_first_not_of("0123456789") == std::string::npos;
}

void copyNames(const Units& named, Units& units)
{
    for (std::size_t at = 0; at < units.size(); ++at) {
        units[at].name = named[at].name;
        for (std::size_t list = 0; list < units[at].lists.size(); ++list)
            copyNames(named[at].lists[list], units[at].lists[list]);
    }
}

class Stacker {
public:
    explicit Stacker(Steps& steps) : m_steps(steps) {}

    Stack run(int last)
    {
        Units units = nested(m_steps, last);
        foldRepeats(m_steps, units);
        name(units, moduleAround(units).value_or(ModulePath()).size());
        m_stack.model = {.input = m_steps[0].output, .layers = layersOf(units, "")};
        return std::move(m_stack);
    }

private:
    /// The first `said` words of its module are in the names of the containers around it.
    std::string stemOf(const Unit& unit, std::size_t said) const
    {
        if (unit.module && unit.module->size() > said) {
            const ModulePath words(unit.module->begin() + said, unit.module->end());
            // "layer1_0" is a good name for a residual unit, but "features_3" says less of a layer than "conv_1" does.
            if (!isNumber(unit.lists.empty() ? words.back() : words.front()))
                return fmt::format("{}", fmt::join(words, "_"));
        }
        if (!unit.step)
            return "block";
        const Step& step = m_steps[*unit.step];
        if (step.kind != "merge")
            return step.kind;
        const std::string& mode = step.settings->text("mode");
        if (unit.lists.empty() || mode == "concat")
            return mode;
        return mode == "add" ? "residual" : "gate";
    }

    void name(Units& units, std::size_t said) const
    {
        std::set<std::string> taken{std::string(inputPath)};
        std::map<std::string, int> repeats;
        for (Unit& unit : units) {
            const std::string stem = stemOf(unit, said);
            unit.name = stem;
            while (!taken.insert(unit.name).second)
                unit.name = fmt::format("{}_{}", stem, ++repeats[stem]);
            nameWithin(unit, unit.module ? unit.module->size() : said);
        }
    }

    void nameWithin(Unit& unit, std::size_t said) const
    {
        if (unit.step) {
            for (Units& branch : unit.lists)
                name(branch, said);
            return;
        }
        name(unit.lists.front(), moduleAround(unit.lists.front()).value_or(ModulePath()).size());
        for (Units& copy : unit.lists | std::views::drop(1))
            copyNames(unit.lists.front(), copy);
    }

    Layers layersOf(const Units& units, const std::string& prefix)
    {
        Layers layers;
        layers.reserve(units.size());
        for (const Unit& unit : units)
            layers.push_back(unit.step ? layerOf(unit, prefix + unit.name) : repeatedLayer(unit, prefix + unit.name));
        return layers;
    }

    Layer layerOf(const Unit& unit, const std::string& path)
    {
        Step& step = m_steps[*unit.step];
        Layer layer{.name = unit.name, .settings = *step.settings};
        if (!unit.lists.empty())
            layer.settings = settingsOf("branches").set("merge", step.settings->text("mode"));
        for (const Units& branch : unit.lists)
            layer.lists.push_back(layersOf(branch, fmt::format("{}.{}.", path, layer.lists.size())));
        if (unit.from)
            layer.settings.set("from", linkTo(*unit.from));
        if (!unit.with.empty()) {
            std::vector<std::string> links(unit.with.size());
            std::ranges::transform(unit.with, links.begin(), [&](int target) { return linkTo(target); });
            layer.settings.set("with", linkValue(*layer.settings.schema().find("with"), links));
        }
        if (unit.shares) {
            layer.settings.set("shares", m_paths.at(*unit.shares));
        } else {
            for (auto& [role, tensor] : step.tensors)
                m_stack.weights[fmt::format("{}.{}", path, role)] = std::move(tensor);
        }
        m_paths[*unit.step] = path;
        return layer;
    }

    /// Every copy gives the same layers, and its own tensors.
    Layer repeatedLayer(const Unit& unit, const std::string& path)
    {
        Layer block{.name = unit.name,
                    .settings = settingsOf("block").set("repeat", std::int64_t{std::ssize(unit.lists)})};
        for (std::size_t copy = 0; copy < unit.lists.size(); ++copy) {
            m_copies.emplace_back(path, copy);
            block.lists = {layersOf(unit.lists[copy], fmt::format("{}.{}.", path, copy))};
            m_copies.pop_back();
        }
        return block;
    }

    std::string linkTo(int step) const
    {
        std::string link = m_paths.at(step);
        for (const auto& [block, copy] : m_copies | std::views::reverse) {
            if (const std::string prefix = fmt::format("{}.{}.", block, copy); link.starts_with(prefix))
                link.replace(0, prefix.size(), fmt::format("{}.{}.", block, ownCopy));
        }
        return link;
    }

    Steps& m_steps;
    Stack m_stack;
    /// By step.
    std::map<int, std::string> m_paths{{0, std::string(inputPath)}};
    /// The blocks around the present layer, outermost first: the path of each, and which copy this is.
    std::vector<std::pair<std::string, std::size_t>> m_copies;
};

} // namespace

Stack stackOf(Steps& steps, int last)
{
    return Stacker(steps).run(last);
}

} // namespace strata::onnx

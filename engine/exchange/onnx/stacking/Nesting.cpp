#include "exchange/onnx/stacking/Units.h"
#include "layers/PlannedLayer.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// A layer scale or a class token is a tensor of the module around it, whose name it should not take.
std::optional<ModulePath> ownModule(const Step& step)
{
    static const std::set<std::string> looseTensors{"scale", "bias", "constant", "tokens"};
    if (step.tensors.empty() || step.module.empty() || looseTensors.contains(step.kind) ||
        step.settings->flag("frozen"))
        return {};
    return step.module;
}

void keepCommonStart(std::optional<ModulePath>& common, const std::optional<ModulePath>& other)
{
    if (other)
        common = commonStart(common.value_or(*other), *other);
}

class Nester {
public:
    Nester(Steps& steps, int last) : m_steps(steps), m_reads(steps.readsOnTheWayTo(last)), m_placed(last + 1)
    {
        m_placed.front() = true;
        m_distances.resize(last + 1);
        for (int step = 1; step <= last; ++step) {
            if (m_reads[step] == 0)
                continue;
            for (const int input : steps[step].inputs)
                m_distances[step] = std::max(m_distances[step], m_distances[input] + 1);
        }
    }

    /// Places what `last` still needs, as a list whose input is `first`.
    Units between(int first, int last, int depth)
    {
        Units units;
        for (std::vector pending{visitOf(last, depth)}; !m_placed[last];) {
            const Visit& visit = pending.back();
            const auto missing = std::ranges::find_if_not(visit.needs, [&](int step) { return bool{m_placed[step]}; });
            if (missing != visit.needs.end()) {
                pending.push_back(visitOf(*missing, depth));
                continue;
            }
            units.push_back(unitOf(visit, units.empty() ? first : *units.back().step, depth));
            m_placed[visit.step] = true;
            pending.pop_back();
        }
        return units;
    }

private:
    struct Visit {
        int step = 0;
        bool holdsBranches = false;
        /// These come before it in its list. The longest path is first, so that it runs unbroken.
        std::vector<int> needs;
    };

    Visit visitOf(int step, int depth) const
    {
        // Each depth may get a block around it as well.
        if (2 * (depth + 1) < maxNesting && holdsBranches(m_steps[step]))
            return {step, true, {m_steps[step].fork}};
        Visit visit{step, false, m_steps[step].inputs};
        std::ranges::sort(visit.needs, {}, [&](int input) { return std::pair(-m_distances[input], input); });
        return visit;
    }

    /// Whether each step between a merge and its fork is in one branch, and is read nowhere else.
    bool holdsBranches(const Step& merge) const
    {
        if (merge.kind != "merge" || !merge.settings->isInitial("axis"))
            return false;
        struct Member {
            std::size_t branch = 0;
            int reads = 0;
        };
        std::map<int, Member> members;
        for (std::size_t branch = 0; branch < merge.inputs.size(); ++branch) {
            for (std::vector pending{merge.inputs[branch]}; !pending.empty();) {
                const int step = pending.back();
                pending.pop_back();
                if (step == merge.fork)
                    continue;
                Member& member = members.try_emplace(step, Member{branch}).first->second;
                if (member.branch != branch)
                    return false;
                if (++member.reads == 1)
                    pending.insert(pending.end(), m_steps[step].inputs.begin(), m_steps[step].inputs.end());
            }
        }
        const auto any = [&](auto holds) {
            return std::ranges::any_of(members, [&](const auto& member) { return holds(member.first); });
        };
        // A U-Net nests too, but reads far better as one stack with its skips beside it. Attention on a coarser grid
        // is no such skip.
        const bool isSkip = any([&](int step) { return decodes(m_steps[step]); }) &&
                            !any([&](int step) { return m_steps[step].kind == "matmul"; });
        return !isSkip && !any([&](int step) { return members.at(step).reads != m_reads[step]; });
    }

    bool decodes(const Step& step) const
    {
        const Shape& input = m_steps[step.input()].output;
        return (step.kind == "upsample" || step.kind == "conv_transpose") && elementCount(input) > input.back();
    }

    Unit unitOf(const Visit& visit, int previous, int depth)
    {
        const Step& step = m_steps[visit.step];
        Unit unit{.step = visit.step, .module = ownModule(step)};
        std::vector<int> inputs = visit.holdsBranches ? visit.needs : step.inputs;
        if (visit.holdsBranches) {
            for (const int end : step.inputs)
                unit.lists.push_back(between(step.fork, end, depth + 1));
            unit.module = moduleWithin(unit);
        } else if (step.merges("add") || step.merges("multiply")) {
            if (const auto own = std::ranges::find(inputs, previous); own != inputs.end())
                std::iter_swap(inputs.begin(), own);
        }
        if (inputs.front() != previous)
            unit.from = inputs.front();
        unit.with.assign(inputs.begin() + 1, inputs.end());
        unit.shares = ownerFor(visit.step);
        return unit;
    }

    /// Layers share if the file gives them one weight and their other tensors are equal too. An exporter also makes
    /// one tensor of several that were never trained, but those hold a single value.
    std::optional<int> ownerFor(int index)
    {
        const Step& step = m_steps[index];
        const auto isUniform = [](const auto& tensor) { return isAll(tensor.second, tensor.second.values.front()); };
        if (step.origin.empty() || std::ranges::all_of(step.tensors, isUniform))
            return {};
        const int owner = m_owners.try_emplace({step.kind, step.origin}, index).first->second;
        return owner != index && m_steps[owner].tensors == step.tensors ? std::optional(owner) : std::nullopt;
    }

    Steps& m_steps;
    std::vector<int> m_reads;
    std::vector<bool> m_placed;
    /// The number of steps on the longest path to each.
    std::vector<int> m_distances;
    /// The first step of each kind and origin.
    std::map<std::pair<std::string, std::string>, int> m_owners;
};

} // namespace

Units nested(Steps& steps, int last)
{
    return Nester(steps, last).between(0, last, 0);
}

std::optional<ModulePath> moduleAround(std::span<const Unit> units)
{
    std::optional<ModulePath> common;
    for (const Unit& unit : units) {
        std::optional<ModulePath> around = unit.module;
        if (around && unit.lists.empty())
            around->pop_back();
        keepCommonStart(common, around);
    }
    return common;
}

std::optional<ModulePath> moduleWithin(const Unit& container)
{
    std::optional<ModulePath> common;
    for (const Units& list : container.lists)
        keepCommonStart(common, moduleAround(list));
    return common;
}

} // namespace strata::onnx

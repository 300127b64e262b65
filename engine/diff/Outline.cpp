#include "diff/Outline.h"

#include <fmt/core.h>

namespace strata {
namespace {

using Kind = Outline::Group::Kind;

class Outliner {
public:
    Outliner(const Plan& plan, Convention convention) : m_outline{.plan = &plan}, m_convention(convention) {}

    Outline run()
    {
        addList(m_outline.plan->outermost, {}, Outline::input);
        return std::move(m_outline);
    }

private:
    /// Returns the step that gives the list's output.
    int addList(const NodeList& layers, const std::string& scope, int source)
    {
        for (const int node : layers) {
            const PlannedLayer& layer = m_outline.plan->nodes[node];
            Outline::Step step{.layer = &layer, .name = layer.name(), .scope = scope};
            if (layer.lists.empty()) {
                step.sources = {source};
                source = add(std::move(step));
                continue;
            }
            open(Kind::Container, layer, layer.path);
            source = step.type() == "block" ? addCopies(step, source) : addBranches(std::move(step), source);
            close();
        }
        return source;
    }

    int addCopies(const Outline::Step& step, int source)
    {
        const PlannedLayer& block = *step.layer;
        for (std::size_t copy = 0; copy < block.lists.size(); ++copy) {
            open(Kind::Copy, block, fmt::format("{}.{}", block.path, copy));
            source = addList(block.lists[copy], step.title(), source);
            close();
        }
        return source;
    }

    int addBranches(Outline::Step merge, int source)
    {
        const PlannedLayer& branches = *merge.layer;
        for (std::size_t branch = 0; branch < branches.lists.size(); ++branch) {
            open(Kind::Branch, branches, fmt::format("{}.{}", branches.path, branch));
            merge.sources.push_back(
                addList(branches.lists[branch], fmt::format("{}.{}", merge.title(), branch), source));
            close();
        }
        return add(std::move(merge));
    }

    int add(Outline::Step step)
    {
        step.groups = m_open;
        step.parameters = countParameters(*m_outline.plan, *step.layer, m_convention).total;
        step.tensors = frameworkTensors(*m_outline.plan, *step.layer, m_convention);
        m_outline.steps.push_back(std::move(step));
        return m_outline.size() - 1;
    }

    void open(Kind kind, const PlannedLayer& container, std::string path)
    {
        m_open.push_back(static_cast<int>(m_outline.groups.size()));
        m_outline.groups.push_back({kind, &container, std::move(path), m_outline.size()});
    }

    void close()
    {
        m_outline.groups[m_open.back()].end = m_outline.size();
        m_open.pop_back();
    }

    Outline m_outline;
    Convention m_convention;
    std::vector<int> m_open;
};

} // namespace

Outline outlineOf(const Plan& plan, Convention convention)
{
    return Outliner(plan, convention).run();
}

} // namespace strata

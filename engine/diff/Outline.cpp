#include "diff/Outline.h"

#include <fmt/core.h>

#include <utility>

namespace strata {
namespace {

using Kind = Outline::Group::Kind;

class Outliner {
public:
    Outliner(const Plan& plan, Convention convention) : m_outline{.plan = &plan}, m_convention(convention) {}

    Outline run()
    {
        addList(m_outline.plan->outermost, {});
        return std::move(m_outline);
    }

private:
    void addList(const NodeList& layers, const std::string& scope)
    {
        for (const int node : layers) {
            const PlannedLayer& layer = m_outline.plan->nodes[node];
            for (const PlannedLink& link : layer.links)
                m_links[link.setting].push_back(m_steps.at(link.node));
            const Outline::Step step{.layer = &layer, .name = layer.name(), .scope = scope};
            m_steps[node] = layer.lists.empty() ? add(step) : addContainer(step);
        }
    }

    /// Returns the step that gives the container's output.
    int addContainer(const Outline::Step& step)
    {
        const PlannedLayer& container = *step.layer;
        const bool isBlock = step.type() == "block";
        open(Kind::Container, container, container.path);
        for (std::size_t list = 0; list < container.lists.size(); ++list) {
            open(isBlock ? Kind::Copy : Kind::Branch, container, fmt::format("{}.{}", container.path, list));
            addList(container.lists[list], isBlock ? step.title() : fmt::format("{}.{}", step.title(), list));
            close();
        }
        const int output = isBlock ? m_steps.at(container.inputs.front()) : add(step);
        close();
        return output;
    }

    int add(Outline::Step step)
    {
        for (const int node : step.layer->inputs)
            step.sources.push_back(m_steps.at(node));
        step.links = std::exchange(m_links, {});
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
    /// This gives the step that makes each node's output.
    std::map<int, int> m_steps{{modelInput, Outline::input}};
    /// These wait for the next step.
    std::map<std::string, std::vector<int>> m_links;
};

} // namespace

Outline outlineOf(const Plan& plan, Convention convention)
{
    return Outliner(plan, convention).run();
}

} // namespace strata

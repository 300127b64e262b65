#include "graph/Links.h"

#include "core/Parsing.h"
#include "core/Text.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace strata {
namespace {

/// A fix is sought for only this many problems, and among this many layers for each, so that analyse() stays quick.
constexpr int mostLinkFixes = 20;
constexpr int mostLinkCandidates = 500;

/// A block gives what its last layer gives.
int producerOf(const Plan& plan, int node)
{
    while (node != modelInput && plan.nodes[node].settings.type() == "block" && !plan.nodes[node].inputs.empty())
        node = plan.nodes[node].inputs.front();
    return node;
}

class LinkRepair {
public:
    LinkRepair(const Plan& plan, const PlannedLayer& node, const Setting& setting)
        : m_plan(plan), m_node(node), m_setting(setting), m_paths(linkedPaths(node.settings, setting.key))
    {
        // The layers that a container holds are planned before it, but run after it has read its input.
        while (m_earlier < &node - plan.nodes.data() && !plan.nodes[m_earlier].path.starts_with(node.path + '.'))
            ++m_earlier;
    }

    void explain(Problem& problem)
    {
        const auto broken = std::ranges::find_if_not(m_paths, [&](const std::string& link) { return leadsBack(link); });
        if (broken == m_paths.end()) {
            m_paths.clear();
            problem.fix = fittingLink();
            return;
        }
        const std::string link = std::move(*broken);
        m_paths.erase(broken);
        problem.message = causeOf(link);
        problem.fix = respelled(link);
        if (!problem.fix && (m_setting.key == "from" || !m_paths.empty()))
            problem.fix = {m_paths.empty() ? "Read the layer before it" : "Leave out " + link,
                           linkValue(m_setting, m_paths)};
        if (!problem.fix)
            problem.fix = fittingLink();
    }

private:
    bool leadsBack(const std::string& link) const
    {
        const PlannedLayer* target = m_plan.find(followedFrom(m_node.path, link));
        return link == inputPath || (target && target - m_plan.nodes.data() < m_earlier);
    }

    std::string causeOf(const std::string& link) const
    {
        const PlannedLayer* target = m_plan.find(followedFrom(m_node.path, link));
        if (!target)
            return fmt::format("It links to \"{}\", but no layer has that path.", link);
        if (target == &m_node)
            return "It links to itself, but a link can only lead to an earlier layer.";
        const bool holdsIt = m_node.path.starts_with(target->path + '.');
        return fmt::format("It links to {}, which {}. A link can only lead to an earlier layer.", link,
                           holdsIt ? "holds it, and so ends after it" : "comes after it");
    }

    std::string pathOf(int node) const { return node == modelInput ? std::string(inputPath) : m_plan.nodes[node].path; }

    Problem::Fix linkTo(int node) const
    {
        std::vector<std::string> paths = m_paths;
        paths.push_back(pathOf(node));
        return {"Link it to " + paths.back(), linkValue(m_setting, paths)};
    }

    /// These run backwards from the layer to the model's input.
    auto candidates() const
    {
        return std::views::iota(std::max(m_earlier - mostLinkCandidates, modelInput), m_earlier) | std::views::reverse;
    }

    /// Finds the layer that was meant by a path with a slip in it, or by a name without its containers.
    std::optional<Problem::Fix> respelled(const std::string& link) const
    {
        if (m_plan.find(followedFrom(m_node.path, link)))
            return {};
        std::optional<Problem::Fix> nearest;
        int least = std::min(static_cast<int>(link.size()) / 3, 2) + 1;
        for (const int node : candidates()) {
            const std::string path = pathOf(node);
            if (const int distance = path.ends_with('.' + link) ? 0 : editDistance(link, path); distance < least) {
                least = distance;
                nearest = linkTo(node);
            }
        }
        return nearest;
    }

    /// Finds the nearest layer with which this one would work, other than the one that it reads anyway.
    std::optional<Problem::Fix> fittingLink() const
    {
        if (m_node.input.empty() || m_node.inputs.empty())
            return {};
        for (const int node : candidates()) {
            if (producerOf(m_plan, node) != producerOf(m_plan, m_node.inputs.front()) && worksWith(node))
                return linkTo(node);
        }
        return {};
    }

    /// A `like` that would leave the shape as it is does not count.
    bool worksWith(int node) const
    {
        const Shape& shape = m_plan.outputOf(node);
        Settings settings = m_node.settings;
        settings.set(m_setting.key, linkTo(node).value);
        LayerRule rule(settings, m_node.input);
        rule.inputs = {m_node.input};
        if (m_setting.key == "like")
            rule.like = shape;
        else
            rule.inputs.push_back(shape);
        try {
            if (!shape.empty())
                typeOf(settings).plan(rule);
            return !shape.empty() && (rule.like.empty() || rule.output != rule.input);
        } catch (const Problem&) {
            return false;
        }
    }

    const Plan& m_plan;
    const PlannedLayer& m_node;
    const Setting& m_setting;
    std::vector<std::string> m_paths;
    /// The nodes before this index have run when the layer starts.
    int m_earlier = 0;
};

} // namespace

bool isLink(const Setting& setting)
{
    return setting.kind == SettingKind::Link || setting.kind == SettingKind::Links;
}

std::vector<std::string> linkedPaths(const Settings& settings, std::string_view key)
{
    if (const auto* path = std::get_if<std::string>(&settings.value(key)))
        return {*path};
    return settings.texts(key);
}

Value linkValue(const Setting& setting, std::vector<std::string> paths)
{
    if (paths.empty())
        return {};
    if (setting.kind == SettingKind::Links)
        return paths;
    return std::move(paths.back());
}

std::string followedFrom(std::string_view path, std::string_view link)
{
    std::string followed;
    for (bool together = true; !link.empty();) {
        const std::string_view own = takeUntil(path, '.');
        std::string_view part = takeUntil(link, '.');
        if (together && part == ownCopy && parseNumber<int>(own))
            part = own;
        together = together && part == own;
        followed.append(followed.empty() ? "" : ".").append(part);
    }
    return followed;
}

void explainLinkProblems(Plan& plan)
{
    for (Problem& problem : plan.problems | std::views::take(mostLinkFixes)) {
        const PlannedLayer* node = plan.find(problem.path);
        const Setting* setting = node ? node->settings.schema().find(problem.setting) : nullptr;
        if (setting && isLink(*setting) && !problem.fix)
            LinkRepair(plan, *node, *setting).explain(problem);
    }
}

void markUnreadNodes(Plan& plan)
{
    const std::vector<NodeList> readers = plan.readers();
    std::vector<bool> getsGradient(plan.tensors.size());
    for (int index = plan.outputNode(); index >= 0; --index) {
        PlannedLayer& node = plan.nodes[index];
        const bool isOutput = index == plan.outputNode();
        const int producer = producerOf(plan, index);
        // A link may pass over a block's own node, and read its last layer.
        const bool isReadWithin = producer != index && producer != modelInput && readers[producer].size() > 1;
        node.isUnread = !isOutput && readers[index].empty() && !isReadWithin;
        node.reachesOutput = isOutput || std::ranges::any_of(readers[index], [&](int reader) {
                                 return plan.nodes[reader].reachesOutput;
                             });
        for (const auto& [role, tensor] : node.tensors)
            getsGradient[tensor] = getsGradient[tensor] || node.reachesOutput;
    }
    // As in PyTorch, weight decay passes over a tensor that has no gradient.
    for (std::size_t tensor = 0; tensor < plan.tensors.size(); ++tensor) {
        if (!getsGradient[tensor] && plan.tensors[tensor].l2 == 0)
            plan.tensors[tensor].rateScale = 0;
    }
}

} // namespace strata

#include "graph/Plan.h"

#include "core/Error.h"
#include "core/Text.h"
#include "graph/Links.h"
#include "graph/OutputActivations.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <algorithm>
#include <set>
#include <utility>

namespace strata {
namespace {

// With these, no sum over the layers and no index into a sample can overflow.
constexpr double maxSampleValues = 1e9;
constexpr double maxLayerCost = 1e14;

void requireCountable(const Shape& output)
{
    if (volume(output) > maxSampleValues)
        reject({}, fmt::format("A sample of {} has more than {} values, which is the limit.", formatShape(output),
                               formatCount(static_cast<std::int64_t>(maxSampleValues))));
}

/// The output that the next layer reads.
struct Flow {
    int node = modelInput;
    /// It is empty after a problem, so that the layers that follow report nothing that is not their fault.
    Shape shape;
};

/// The settings that a container hands down to everything inside it.
struct Inheritance {
    bool frozen = false;
    bool restore = true;
    double rateScale = 1;

    Inheritance within(const Settings& settings) const
    {
        if (!settings.schema().find("frozen"))
            return *this;
        return {.frozen = frozen || settings.flag("frozen"),
                .restore = restore && settings.flag("restore"),
                .rateScale = rateScale * settings.number("rate_scale")};
    }
};

/// Where a list of layers stands.
struct Scope {
    std::string prefix;
    LayerAddress address;
    Inheritance inherited;
};

class Analyser {
public:
    Plan run(const Model& model)
    {
        Flow flow{.shape = model.input};
        try {
            requireValidInput(model.input);
        } catch (Problem& problem) {
            report(std::move(problem), {}, "input");
            flow.shape.clear();
        }
        m_plan.input = flow.shape;
        m_plan.largestOutput = elementCount(flow.shape);
        m_plan.outermost = planList(model.layers, {}, flow, m_plan.totals);
        m_plan.output = flow.shape;
        explainLinkProblems(m_plan);
        if (m_plan.problems.empty()) {
            markUnreadNodes(m_plan);
            findOutputActivations(m_plan);
        }
        m_plan.input = model.input; // Links have had no shape from an input that is not valid.
        return std::move(m_plan);
    }

private:
    struct Owner {
        std::string type;
        bool frozen = false;
        std::map<std::string, int, std::less<>> tensors;
    };

    static void requireValidInput(const Shape& input)
    {
        if (input.empty() || input.size() > 4 || std::ranges::min(input) < 1)
            reject({}, "The input needs one to four sizes of at least 1, with the channels last.");
        requireCountable(input);
    }

    void report(Problem problem, const LayerAddress& address, const std::string& path)
    {
        problem.address = address;
        problem.path = path;
        m_plan.problems.push_back(std::move(problem));
    }

    NodeList planList(const Layers& layers, const Scope& scope, Flow& flow, Totals& totals)
    {
        NodeList list;
        std::set<std::string_view> names;
        for (const Layer& layer : layers) {
            const Inheritance inherited = scope.inherited.within(layer.settings);
            PlannedLayer use{.path = scope.prefix + layer.name,
                             .address = scope.address,
                             .settings = layer.settings,
                             .frozen = inherited.frozen};
            use.address.push_back(static_cast<int>(list.size()));
            if (!isValidLayerName(layer.name) || !names.insert(layer.name).second)
                report({.setting = "name", .message = "A name must be unique in its list, and have no dot or slash."},
                       use.address, use.path);
            planLayer(layer, inherited, use, flow);
            totals += use.totals;
            flow = {static_cast<int>(m_plan.nodes.size()), use.output};
            list.push_back(flow.node);
            m_nodes.emplace(use.path, flow.node);
            m_plan.nodes.push_back(std::move(use));
        }
        return list;
    }

    /// Gives the outputs that one of the layer's links names. Those that are not there yet have no shape.
    std::vector<Flow> follow(const std::string& key, PlannedLayer& use)
    {
        std::vector<Flow> flows;
        if (!use.settings.schema().find(key))
            return flows;
        for (const std::string& link : linkedPaths(use.settings, key)) {
            const auto found = m_nodes.find(followedFrom(use.path, link));
            if (found == m_nodes.end()) {
                report({.setting = key, .message = "It links to no earlier layer."}, use.address, use.path);
                return {Flow()};
            }
            use.links.push_back({key, found->second});
            flows.push_back({found->second, m_plan.outputOf(found->second)});
        }
        return flows;
    }

    void planLayer(const Layer& layer, const Inheritance& inherited, PlannedLayer& use, Flow flow)
    {
        for (const Flow& source : follow("from", use))
            flow = source;
        use.input = flow.shape;
        if (++m_uses == maxLayers + 1)
            report({.message = fmt::format("With its repeats, the model has more than {} layers, which is the limit.",
                                           formatCount(maxLayers))},
                   use.address, use.path);
        if (m_uses > maxLayers)
            flow.shape.clear();
        try {
            if (layer.type() == "block")
                planNode({planCopies(layer, inherited, use, flow)}, inherited, use);
            else if (layer.type() == "branches")
                planNode(planBranches(layer, inherited, use, flow), inherited, use);
            else
                planNode({flow}, inherited, use);
        } catch (Problem& problem) {
            report(std::move(problem), use.address, use.path);
            use.output.clear();
        }
        m_plan.largestOutput = std::max(m_plan.largestOutput, elementCount(use.output));
    }

    static Scope inside(const PlannedLayer& container, int list, std::string prefix, const Inheritance& inherited)
    {
        if (container.address.size() > 2 * maxNesting)
            reject({},
                   fmt::format("Blocks and branches are nested more than {} deep, which is the limit.", maxNesting));
        Scope scope{std::move(prefix), container.address, inherited};
        scope.address.push_back(list);
        return scope;
    }

    Flow planCopies(const Layer& block, const Inheritance& inherited, PlannedLayer& use, Flow flow)
    {
        const bool numbered = block.settings.has("repeat");
        const std::int64_t copies = numbered ? block.settings.integer("repeat") : 1;
        // One copy is always planned, so that the editor has a row for every layer.
        for (int copy = 0; copy < copies && (copy == 0 || !flow.shape.empty()); ++copy) {
            const std::string prefix = numbered ? fmt::format("{}.{}.", use.path, copy) : use.path + ".";
            use.lists.push_back(planList(block.lists.front(), inside(use, 0, prefix, inherited), flow, use.totals));
            if (block.lists.front().empty())
                break;
        }
        return flow;
    }

    std::vector<Flow> planBranches(const Layer& branches, const Inheritance& inherited, PlannedLayer& use,
                                   const Flow& flow)
    {
        std::vector<Flow> ends(branches.lists.size(), flow);
        for (int index = 0; index < std::ssize(ends); ++index) {
            const Scope scope = inside(use, index, fmt::format("{}.{}.", use.path, index), inherited);
            use.lists.push_back(planList(branches.lists[index], scope, ends[index], use.totals));
        }
        return ends;
    }

    void planNode(std::vector<Flow> inputs, const Inheritance& inherited, PlannedLayer& use)
    {
        std::ranges::move(follow("with", use), std::back_inserter(inputs));
        LayerRule rule(use.settings, use.input);
        for (const Flow& input : inputs) {
            use.inputs.push_back(input.node);
            rule.inputs.push_back(input.shape);
        }
        const std::vector<Flow> like = follow("like", use);
        if (!like.empty())
            rule.like = like.front().shape;
        if (std::ranges::any_of(rule.inputs, &Shape::empty) || (!like.empty() && rule.like.empty()))
            return;
        typeOf(use.settings).plan(rule);
        requireCountable(rule.output);
        if (rule.macs > maxLayerCost)
            reject({}, "It takes more than 10¹⁴ multiplications for one sample, which is the limit.");

        use.output = rule.output;
        use.window = rule.window;
        use.totals.macs += static_cast<std::int64_t>(rule.macs);
        if (rule.tensors.empty())
            return;
        if (use.settings.has("shares"))
            borrowTensors(rule, use);
        else
            addTensors(rule, inherited, use);
        m_owners[use.path] = {use.settings.type(), use.frozen, use.tensors};
    }

    void addTensors(LayerRule& rule, const Inheritance& inherited, PlannedLayer& use)
    {
        for (PlannedTensor& tensor : rule.tensors) {
            if (use.frozen && tensor.kind == TensorKind::Trainable)
                tensor.kind = TensorKind::Frozen;
            (tensor.kind == TensorKind::Trainable ? use.totals.trainable
             : tensor.kind == TensorKind::Frozen  ? use.totals.frozen
                                                  : use.totals.statistics) += tensor.count();
            use.tensors[tensor.name] = static_cast<int>(m_plan.tensors.size());
            tensor.name = use.path + "." + tensor.name;
            tensor.restore = inherited.restore;
            tensor.rateScale = inherited.rateScale;
            tensor.owner = use.address;
            m_plan.tensors.push_back(std::move(tensor));
        }
        use.arithmetic = rule.formula + " = " + formatCount(use.totals.parameters());
    }

    const Owner& ownerFor(const PlannedLayer& use, const Problem::Fix& fix) const
    {
        const std::string& path = use.settings.text("shares");
        if (const auto owner = m_owners.find(path);
            owner != m_owners.end() && owner->second.type == use.settings.type())
            return owner->second;
        std::vector<std::string> candidates;
        for (const auto& [candidate, owner] : m_owners) {
            if (owner.type == use.settings.type())
                candidates.push_back(candidate);
        }
        reject("shares",
               fmt::format("It shares \"{}\", but no earlier {} layer has that path.{}", path, use.settings.type(),
                           candidates.empty() ? "" : " " + suggestion(path, candidates)),
               fix);
    }

    void borrowTensors(const LayerRule& rule, PlannedLayer& use)
    {
        const Problem::Fix stopSharing{"Give it tensors of its own", {}};
        const Owner& owner = ownerFor(use, stopSharing);
        const std::string& path = use.settings.text("shares");
        for (const PlannedTensor& needed : rule.tensors) {
            const auto lent = owner.tensors.find(needed.name);
            if (lent == owner.tensors.end())
                reject("shares", fmt::format("It needs a {}, which {} does not have.", needed.name, path), stopSharing);
            if (const Shape& shape = m_plan.tensors[lent->second].shape; shape != needed.shape)
                reject("shares",
                       fmt::format("It needs a {} of {}, but that of {} is {}.", needed.name, formatShape(needed.shape),
                                   path, formatShape(shape)),
                       stopSharing);
        }
        if (owner.tensors.size() != rule.tensors.size())
            reject("shares", fmt::format("{} has tensors that this layer's settings leave out.", path), stopSharing);
        use.tensors = owner.tensors;
        use.frozen = use.frozen || owner.frozen;
        use.arithmetic = fmt::format("{}, counted at {}", rule.formula, path);
    }

    Plan m_plan;
    /// These are the nodes so far, by path.
    std::map<std::string, int> m_nodes{{std::string(inputPath), modelInput}};
    std::map<std::string, Owner> m_owners;
    int m_uses = 0;
};

} // namespace

const PlannedLayer* Plan::find(std::string_view path) const
{
    const auto found = std::ranges::find(nodes, path, &PlannedLayer::path);
    return found == nodes.end() ? nullptr : &*found;
}

std::vector<NodeList> Plan::readers() const
{
    std::vector<NodeList> all(nodes.size());
    for (int reader = 0; reader < std::ssize(nodes); ++reader) {
        for (const int read : nodes[reader].inputs) {
            if (read != modelInput)
                all[read].push_back(reader);
        }
    }
    return all;
}

void Plan::requireSound() const
{
    if (problems.empty())
        return;
    const Problem& first = problems.front();
    throw InputError("{} {}: {}", first.address.empty() ? "The model's" : "Layer", first.path, first.message);
}

Plan analyse(const Model& model)
{
    return Analyser().run(model);
}

std::vector<const PlannedLayer*> usesOf(const Plan& plan, const LayerAddress& address)
{
    std::vector<const PlannedLayer*> uses;
    for (const PlannedLayer& node : plan.nodes) {
        if (node.address == address)
            uses.push_back(&node);
    }
    return uses;
}

} // namespace strata

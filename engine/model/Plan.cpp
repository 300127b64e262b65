#include "model/Plan.h"

#include "core/Error.h"
#include "core/Text.h"
#include "model/LayerCatalogue.h"
#include "model/LayerRules.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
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

bool flagOr(const Settings& settings, std::string_view key, bool absent)
{
    return settings.schema().find(key) ? settings.flag(key) : absent;
}

/// The values that pass from one layer to the next.
struct Flow {
    /// Empty after a problem, so that the layers that follow report nothing that is not their fault.
    Shape shape;
    /// The backward pass can have them at no further cost: they are counted already, or are worked out again.
    bool kept = false;
    /// A ReLU that follows a batch norm runs as part of it, and keeps nothing of its own.
    bool fromBatchNorm = false;
};

/// Moves the flow past a layer, and returns how many more values the layer keeps of its input or output.
std::int64_t passThrough(const LayerType& type, const LayerRule& rule, Flow& flow)
{
    if (type.schema.type == "relu" && std::exchange(flow.fromBatchNorm, false))
        return 0;
    const Flow before = std::exchange(flow, {.shape = rule.output, .fromBatchNorm = type.schema.type == "batch_norm"});
    flow.kept =
        type.keeps == Keeps::Output || flow.fromBatchNorm || (type.family == LayerFamily::Reshape && before.kept);
    if (type.keeps == Keeps::Input)
        return before.kept ? 0 : elementCount(before.shape);
    return type.keeps == Keeps::Output ? elementCount(rule.output) : 0;
}

/// What a list of layers inherits from the containers around it.
struct Scope {
    std::string prefix;
    LayerAddress address;
    bool frozen = false;
    bool restore = true;
};

/// The nearest later layer that a sigmoid, and a softmax, could not trade places with.
struct Obstacles {
    std::string forSigmoid;
    std::string forSoftmax;
};

/// Walks back from the end of the list. Returns whether the list's input reaches its output with nothing learned.
bool findOutputActivations(std::vector<PlannedLayer>& layers, Obstacles& obstacles, Plan& plan)
{
    for (PlannedLayer& layer : std::views::reverse(layers)) {
        const std::string& type = layer.settings.type();
        const LayerFamily family = typeOf(layer.settings).family;
        const bool keepsValues = elementCount(layer.input) == elementCount(layer.output);
        if (type == "sigmoid" || type == "hard_sigmoid" || type == "softmax") {
            layer.isOutputActivation = true;
            plan.outputActivations.push_back(
                {layer.path, type, type == "softmax" ? obstacles.forSoftmax : obstacles.forSigmoid});
            obstacles = {layer.path, layer.path};
        } else if (type == "block" || (type == "branches" && layer.lists.size() == 1)) {
            for (std::vector<PlannedLayer>& copy : std::views::reverse(layer.lists)) {
                if (!findOutputActivations(copy, obstacles, plan))
                    return false;
            }
        } else if (type == "branches" && layer.settings.text("merge") == "concat") {
            for (std::vector<PlannedLayer>& branch : layer.lists) {
                Obstacles own{obstacles.forSigmoid, layer.path};
                findOutputActivations(branch, own, plan);
            }
            return false;
        } else if (family == LayerFamily::Pooling && !keepsValues) {
            obstacles = {type == "max_pool" ? obstacles.forSigmoid : layer.path, layer.path};
        } else if (family != LayerFamily::Pooling && family != LayerFamily::Reshape && family != LayerFamily::Dropout) {
            return false;
        } else if (layer.input.back() != layer.output.back()) {
            obstacles.forSoftmax = layer.path;
        }
    }
    return true;
}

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
        m_plan.input = model.input;
        m_plan.largestOutput = elementCount(flow.shape);
        m_plan.layers = planList(model.layers, {}, flow, m_plan.totals);
        m_plan.output = flow.shape;
        if (Obstacles obstacles; m_plan.problems.empty())
            findOutputActivations(m_plan.layers, obstacles, m_plan);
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

    std::vector<PlannedLayer> planList(const Layers& layers, const Scope& scope, Flow& flow, Totals& totals)
    {
        std::vector<PlannedLayer> planned;
        planned.reserve(layers.size());
        std::set<std::string_view> names;
        for (const Layer& layer : layers) {
            PlannedLayer& use =
                planned.emplace_back(PlannedLayer{.path = scope.prefix + layer.name,
                                                  .address = scope.address,
                                                  .settings = layer.settings,
                                                  .input = flow.shape,
                                                  .frozen = scope.frozen || flagOr(layer.settings, "frozen", false)});
            use.address.push_back(static_cast<int>(planned.size()) - 1);
            if (!isValidLayerName(layer.name) || !names.insert(layer.name).second)
                report({.setting = "name", .message = "A name must be unique in its list, and have no dot or slash."},
                       use.address, use.path);
            planLayer(layer, scope.restore && flagOr(layer.settings, "restore", true), use, flow);
            totals += use.totals;
        }
        return planned;
    }

    void planLayer(const Layer& layer, bool restore, PlannedLayer& use, Flow& flow)
    {
        if (++m_uses == maxLayers + 1)
            report({.message = fmt::format("With its repeats, the model has more than {} layers, which is the limit.",
                                           formatCount(maxLayers))},
                   use.address, use.path);
        if (m_uses > maxLayers)
            flow.shape.clear();
        try {
            if (layer.type() == "block")
                planBlock(layer, restore, use, flow);
            else if (layer.type() == "branches")
                planBranches(layer, restore, use, flow);
            else if (!flow.shape.empty())
                planLeaf(restore, use, flow);
        } catch (Problem& problem) {
            report(std::move(problem), use.address, use.path);
            flow.shape.clear();
        }
        use.output = flow.shape;
        m_plan.largestOutput = std::max(m_plan.largestOutput, elementCount(use.output));
    }

    static Scope inside(const PlannedLayer& container, int list, std::string prefix, bool restore)
    {
        if (container.address.size() > 2 * maxNesting)
            reject({},
                   fmt::format("Blocks and branches are nested more than {} deep, which is the limit.", maxNesting));
        Scope scope{std::move(prefix), container.address, container.frozen, restore};
        scope.address.push_back(list);
        return scope;
    }

    void planBlock(const Layer& block, bool restore, PlannedLayer& use, Flow& flow)
    {
        const bool numbered = block.settings.has("repeat");
        const std::int64_t copies = numbered ? block.settings.integer("repeat") : 1;
        // One copy is always planned, so that the editor has a row for every layer.
        for (int copy = 0; copy < copies && (copy == 0 || !flow.shape.empty()); ++copy) {
            const std::string prefix = numbered ? fmt::format("{}.{}.", use.path, copy) : use.path + ".";
            use.lists.push_back(planList(block.lists.front(), inside(use, 0, prefix, restore), flow, use.totals));
            if (block.lists.front().empty())
                break;
        }
    }

    void planBranches(const Layer& branches, bool restore, PlannedLayer& use, Flow& flow)
    {
        std::vector<Shape> outputs;
        for (int index = 0; index < std::ssize(branches.lists); ++index) {
            Flow branch = flow;
            const Scope scope = inside(use, index, fmt::format("{}.{}.", use.path, index), restore);
            use.lists.push_back(planList(branches.lists[index], scope, branch, use.totals));
            outputs.push_back(branch.shape);
            if (branches.settings.text("merge") == "multiply" && !branch.kept && !branch.shape.empty())
                use.totals.activations += elementCount(branch.shape);
        }
        const bool known = std::ranges::none_of(outputs, &Shape::empty);
        flow = {.shape = known ? rules::merged(branches.settings.text("merge"), outputs) : Shape()};
        requireCountable(flow.shape);
    }

    void planLeaf(bool restore, PlannedLayer& use, Flow& flow)
    {
        const LayerType& type = typeOf(use.settings);
        LayerRule rule(use.settings, use.input);
        type.rule(rule);
        requireCountable(rule.output);
        if (rule.macs > maxLayerCost)
            reject({}, "It takes more than 10¹⁴ multiplications for one sample, which is the limit.");

        use.window = rule.window;
        use.totals.macs = static_cast<std::int64_t>(rule.macs);
        use.totals.activations = static_cast<std::int64_t>(rule.keptInside) + passThrough(type, rule, flow);

        if (rule.tensors.empty())
            return;
        if (use.settings.has("shares"))
            borrowTensors(rule, use);
        else
            addTensors(rule, restore, use);
        m_owners[use.path] = {use.settings.type(), use.frozen, use.tensors};
    }

    void addTensors(LayerRule& rule, bool restore, PlannedLayer& use)
    {
        for (PlannedTensor& tensor : rule.tensors) {
            if (use.frozen && tensor.kind == TensorKind::Trainable)
                tensor.kind = TensorKind::Frozen;
            (tensor.kind == TensorKind::Trainable ? use.totals.trainable
             : tensor.kind == TensorKind::Frozen  ? use.totals.frozen
                                                  : use.totals.statistics) += tensor.count();
            use.tensors[tensor.name] = static_cast<int>(m_plan.tensors.size());
            tensor.name = use.path + "." + tensor.name;
            tensor.restore = restore;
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
    std::map<std::string, Owner> m_owners;
    int m_uses = 0;
};

void collectUses(const std::vector<PlannedLayer>& layers, std::span<const int> address,
                 std::vector<const PlannedLayer*>& uses)
{
    if (address.empty() || address[0] < 0 || address[0] >= std::ssize(layers))
        return;
    const PlannedLayer& layer = layers[address[0]];
    if (address.size() == 1) {
        uses.push_back(&layer);
        return;
    }
    for (int list = 0; list < std::ssize(layer.lists); ++list) {
        if (layer.settings.type() == "block" || list == address[1])
            collectUses(layer.lists[list], address.subspan(2), uses);
    }
}

} // namespace

Totals& Totals::operator+=(const Totals& other)
{
    trainable += other.trainable;
    frozen += other.frozen;
    statistics += other.statistics;
    macs += other.macs;
    activations += other.activations;
    return *this;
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
    collectUses(plan.layers, address, uses);
    return uses;
}

} // namespace strata

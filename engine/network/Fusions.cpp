#include "network/Fusions.h"

#include "layers/Catalogue.h"
#include "layers/Fusable.h"
#include "layers/Merging.h"

#include <algorithm>
#include <utility>

namespace strata {
namespace {

using Variables = std::vector<Variable>;

constexpr int noNode = modelInput - 1;

Variable recordAlone(const CallOf& callOf, int node, const Variables& inputs, const ops::Epilogue& epilogue = {})
{
    LayerCall call = callOf(node, inputs);
    call.epilogue = epilogue;
    return typeOf(call.settings()).forward(call);
}

/// A layer, with the neighbours that it takes on as it reads and writes. Each is the only reader of the one before.
struct Host {
    int node = noNode;
    NodeList inputs;
    int output = noNode;

    int normBefore = noNode;
    Rectify rectifyBefore = Rectify::No;
    /// Its two inputs are the halves of a concatenation.
    bool concatenates = false;
    /// It is a max pool, which goes ahead of the ReLU before it.
    bool poolsFirst = false;

    int normAfter = noNode;
    int addend = noNode;
    std::optional<Activation> activation;

    NodeList allInputs() const
    {
        NodeList all = inputs;
        if (addend != noNode)
            all.push_back(addend);
        return all;
    }

    /// `values` are those of allInputs().
    ops::Epilogue epilogue(const CallOf& callOf, const Variables& values) const
    {
        ops::Epilogue result{.addend = addend == noNode ? Variable() : values.back(), .activation = activation};
        if (normAfter != noNode) {
            const LayerCall norm = callOf(normAfter, {});
            result.table = ops::runningTable(norm.tape, layers::batchNormOf(norm));
        }
        return result;
    }
};

Variable recordProduct(const Host& host, const CallOf& callOf, const Variables& values)
{
    Variables inputs(values.begin(), values.begin() + std::ssize(host.inputs));
    if (host.normBefore != noNode) {
        const LayerCall norm = callOf(host.normBefore, inputs);
        inputs = {ops::deferredBatchNorm(norm.tape, norm.input(), layers::batchNormOf(norm), host.rectifyBefore)};
    }
    return recordAlone(callOf, host.node, inputs, host.epilogue(callOf, values));
}

Variable recordNorm(const Host& host, const CallOf& callOf, const Variables& values)
{
    const LayerCall norm = callOf(host.node, values);
    const Rectify rectify = host.activation ? Rectify::Yes : Rectify::No;
    if (host.addend == noNode)
        return ops::batchNorm(norm.tape, norm.input(), layers::batchNormOf(norm), rectify);
    return ops::batchNormPlus(norm.tape, norm.input(), layers::batchNormOf(norm), values.back(), rectify);
}

Variable recordPool(const Host& host, const CallOf& callOf, const Variables& values)
{
    const LayerCall pool = callOf(host.node, values);
    // The largest of rectified values is the rectified largest, and a pool leaves fewer to rectify and to keep.
    if (host.poolsFirst)
        return ops::activate(pool.tape, recordAlone(callOf, host.node, values), {Activation::Kind::Relu});
    const LayerCall norm = callOf(host.normBefore, values);
    return ops::pooledBatchNorm(norm.tape, norm.input(), layers::batchNormOf(norm), host.rectifyBefore,
                                pool.layer.window);
}

Variable recordInvertedResidual(const std::array<Host, 3>& hosts, const CallOf& callOf, const Variables& values)
{
    std::array<ops::ConvolutionStage, 3> stages;
    std::ranges::transform(hosts, stages.begin(), [&](const Host& host) {
        const LayerCall conv = callOf(host.node, {});
        return ops::ConvolutionStage{conv.tensor("weight"), conv.tensor("bias"), host.epilogue(callOf, values)};
    });
    const LayerCall middle = callOf(hosts[1].node, {});
    return ops::invertedResidual(middle.tape, values.front(), middle.layer.window, stages);
}

class Fuser {
public:
    Fuser(const Plan& plan, const Recipe& recipe)
        : m_plan(plan),
          m_trains(recipe.gradients.has_value()),
          m_hasFixedNorms(!m_trains && !recipe.batchStatistics),
          m_inputs(plan.nodes.size()),
          m_readers(plan.nodes.size()),
          m_taken(plan.nodes.size())
    {
        // A block only passes its last layer's output on, so fusions look through it.
        for (int node = 0; node <= plan.outputNode(); ++node) {
            m_taken[node] = is(node, "block") && node != plan.outputNode();
            for (const int input : plan.nodes[node].inputs)
                m_inputs[node].push_back(is(input, "block") ? m_inputs[input].front() : input);
            for (const int input : m_inputs[node]) {
                if (input != modelInput && !m_taken[node])
                    m_readers[input].push_back(node);
            }
        }
    }

    std::vector<FusedNodes> run()
    {
        // From the end, so that of two convolutions that are added, the later one adds the earlier.
        std::vector<Host> products;
        for (int node = m_plan.outputNode(); node >= 0; --node) {
            if (typeOf(m_plan.nodes[node].settings).traits.takesEpilogue)
                products.push_back(withEpilogue(hostOf(node)));
        }
        std::ranges::for_each(products, [this](Host& host) { addPrologue(host); });
        while (!products.empty()) {
            if (!takeInvertedResidual(products)) {
                addGroup(products.back(), recordProduct);
                products.pop_back();
            }
        }
        for (int node = m_plan.outputNode(); node >= 0; --node) {
            if (isFree(node, "max_pool"))
                fusePool(node);
            else if (isFree(node, "batch_norm"))
                addGroup(withEpilogue(hostOf(node)), recordNorm);
        }
        for (int node = 0; node <= m_plan.outputNode(); ++node) {
            if (!m_taken[node])
                m_groups.push_back(alone(node, m_inputs[node]));
        }
        return inOrderOfDemand();
    }

    static FusedNodes alone(int node, const NodeList& inputs)
    {
        return {{}, inputs, node, [node](const CallOf& callOf, const Variables& values) {
                    return recordAlone(callOf, node, values);
                }};
    }

private:
    bool is(int node, std::string_view type) const { return node >= 0 && m_plan.nodes[node].settings.type() == type; }
    bool isFree(int node, std::string_view type) const { return is(node, type) && !m_taken[node]; }
    int channelsOf(int node) const { return m_plan.outputOf(node).back(); }

    /// Gives the node's only reader, if it has just one and that is free.
    int onlyReader(int node) const
    {
        const bool hasOne = m_readers[node].size() == 1 && !m_taken[m_readers[node].front()];
        return hasOne ? m_readers[node].front() : noNode;
    }

    /// Whether only one layer reads that node, which is free and of that type.
    bool feedsOne(int node, std::string_view type) const { return isFree(node, type) && m_readers[node].size() == 1; }

    bool merges(int node, std::string_view mode) const
    {
        return node >= 0 && layers::mergeModeOf(m_plan.nodes[node].settings) == mode && m_inputs[node].size() == 2;
    }

    Host hostOf(int node)
    {
        m_taken[node] = true;
        return {.node = node, .inputs = m_inputs[node], .output = node};
    }

    /// Gives the function of a node that the host may apply as it writes.
    std::optional<Activation> activationFor(const Host& host, int node) const
    {
        if (node == noNode || m_plan.nodes[node].isOutputActivation)
            return {};
        if (is(host.node, "batch_norm") && !is(node, "relu"))
            return {};
        const std::optional<Activation> function = layers::activationOf(m_plan.nodes[node].settings);
        if (!m_trains || !function)
            return function;
        const bool isBetterPooledFirst = is(node, "relu") && is(onlyReader(node), "max_pool");
        return function->differentiatesOutput() && !isBetterPooledFirst ? function : std::nullopt;
    }

    Host withEpilogue(Host host)
    {
        const auto next = [&] { return onlyReader(host.output); };
        const auto takeNext = [&] {
            host.output = next();
            m_taken[host.output] = true;
            return host.output;
        };
        if (m_hasFixedNorms && is(next(), "batch_norm") && !is(host.node, "batch_norm"))
            host.normAfter = takeNext();
        if (merges(next(), "add")) {
            const NodeList& terms = m_inputs[next()];
            host.addend = terms.front() == host.output ? terms.back() : terms.front();
            takeNext();
        }
        host.activation = activationFor(host, next());
        if (host.activation)
            takeNext();
        return host;
    }

    /// Takes on a batch norm before the host, with or without a ReLU between them.
    void addNormBefore(Host& host)
    {
        const int before = host.inputs.front();
        const int relu = feedsOne(before, "relu") ? before : noNode;
        const int norm = relu == noNode ? before : m_inputs[relu].front();
        if (!feedsOne(norm, "batch_norm"))
            return;
        m_taken[before] = m_taken[norm] = true;
        host.normBefore = norm;
        host.rectifyBefore = relu == noNode ? Rectify::No : Rectify::Yes;
        host.inputs = m_inputs[norm];
    }

    void addPrologue(Host& host)
    {
        if (typeOf(m_plan.nodes[host.node].settings).family != LayerFamily::Convolution)
            return;
        const int before = host.inputs.front();
        host.concatenates =
            is(host.node, "conv") && groupsOf(host.node) == 1 && merges(before, "concat") &&
            m_readers[before].size() == 1 && channelsOf(m_inputs[before].front()) % 16 == 0 &&
            channelsOf(before) == channelsOf(m_inputs[before].front()) + channelsOf(m_inputs[before].back());
        if (!host.concatenates) {
            addNormBefore(host);
            return;
        }
        m_taken[before] = true;
        host.inputs = m_inputs[before];
    }

    void fusePool(int node)
    {
        Host host{.node = node, .inputs = m_inputs[node], .output = node};
        addNormBefore(host);
        if (const int before = host.inputs.front(); host.normBefore == noNode) {
            if (!feedsOne(before, "relu"))
                return;
            m_taken[before] = host.poolsFirst = true;
            host.inputs = m_inputs[before];
        }
        m_taken[node] = true;
        addGroup(host, recordPool);
    }

    std::int64_t groupsOf(int conv) const { return m_plan.nodes[conv].settings.integer("groups"); }

    /// Looks at the last three hosts, which are the earliest.
    bool takeInvertedResidual(std::vector<Host>& products)
    {
        if (!m_hasFixedNorms || products.size() < 3)
            return false;
        const std::array<Host, 3> hosts{products.end()[-1], products.end()[-2], products.end()[-3]};
        const auto& [expand, filter, project] = hosts;
        const auto readsPlainly = [&](const Host& host) {
            return is(host.node, "conv") && host.normBefore == noNode && !host.concatenates;
        };
        const auto isOfSizeOne = [&](const Host& host) {
            return groupsOf(host.node) == 1 && isPointwise(m_plan.nodes[host.node].window);
        };
        const auto feeds = [&](const Host& host, const Host& next) {
            return host.addend == noNode && m_readers[host.output] == NodeList{next.node};
        };
        if (!std::ranges::all_of(hosts, readsPlainly) || !isOfSizeOne(expand) || !isOfSizeOne(project) ||
            groupsOf(filter.node) != channelsOf(expand.node) || groupsOf(filter.node) != channelsOf(filter.node) ||
            !feeds(expand, filter) || !feeds(filter, project))
            return false;
        NodeList inputs = project.allInputs();
        inputs.front() = expand.inputs.front();
        m_groups.push_back(
            {{"inverted-residual"}, inputs, project.output, std::bind_front(recordInvertedResidual, hosts)});
        products.resize(products.size() - 3);
        return true;
    }

    void addGroup(const Host& host, Variable (*record)(const Host&, const CallOf&, const Variables&))
    {
        FusedNodes group{.inputs = host.allInputs(), .output = host.output, .record = std::bind_front(record, host)};
        const std::array<std::pair<bool, std::string_view>, 6> fusions{{
            {host.normBefore != noNode, "norm-before"},
            {host.concatenates, "concat-before"},
            {host.poolsFirst, "pool-first"},
            {host.normAfter != noNode, "norm-after"},
            {host.addend != noNode, "add-after"},
            {host.activation.has_value(), "activation-after"},
        }};
        for (const auto& [isMade, name] : fusions) {
            if (isMade)
                group.fusions.push_back(name);
        }
        m_groups.push_back(std::move(group));
    }

    /// Puts each group after those that it reads. An addend is made before the branch that adds it.
    std::vector<FusedNodes> inOrderOfDemand()
    {
        std::vector<FusedNodes*> makers(m_plan.nodes.size());
        for (FusedNodes& group : m_groups)
            makers[group.output] = &group;
        const auto isDue = [&](int value) { return value != modelInput && makers[value]; };

        // Layers that nothing reads run too, as they do without fusions, so their running statistics move alike.
        std::vector<int> wanted;
        for (int node = m_plan.outputNode(); node >= 0; --node) {
            if (makers[node] && m_readers[node].empty())
                wanted.push_back(node);
        }

        std::vector<FusedNodes> ordered;
        while (!wanted.empty()) {
            FusedNodes*& group = makers[wanted.back()];
            NodeList inputs = group->inputs;
            if (std::ranges::count(group->fusions, "add-after") > 0)
                std::ranges::rotate(inputs, inputs.end() - 1);
            if (const auto missing = std::ranges::find_if(inputs, isDue); missing != inputs.end()) {
                wanted.push_back(*missing);
            } else {
                ordered.push_back(std::move(*std::exchange(group, nullptr)));
                wanted.pop_back();
            }
        }
        return ordered;
    }

    const Plan& m_plan;
    bool m_trains;
    bool m_hasFixedNorms;
    /// These two are by node, and leave blocks out.
    std::vector<NodeList> m_inputs;
    std::vector<NodeList> m_readers;
    std::vector<bool> m_taken;
    std::vector<FusedNodes> m_groups;
};

} // namespace

std::vector<FusedNodes> fuse(const Plan& plan, const Recipe& recipe)
{
    if (recipe.fuses())
        return Fuser(plan, recipe).run();
    std::vector<FusedNodes> groups;
    groups.reserve(plan.nodes.size());
    for (int node = 0; node <= plan.outputNode(); ++node)
        groups.push_back(Fuser::alone(node, plan.nodes[node].inputs));
    return groups;
}

} // namespace strata

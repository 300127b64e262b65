#include "graph/Edits.h"

#include "core/Error.h"
#include "graph/ModelDraft.h"
#include "graph/ReadyBlocks.h"
#include "layers/Catalogue.h"

#include <algorithm>

namespace strata {

namespace {

using Node = ModelDraft::Node;
using Nodes = ModelDraft::Nodes;

bool inSameList(const LayerAddress& one, const LayerAddress& other)
{
    return one.size() == other.size() && std::equal(one.begin(), one.end() - 1, other.begin());
}

/// Where `position` is once the layers, none of which holds it, are gone.
LayerAddress afterRemoval(const LayerAddress& position, const Selection& removed)
{
    LayerAddress shifted = position;
    for (const LayerAddress& address : removed) {
        const std::size_t level = address.size() - 1;
        if (level < position.size() && std::equal(address.begin(), address.end() - 1, position.begin()) &&
            address.back() < position[level])
            --shifted[level];
    }
    return shifted;
}

/// Puts the selected neighbours into the first list of `container`.
EditedModel enclose(const Model& model, const Selection& selection, const Layer& container)
{
    ModelDraft draft(model);
    Nodes enclosing = draft.adopt({container});
    enclosing.front().lists.front() = draft.take(selection);
    return draft.finish(draft.put(outermost(selection).front(), std::move(enclosing)));
}

void setIfPresent(Settings& settings, std::string_view key, bool value)
{
    if (settings.schema().find(key))
        settings.set(key, value);
}

/// All copies of a block's layers, in a row. Links into a later copy follow it there.
Nodes unroll(ModelDraft& draft, const Node& block)
{
    const std::int64_t copies = block.settings.has("repeat") ? block.settings.integer("repeat") : 1;
    Nodes unrolled = block.lists.front();
    std::vector<ModelDraft::Clones> clones(copies);
    for (int copy = 1; copy < copies; ++copy) {
        Nodes cloned = draft.clone(block.lists.front(), clones[copy]);
        ModelDraft::settleCopy(cloned, block.identity, copy);
        std::ranges::move(cloned, std::back_inserter(unrolled));
    }

    const auto follow = [&](Node& node) {
        if (node.shares && node.shares->copies.contains(block.identity))
            ModelDraft::redirect(*node.shares, clones[node.shares->copies.at(block.identity)]);
    };
    ModelDraft::forEach(unrolled, follow);
    ModelDraft::forEach(draft.layers(), follow);
    return unrolled;
}

void freezeList(Layers& layers, LayerAddress address, const LayerAddress& last)
{
    address.push_back(0);
    for (Layer& layer : layers) {
        const bool whole = address <= last && !isInside(last, address);
        setIfPresent(layer.settings, "frozen", whole);
        // One flag on a container is enough, and is one click to take back.
        const LayerAddress lastInside = whole ? LayerAddress{} : last;
        for (int list = 0; list < std::ssize(layer.lists); ++list) {
            LayerAddress inner = address;
            inner.push_back(list);
            freezeList(layer.lists[list], inner, lastInside);
        }
        ++address.back();
    }
}

/// The layer after a flatten grows with every position of the input. Where that would make a model huge, the positions
/// are pooled back to about as many as it had in `before`.
Model poolBeforeFlattening(const Model& model, const Plan& before)
{
    constexpr std::int64_t harmlessGrowth = 1'000'000;
    const auto flatten = std::ranges::find(model.layers, "flatten", &Layer::type);
    const Plan now = analyse(model);
    if (flatten == model.layers.end() || now.totals.parameters() - before.totals.parameters() <= harmlessGrowth)
        return model;
    const LayerAddress position{static_cast<int>(flatten - model.layers.begin())};
    const Shape had = shapeAt(before, position);
    const Shape has = shapeAt(now, position);
    if (has.size() < 2 || has.size() != had.size())
        return model;
    std::vector<int> sizes;
    for (std::size_t axis = 0; axis + 1 < has.size(); ++axis)
        sizes.push_back(std::max(has[axis] / had[axis], 1));
    if (std::ranges::max(sizes) == 1)
        return model;
    Layer pool = makeLayer("max_pool");
    pool.settings.set("size",
                      std::ranges::min(sizes) == std::ranges::max(sizes) ? Value(std::int64_t{sizes[0]}) : sizes);
    return insertLayers(model, position, {pool}).model;
}

} // namespace

const Layer* findLayer(const Model& model, const LayerAddress& address)
{
    const Layers* list = &model.layers;
    for (std::size_t level = 0; level < address.size() && address[level] < std::ssize(*list); level += 2) {
        const Layer& layer = (*list)[address[level]];
        if (level + 1 == address.size())
            return &layer;
        if (address[level + 1] >= std::ssize(layer.lists))
            break;
        list = &layer.lists[address[level + 1]];
    }
    return nullptr;
}

bool isInside(const LayerAddress& inner, const LayerAddress& outer)
{
    return !outer.empty() && inner.size() > outer.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

LayerAddress positionAfter(LayerAddress address)
{
    if (address.empty())
        return {0};
    ++address.back();
    return address;
}

Selection outermost(Selection selection)
{
    std::ranges::sort(selection);
    Selection kept;
    for (const LayerAddress& address : selection) {
        if (!address.empty() && (kept.empty() || (address != kept.back() && !isInside(address, kept.back()))))
            kept.push_back(address);
    }
    return kept;
}

bool areNeighbours(const Selection& selection)
{
    const Selection layers = outermost(selection);
    const auto apart = [](const LayerAddress& one, const LayerAddress& next) {
        return !inSameList(one, next) || next.back() != one.back() + 1;
    };
    return !layers.empty() && std::ranges::adjacent_find(layers, apart) == layers.end();
}

Shape shapeAt(const Plan& plan, const LayerAddress& position)
{
    if (position == LayerAddress{0})
        return plan.input;
    const bool isFirst = position.back() == 0;
    LayerAddress source = position;
    if (isFirst)
        source.resize(source.size() - 2);
    else
        --source.back();
    const auto uses = usesOf(plan, source);
    if (uses.empty())
        return {};
    return isFirst ? uses.front()->input : uses.front()->output;
}

Layers copyLayers(const Model& model, const Selection& selection)
{
    ModelDraft draft(model);
    Nodes copied = draft.take(selection);
    std::set<int> identities;
    ModelDraft::forEach(copied, [&](Node& node) { identities.insert(node.identity); });
    // A link that leads out of the copy keeps its path in the model.
    ModelDraft::forEach(copied, [&](Node& node) {
        if (node.shares && !identities.contains(node.shares->owner))
            node.shares.reset();
    });
    draft.layers().clear();
    draft.put({0}, std::move(copied));
    return draft.finish({}).model.layers;
}

EditedModel insertLayers(const Model& model, const LayerAddress& position, const Layers& layers)
{
    ModelDraft draft(model);
    return draft.finish(draft.put(position, draft.adopt(layers)));
}

EditedModel removeLayers(const Model& model, const Selection& selection)
{
    ModelDraft draft(model);
    draft.take(selection);
    return draft.finish({});
}

EditedModel moveLayers(const Model& model, const Selection& selection, const LayerAddress& position)
{
    const Selection moved = outermost(selection);
    if (std::ranges::any_of(moved, [&](const LayerAddress& address) { return isInside(position, address); }))
        return {model, moved};
    ModelDraft draft(model);
    return draft.finish(draft.put(afterRemoval(position, moved), draft.take(moved)));
}

EditedModel duplicateLayers(const Model& model, const Selection& selection)
{
    const Selection addresses = outermost(selection);
    if (addresses.empty())
        return {model, {}};
    ModelDraft draft(model);
    Nodes originals;
    for (const LayerAddress& address : addresses)
        originals.push_back(draft.at(address));
    ModelDraft::Clones clones;
    Nodes copies = draft.clone(std::move(originals), clones);
    ModelDraft::forEach(copies, [&](Node& node) {
        node.formerPath.clear();
        if (node.shares)
            ModelDraft::redirect(*node.shares, clones);
    });
    return draft.finish(draft.put(positionAfter(addresses.back()), std::move(copies)));
}

EditedModel groupLayers(const Model& model, const Selection& selection)
{
    return enclose(model, selection, makeLayer("block"));
}

EditedModel repeatLayers(const Model& model, const Selection& selection)
{
    const Selection addresses = outermost(selection);
    const Layer& first = *findLayer(model, addresses.front());
    const bool isBlock = addresses.size() == 1 && first.type() == "block";
    Layer block = isBlock ? first : makeLayer("block");
    const std::int64_t copies = block.settings.has("repeat") ? block.settings.integer("repeat") : 1;
    block.settings.set("repeat", std::min<std::int64_t>(copies + 1, maxLayers));
    return isBlock ? changeSettings(model, addresses.front(), block.settings) : enclose(model, addresses, block);
}

EditedModel wrapInResidual(const Model& model, const Selection& selection)
{
    const Selection addresses = outermost(selection);
    const Plan plan = analyse(model);
    Layer residual = makeLayer("branches");
    residual.name = "residual";
    residual.settings.set("merge", std::string("add"));
    residual.lists.back() = shortcut(shapeAt(plan, addresses.front()), shapeAt(plan, positionAfter(addresses.back())));
    return enclose(model, addresses, residual);
}

EditedModel ungroupLayer(const Model& model, const LayerAddress& container)
{
    ModelDraft draft(model);
    const Node removed = draft.take({container}).front();
    Nodes freed;
    if (removed.settings.type() == "block")
        freed = unroll(draft, removed);
    else if (const auto kept = std::ranges::find_if_not(removed.lists, &Nodes::empty); kept != removed.lists.end())
        freed = *kept;
    for (Node& node : freed) {
        if (removed.settings.flag("frozen"))
            setIfPresent(node.settings, "frozen", true);
        if (!removed.settings.flag("restore"))
            setIfPresent(node.settings, "restore", false);
    }
    return draft.finish(draft.put(container, std::move(freed)));
}

EditedModel addBranch(const Model& model, const LayerAddress& branches)
{
    ModelDraft draft(model);
    Node& node = draft.at(branches);
    node.lists.emplace_back();
    return draft.finish({node.identity});
}

EditedModel removeBranch(const Model& model, const LayerAddress& branches, int branch)
{
    ModelDraft draft(model);
    Node& node = draft.at(branches);
    if (node.lists.size() > 1)
        node.lists.erase(node.lists.begin() + branch);
    return draft.finish({node.identity});
}

EditedModel renameLayer(const Model& model, const LayerAddress& address, const std::string& name)
{
    if (!isValidLayerName(name))
        throw InputError("A name cannot be empty, or have a dot or a slash.");
    ModelDraft draft(model);
    Node& node = draft.at(address);
    const Nodes& list = draft.listAround(address);
    if (name != node.name && std::ranges::find(list, name, &Node::name) != list.end())
        throw InputError("Another layer in this list is named \"{}\".", name);
    node.name = name;
    return draft.finish({node.identity});
}

EditedModel changeSettings(const Model& model, const LayerAddress& address, const Settings& settings)
{
    ModelDraft draft(model);
    Node& node = draft.at(address);
    if (node.shares && (!settings.schema().find("shares") || settings.value("shares") != node.settings.value("shares")))
        node.shares.reset();
    node.settings = settings;
    return draft.finish({node.identity});
}

EditedModel changeType(const Model& model, const LayerAddress& address, std::string_view type)
{
    const Layer& old = *findLayer(model, address);
    Settings settings = makeLayer(type).settings;
    for (const Setting& setting : old.settings.schema().settings) {
        if (settings.schema().find(setting.key) && (setting.required || !old.settings.isInitial(setting.key)))
            settings.set(setting.key, old.settings.value(setting.key));
    }
    EditedModel edited = changeSettings(model, address, settings);
    if (nameStem(old.name) != old.type() || type == old.type())
        return edited;
    ModelDraft draft(edited.model);
    Nodes renamed = draft.take({address});
    renamed.front().name.clear();
    return draft.finish(draft.put(address, std::move(renamed)));
}

EditedModel freezeUpTo(const Model& model, const LayerAddress& address)
{
    EditedModel edited{model, {address}};
    freezeList(edited.model.layers, {}, address);
    return edited;
}

Model fitModel(Model model, const Shape& input, int outputs, bool perStep)
{
    const Plan before = analyse(model);
    model.input = input;
    if (!perStep)
        model = poolBeforeFlattening(model, before);
    const auto end = [&] { return LayerAddress{static_cast<int>(model.layers.size())}; };
    if (!before.nodes.empty() && before.nodes.back().isOutputActivation)
        model.layers.pop_back();
    if (model.layers.empty() || model.layers.back().type() != "dense") {
        Layer scores = makeLayer("dense");
        scores.name = "scores";
        model = insertLayers(model, end(), {scores}).model;
    }
    model.layers.back().settings.set("units", std::int64_t{outputs});

    const auto head = [&] { return LayerAddress{end().back() - 1}; };
    const auto axesBeforeHead = [&] { return shapeAt(analyse(model), head()).size(); };
    while (perStep && model.layers.size() > 1 && axesBeforeHead() == 1)
        model = removeLayers(model, {{head().back() - 1}}).model;
    if (perStep && axesBeforeHead() == 3)
        return insertLayers(model, head(), {makeLayer("columns")}).model;
    if (!perStep && axesBeforeHead() > 1)
        return insertLayers(model, head(), {makeLayer(model.layers.size() == 1 ? "flatten" : "global_avg_pool")}).model;
    return model;
}

} // namespace strata

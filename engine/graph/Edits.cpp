#include "graph/Edits.h"

#include "core/Error.h"
#include "graph/Links.h"
#include "graph/ModelDraft.h"
#include "graph/ReadyBlocks.h"
#include "layers/Catalogue.h"

#include <algorithm>
#include <ranges>

namespace strata {

namespace {

using Node = ModelDraft::Node;
using Nodes = ModelDraft::Nodes;
using Link = ModelDraft::Link;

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
    ModelDraft::passOnSource(enclosing.front().lists.front().front(), enclosing.front());
    return draft.finish(draft.put(outermost(selection).front(), std::move(enclosing)));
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
        ModelDraft::forEachLink(cloned, [&](Link& link) {
            if (const auto held = link.copies.find(block.identity);
                held != link.copies.end() && held->second == Link::own)
                held->second = copy;
        });
        std::ranges::move(cloned, std::back_inserter(unrolled));
    }

    const auto follow = [&](Link& link) {
        if (const auto held = link.copies.find(block.identity); held != link.copies.end() && held->second > 0)
            ModelDraft::redirect(link, clones[held->second]);
    };
    ModelDraft::forEachLink(unrolled, follow);
    ModelDraft::forEachLink(draft.layers(), follow);
    return unrolled;
}

/// Gives a layer the settings that it had from a container that is taken away.
void inherit(Settings& settings, const Settings& container)
{
    if (!settings.schema().find("frozen"))
        return;
    settings.set("frozen", settings.flag("frozen") || container.flag("frozen"));
    settings.set("restore", settings.flag("restore") && container.flag("restore"));
    if (!container.isInitial("rate_scale"))
        settings.set("rate_scale", settings.number("rate_scale") * container.number("rate_scale"));
}

/// Two types may give one key different ranges, as upsample and the pools do "size".
bool admits(const Setting& setting, const Value& value)
try {
    parseValue(setting, formatValue(value));
    return true;
} catch (const InputError&) {
    return false;
}

void freezeList(Layers& layers, LayerAddress address, const LayerAddress& last)
{
    address.push_back(0);
    for (Layer& layer : layers) {
        const bool whole = address <= last && !isInside(last, address);
        if (layer.settings.schema().find("frozen"))
            layer.settings.set("frozen", whole);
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
    // A link that leads out of the copy keeps its path in the model, so no copy may take the name that begins it.
    std::set<std::string> outerNames;
    ModelDraft::forEachLink(copied, [&](Link& link) {
        if (identities.contains(link.target))
            return;
        link.target = 0;
        outerNames.insert(link.path.substr(0, link.path.find('.')));
    });
    std::erase_if(draft.layers(), [&](const Node& node) { return !outerNames.contains(node.name); });
    const int outer = static_cast<int>(draft.layers().size());
    draft.put({outer}, std::move(copied));
    draft.layers().erase(draft.layers().begin(), draft.layers().begin() + outer);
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
    const Selection addresses = outermost(selection);
    for (const LayerAddress& address : std::views::reverse(addresses)) {
        const Link source = draft.sourceOf(address);
        Nodes removed = draft.take({address});
        if (address.back() < std::ssize(draft.listAround(address)))
            ModelDraft::passOnSource(removed.front(), draft.at(address));
        draft.retarget(0, source);
    }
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
    ModelDraft::forEach(copies, [](Node& node) { node.formerPath.clear(); });
    ModelDraft::forEachLink(copies, [&](Link& link) { ModelDraft::redirect(link, clones); });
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
    const std::vector<const PlannedLayer*> uses = usesOf(plan, addresses.front());
    Layer residual = makeLayer("branches");
    residual.name = "residual";
    residual.settings.set("merge", std::string("add"));
    residual.lists.back() =
        shortcut(uses.empty() ? Shape() : uses.front()->input, shapeAt(plan, positionAfter(addresses.back())));
    return enclose(model, addresses, residual);
}

EditedModel ungroupLayer(const Model& model, const LayerAddress& container)
{
    ModelDraft draft(model);
    const Link source = draft.sourceOf(container);
    Node removed = draft.take({container}).front();
    Nodes freed;
    if (removed.settings.type() == "block")
        freed = unroll(draft, removed);
    else if (const auto kept = std::ranges::find_if_not(removed.lists, &Nodes::empty); kept != removed.lists.end())
        freed = *kept;
    for (Node& node : freed)
        inherit(node.settings, removed.settings);
    const Link output = freed.empty() ? source : Link{.target = freed.back().identity};
    const std::set<int> identities = draft.put(container, std::move(freed));
    if (container.back() < std::ssize(draft.listAround(container)))
        ModelDraft::passOnSource(removed, draft.at(container));
    draft.retarget(removed.identity, output);
    draft.retarget(0, source);
    return draft.finish(identities);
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
    draft.retarget(0, draft.sourceOf(branches));
    return draft.finish({node.identity});
}

EditedModel renameLayer(const Model& model, const LayerAddress& address, const std::string& name)
{
    if (!isValidLayerName(name))
        throw InputError("A name cannot be empty, or have a dot or a slash.");
    if (name == inputPath && address.size() == 1 && findLayer(model, address)->name != name)
        throw InputError("Links use that name for the model's input.");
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
    std::erase_if(node.links, [&](const auto& links) {
        return !settings.schema().find(links.first) || settings.value(links.first) != node.settings.value(links.first);
    });
    node.settings = settings;
    return draft.finish({node.identity});
}

EditedModel changeType(const Model& model, const LayerAddress& address, std::string_view type)
{
    const Layer& old = *findLayer(model, address);
    Settings settings = makeLayer(type).settings;
    for (const Setting& setting : old.settings.schema().settings) {
        const Setting* counterpart = settings.schema().find(setting.key);
        if (!counterpart || counterpart->kind != setting.kind || counterpart->choices != setting.choices ||
            !admits(*counterpart, old.settings.value(setting.key)))
            continue;
        if (const std::string formula = old.settings.formula(setting.key); !formula.empty())
            settings.setFormula(setting.key, formula, old.settings.value(setting.key));
        else if (setting.required || !old.settings.isInitial(setting.key))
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

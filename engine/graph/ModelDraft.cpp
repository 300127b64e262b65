#include "graph/ModelDraft.h"

#include "core/Parsing.h"
#include "graph/Links.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace strata {

namespace {

using Node = ModelDraft::Node;
using Nodes = ModelDraft::Nodes;

bool isRepeated(const Node& node)
{
    return node.settings.type() == "block" && node.settings.has("repeat");
}

/// None unless the part is a number below `limit`.
std::optional<int> nextIndex(std::string_view& path, std::int64_t limit)
{
    const std::string_view part = takeUntil(path, '.');
    const int index = parseNumber<int>(part).value_or(-1);
    if (index < 0 || index >= limit || part != std::to_string(index))
        return std::nullopt;
    return index;
}

std::optional<ModelDraft::Link> resolve(const Nodes& nodes, std::string_view path)
{
    const auto node = std::ranges::find(nodes, takeUntil(path, '.'), &Node::name);
    if (node == nodes.end())
        return std::nullopt;
    if (path.empty())
        return ModelDraft::Link{.target = node->identity};
    if (node->settings.type() == "branches") {
        const auto branch = nextIndex(path, std::ssize(node->lists));
        return branch ? resolve(node->lists[*branch], path) : std::nullopt;
    }
    if (!isRepeated(*node))
        return node->lists.empty() ? std::nullopt : resolve(node->lists.front(), path);
    const bool isOwn = path.substr(0, path.find('.')) == ownCopy;
    const std::optional<int> number = nextIndex(path, node->settings.integer("repeat"));
    const std::optional<int> copy = isOwn ? ModelDraft::Link::own : number;
    auto link = copy ? resolve(node->lists.front(), path) : std::nullopt;
    if (link)
        link->copies[node->identity] = *copy;
    return link;
}

/// The part of a path that follows a container's name, with its dots.
std::string stepInto(const Node& container, std::size_t list, const ModelDraft::Link& link)
{
    if (container.settings.type() == "branches")
        return "." + std::to_string(list) + ".";
    if (!isRepeated(container))
        return ".";
    const std::int64_t copy = link.copies.contains(container.identity) ? link.copies.at(container.identity) : 0;
    if (copy == ModelDraft::Link::own)
        return "." + std::string(ownCopy) + ".";
    return "." + std::to_string(std::min(copy, container.settings.integer("repeat") - 1)) + ".";
}

/// Empty if the target is not among the nodes.
std::string pathOf(const Nodes& nodes, const ModelDraft::Link& link)
{
    for (const Node& node : nodes) {
        if (node.identity == link.target)
            return node.name;
        for (std::size_t list = 0; list < node.lists.size(); ++list) {
            if (const std::string rest = pathOf(node.lists[list], link); !rest.empty())
                return node.name + stepInto(node, list, link) + rest;
        }
    }
    return {};
}

/// Names the unnamed and renames those whose name is taken, after all that can keep theirs.
void giveNames(Nodes& arriving, const Nodes& present)
{
    std::set<std::string> taken;
    for (const Node& node : present)
        taken.insert(node.name);
    std::vector<Node*> nameless;
    for (Node& node : arriving) {
        if (node.name.empty() || !taken.insert(node.name).second)
            nameless.push_back(&node);
    }
    std::map<std::string, int> lastNumbers;
    for (Node* node : nameless) {
        const std::string stem = node->name.empty() ? node->settings.type() : std::string(nameStem(node->name));
        if (node->name.empty())
            node->name = stem;
        while (!taken.insert(node->name).second)
            node->name = stem + "_" + std::to_string(++lastNumbers[stem]);
    }
}

Layers toLayers(const Nodes& nodes, const LayerAddress& list, const std::set<int>& selected, Selection& selection)
{
    Layers layers;
    for (const Node& node : nodes) {
        LayerAddress address = list;
        address.push_back(static_cast<int>(layers.size()));
        if (selected.contains(node.identity))
            selection.push_back(address);
        layers.push_back({.name = node.name, .settings = node.settings});
        address.push_back(0);
        for (const Nodes& inner : node.lists) {
            layers.back().lists.push_back(toLayers(inner, address, selected, selection));
            ++address.back();
        }
    }
    return layers;
}

std::string copyMarker(int block)
{
    return "/" + std::to_string(block) + "/";
}

void replaceInFormerPaths(Nodes& nodes, const std::string& marker, const std::string& replacement)
{
    ModelDraft::forEach(nodes, [&](Node& node) {
        if (const std::size_t at = node.formerPath.find(marker); at != std::string::npos)
            node.formerPath.replace(at, marker.size(), replacement);
    });
}

void notePaths(Nodes& nodes, const std::string& prefix)
{
    for (Node& node : nodes) {
        node.formerPath = prefix + node.name;
        for (std::size_t list = 0; list < node.lists.size(); ++list) {
            const std::string step =
                isRepeated(node) ? "." + copyMarker(node.identity) + "." : stepInto(node, list, {});
            notePaths(node.lists[list], node.formerPath + step);
        }
    }
}

/// A layer that has left a repeated block counts as that of its first copy.
std::string formerPathIn(const Node& node, const ModelDraft::Link& use)
{
    std::string path;
    for (std::string_view rest = node.formerPath; !rest.empty();) {
        path += takeUntil(rest, '/');
        if (const std::optional<int> block = parseNumber<int>(takeUntil(rest, '/')))
            path += std::to_string(use.copies.contains(*block) ? use.copies.at(*block) : 0);
    }
    return path;
}

/// `use` tells the copies of the blocks around the nodes. The budget ends the walk through a model that is too large.
void listFormerPaths(const Nodes& nodes, const std::string& prefix, ModelDraft::Link& use, int& budget,
                     EditedModel& edited)
{
    for (const Node& node : nodes) {
        const std::string path = prefix + node.name;
        if (!node.formerPath.empty() && node.settings.schema().find("restore"))
            edited.formerPaths.emplace_back(path, formerPathIn(node, use));
        --budget;
        const std::int64_t lists = isRepeated(node) ? node.settings.integer("repeat") : std::ssize(node.lists);
        for (int list = 0; list < lists && budget-- > 0; ++list) {
            use.copies[node.identity] = list;
            listFormerPaths(node.lists[isRepeated(node) ? 0 : list], path + stepInto(node, list, use), use, budget,
                            edited);
        }
        use.copies.erase(node.identity);
    }
}

} // namespace

std::string_view nameStem(std::string_view name)
{
    const std::size_t last = name.find_last_not_of("0123456789");
    const bool numbered = last != std::string_view::npos && last > 0 && last + 1 < name.size() && name[last] == '_';
    return numbered ? name.substr(0, last) : name;
}

ModelDraft::ModelDraft(const Model& model) : m_input(model.input), m_values(model.values)
{
    m_layers = adopt(model.layers);
    notePaths(m_layers, {});
}

ModelDraft::Nodes& ModelDraft::listAround(const LayerAddress& position)
{
    Nodes* list = &m_layers;
    for (std::size_t level = 0; level + 2 < position.size(); level += 2)
        list = &list->at(position[level]).lists.at(position[level + 1]);
    return *list;
}

ModelDraft::Nodes ModelDraft::identify(const Layers& layers)
{
    Nodes nodes;
    for (const Layer& layer : layers) {
        nodes.push_back({.identity = ++m_identities, .name = layer.name, .settings = layer.settings});
        for (const Layers& list : layer.lists) {
            Nodes inner = identify(list);
            giveNames(inner, {});
            nodes.back().lists.push_back(std::move(inner));
        }
    }
    return nodes;
}

ModelDraft::Nodes ModelDraft::adopt(const Layers& layers)
{
    Nodes nodes = identify(layers);
    const auto lookUp = [&](const Node& node, const Setting& setting, const std::string& path) {
        const auto near = resolve(nodes, path);
        const auto far = resolve(m_layers, path);
        const auto found = near && (near->target < node.identity || !far) ? near : far;
        Link link = found && !(isLink(setting) && path == inputPath) ? *found : Link();
        link.path = path;
        return link;
    };
    forEach(nodes, [&](Node& node) {
        for (const Setting& setting : node.settings.schema().settings) {
            if (!isLink(setting) && setting.key != "shares")
                continue;
            for (const std::string& path : linkedPaths(node.settings, setting.key))
                node.links[setting.key].push_back(lookUp(node, setting, path));
        }
    });
    return nodes;
}

ModelDraft::Nodes ModelDraft::clone(Nodes nodes, Clones& clones)
{
    forEach(nodes, [&](Node& node) {
        const int original = std::exchange(node.identity, ++m_identities);
        clones[original] = node.identity;
        for (Nodes& list : node.lists)
            replaceInFormerPaths(list, copyMarker(original), copyMarker(node.identity));
    });
    return nodes;
}

ModelDraft::Nodes ModelDraft::take(const Selection& selection)
{
    const Selection addresses = outermost(selection);
    Nodes taken;
    for (const LayerAddress& address : std::views::reverse(addresses)) {
        Nodes& list = listAround(address);
        taken.insert(taken.begin(), std::move(list.at(address.back())));
        list.erase(list.begin() + address.back());
    }
    return taken;
}

std::set<int> ModelDraft::put(const LayerAddress& position, Nodes nodes)
{
    Nodes& list = listAround(position);
    giveNames(nodes, list);
    std::set<int> identities;
    for (const Node& node : nodes)
        identities.insert(node.identity);
    list.insert(list.begin() + std::min<std::ptrdiff_t>(position.back(), std::ssize(list)), nodes.begin(), nodes.end());
    return identities;
}

ModelDraft::Link ModelDraft::sourceOf(LayerAddress address)
{
    while (true) {
        if (const Node& node = at(address); node.links.contains("from"))
            return node.links.at("from").front();
        if (address.back() > 0)
            return {.target = listAround(address)[address.back() - 1].identity};
        if (address.size() == 1)
            return {.path = std::string(inputPath)};
        address.resize(address.size() - 2);
    }
}

void ModelDraft::retarget(int identity, const Link& replacement)
{
    forEach(m_layers, [&](Node& node) {
        for (auto& [key, links] : node.links) {
            for (Link& link : links) {
                if (key == "shares" || link.target == 0 ||
                    (identity == 0 ? !pathOf(m_layers, link).empty() : link.target != identity))
                    continue;
                Link replaced = replacement;
                replaced.copies.merge(link.copies);
                link = std::move(replaced);
            }
        }
    });
}

void ModelDraft::replaceLostOwners()
{
    std::map<int, int> heirs;
    forEach(m_layers, [&](Node& node) {
        if (!node.links.contains("shares"))
            return;
        Link& link = node.links.at("shares").front();
        if (link.target == 0 || !pathOf(m_layers, link).empty())
            return;
        const auto [heir, isFirst] = heirs.try_emplace(link.target, node.identity);
        link = {.target = heir->second};
        if (isFirst)
            node.links.erase("shares");
        node.settings.set("shares", {});
    });
}

void ModelDraft::writePaths(Nodes& nodes, std::set<int>& around)
{
    const auto pathFor = [&](Link link, const Setting& setting) {
        // A link within a repeated block stays within each copy, while tensors are shared with the first.
        for (const int block : around)
            link.copies.try_emplace(block, isLink(setting) ? Link::own : 0);
        std::erase_if(link.copies,
                      [&](const auto& copy) { return copy.second == Link::own && !around.contains(copy.first); });
        return link.target == 0 ? link.path : pathOf(m_layers, link);
    };
    for (Node& node : nodes) {
        for (const auto& [key, links] : node.links) {
            const Setting& setting = *node.settings.schema().find(key);
            std::vector<std::string> paths(links.size());
            std::ranges::transform(links, paths.begin(), [&](const Link& link) { return pathFor(link, setting); });
            node.settings.set(key, linkValue(setting, std::move(paths)));
        }
        around.insert(node.identity);
        for (Nodes& list : node.lists)
            writePaths(list, around);
        around.erase(node.identity);
    }
}

EditedModel ModelDraft::finish(const std::set<int>& selected)
{
    replaceLostOwners();
    std::set<int> around;
    writePaths(m_layers, around);
    EditedModel edited{.model = {.input = m_input, .values = m_values}};
    edited.model.layers = toLayers(m_layers, {}, selected, edited.selection);
    Link use;
    int budget = 2 * maxLayers;
    listFormerPaths(m_layers, {}, use, budget, edited);
    return edited;
}

void ModelDraft::forEach(Nodes& nodes, const std::function<void(Node&)>& visit)
{
    for (Node& node : nodes) {
        visit(node);
        for (Nodes& list : node.lists)
            forEach(list, visit);
    }
}

void ModelDraft::forEachLink(Nodes& nodes, const std::function<void(Link&)>& visit)
{
    forEach(nodes, [&](Node& node) {
        for (auto& [key, links] : node.links)
            std::ranges::for_each(links, visit);
    });
}

void ModelDraft::passOnSource(Node& giver, Node& taker)
{
    taker.links.insert(giver.links.extract("from"));
    giver.settings.set("from", {});
}

void ModelDraft::settleCopy(Nodes& nodes, int block, int copy)
{
    replaceInFormerPaths(nodes, copyMarker(block), std::to_string(copy));
}

void ModelDraft::redirect(Link& link, const Clones& clones)
{
    if (!clones.contains(link.target))
        return;
    Link redirected{.target = clones.at(link.target)};
    for (const auto& [block, copy] : link.copies)
        redirected.copies[clones.contains(block) ? clones.at(block) : block] = copy;
    link = std::move(redirected);
}

} // namespace strata

#include "diagram/Folding.h"

#include "graph/Edits.h"

#include <algorithm>
#include <utility>

namespace strata {

namespace {

constexpr int layersThatFitAScreen = 16;

} // namespace

int Folding::collect(const Layers& layers, LayerAddress address, const std::string& path, Containers& found)
{
    int count = static_cast<int>(layers.size());
    address.push_back(0);
    for (const Layer& layer : layers) {
        if (!layer.lists.empty())
            found[address] = {.path = path + layer.name, .lists = layer.lists};
        for (int list = 0; list < std::ssize(layer.lists); ++list) {
            LayerAddress inner = address;
            inner.push_back(list);
            count += collect(layer.lists[list], inner, path + layer.name + "." + std::to_string(list) + ".", found);
        }
        ++address.back();
    }
    return count;
}

void Folding::start(const Model& model)
{
    m_containers.clear();
    if (collect(model.layers, {}, {}, m_containers) > layersThatFitAScreen)
        setAllFolded(true);
}

void Folding::follow(const Model& model)
{
    Containers next;
    collect(model.layers, {}, {}, next);
    std::map<std::string_view, bool> byPath;
    for (const auto& [address, container] : m_containers)
        byPath[container.path] = container.folded;

    for (auto& entry : next) {
        Container& container = entry.second;
        if (const auto named = byPath.find(container.path); named != byPath.end()) {
            container.folded = named->second;
            continue;
        }
        const auto alike =
            std::ranges::find_if(m_containers, [&](const auto& old) { return old.second.lists == container.lists; });
        container.folded = alike != m_containers.end() && alike->second.folded;
    }
    m_containers = std::move(next);
}

bool Folding::isFolded(const LayerAddress& container) const
{
    const auto found = m_containers.find(container);
    return found != m_containers.end() && found->second.folded;
}

void Folding::setFolded(const LayerAddress& container, bool folded)
{
    if (const auto found = m_containers.find(container); found != m_containers.end())
        found->second.folded = folded;
}

void Folding::setAllFolded(bool folded)
{
    // Only the outermost fold, so that one click shows the whole of a block.
    for (auto& [address, container] : m_containers)
        container.folded = folded && address.size() == 1;
}

bool Folding::reveal(const LayerAddress& address)
{
    bool opened = false;
    for (auto& [around, container] : m_containers) {
        if (isInside(address, around) && std::exchange(container.folded, false))
            opened = true;
    }
    return opened;
}

} // namespace strata

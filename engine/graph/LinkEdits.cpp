#include "graph/LinkEdits.h"

#include "graph/Links.h"

#include <algorithm>

namespace strata {
namespace {

EditedModel withLinks(const Model& model, const LayerAddress& reader, const std::string& key,
                      std::vector<std::string> paths)
{
    Settings settings = findLayer(model, reader)->settings;
    settings.set(key, linkValue(*settings.schema().find(key), std::move(paths)));
    return changeSettings(model, reader, settings);
}

} // namespace

bool canLink(const LayerAddress& source, const LayerAddress& reader)
{
    return source < reader && !isInside(reader, source);
}

std::string linkPath(const Model& model, const LayerAddress& source, const LayerAddress& reader)
{
    if (source.empty())
        return std::string(inputPath);
    std::string path;
    for (auto list = source.begin() + 1; list != source.end(); list += 2) {
        const LayerAddress address(source.begin(), list);
        const Layer& container = *findLayer(model, address);
        path += container.name + '.';
        if (container.type() == "branches")
            path += std::to_string(*list) + '.';
        else if (container.settings.has("repeat") && isInside(reader, address))
            path += std::string(ownCopy) + '.';
        else if (container.settings.has("repeat"))
            path += std::to_string(container.settings.integer("repeat") - 1) + '.';
    }
    return path + findLayer(model, source)->name;
}

EditedModel addLink(const Model& model, const LayerAddress& reader, const std::string& key, const LayerAddress& source)
{
    std::vector<std::string> paths = linkedPaths(findLayer(model, reader)->settings, key);
    const std::string path = linkPath(model, source, reader);
    std::erase(paths, path);
    paths.push_back(path);
    return withLinks(model, reader, key, std::move(paths));
}

EditedModel removeLink(const Model& model, const LayerAddress& reader, const std::string& key, int index)
{
    std::vector<std::string> paths = linkedPaths(findLayer(model, reader)->settings, key);
    paths.erase(paths.begin() + index);
    return withLinks(model, reader, key, std::move(paths));
}

EditedModel insertMerge(const Model& model, const LayerAddress& position, const LayerAddress& source,
                        const std::string& mode)
{
    Layer merge = makeLayer("merge");
    merge.settings.set("mode", mode).set("with", std::vector{linkPath(model, source, position)});
    return insertLayers(model, position, {merge});
}

EditedModel applyFix(const Model& model, const Problem& problem)
{
    Settings settings = findLayer(model, problem.address)->settings;
    if (problem.fix->inserted.empty())
        return changeSettings(model, problem.address, settings.set(problem.setting, problem.fix->value));

    Layers inserted;
    for (const Settings& each : problem.fix->inserted)
        inserted.push_back({.settings = each});
    inserted.front().settings.set("from", settings.value("from"));
    return insertLayers(changeSettings(model, problem.address, settings.set("from", {})).model, problem.address,
                        inserted);
}

} // namespace strata

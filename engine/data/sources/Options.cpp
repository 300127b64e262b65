#include "data/sources/Options.h"

#include "core/Error.h"
#include "data/sources/SourceFormats.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace strata::data {
namespace {

std::set<std::string> keysThatApply(std::span<const Part> parts, const Settings& options)
{
    std::set<std::string> keys;
    for (const Part& part : parts) {
        std::ranges::copy(sourceKeys(part.format), std::inserter(keys, keys.end()));
        if (part.format != "synthetic")
            keys.insert({"format", "split", "where", "index"});
    }
    if (keys.contains("index") && options.has("index"))
        keys.insert({"label_column", "target_columns", "delimiter", "header", "decimal", "encoding"});
    return keys;
}

} // namespace

void requireOptionsApply(const Request& request, std::span<const Part> parts)
{
    const Settings& options = request.options;
    if (request.data.hasFormat1Conventions || request.predicts || parts.empty())
        return;
    const std::string& name = parts.front().name;
    const std::set<std::string> keys = keysThatApply(parts, options);
    for (const Setting& setting : options.schema().settings) {
        if (!options.isInitial(setting.key) && !keys.contains(setting.key)) {
            throw InputError(R"({}: "{}" does not apply to the format "{}". Remove it. That format takes: {}.)", name,
                             setting.key, parts.front().format, fmt::join(keys, ", "));
        }
    }
    if (!options.isInitial("format") &&
        std::ranges::count(parts, options.text("format"), &Part::format) < std::ssize(parts)) {
        throw InputError(R"({}: "format" is "{}", but it holds another. Remove that option, or name another path.)",
                         name, options.text("format"));
    }

    std::vector<std::string> givers{"labels", "masks", "y", "coarse", "label_column", "target_columns"};
    std::erase_if(givers, [&](const std::string& key) { return options.isInitial(key); });
    if (givers.size() > 1)
        throw InputError(R"({}: both "{}" and "{}" say where its labels are. Keep one.)", name, givers[0], givers[1]);
    if (options.has("labels") && parts.size() > 1) {
        throw InputError(
            R"({}: "labels" names one file, but there are several of samples. Put the labels beside each.)", name);
    }
    if (options.has("y") && !options.has("x") && parts.front().format == "npz" && parts.front().split)
        throw InputError(R"({}: "y" names one array, but each split has its own. Give "x" too, or neither.)", name);
}

void resolveOptions(Settings& options, std::span<const Part> parts, const Data& data)
{
    for (const auto& found : parts.front().resolvedOptions) {
        const std::string& key = found.first;
        const auto agrees = [&](const Part& part) {
            return part.resolvedOptions.contains(key) && part.resolvedOptions.at(key) == found.second;
        };
        // An index is read with the same options, and is another table.
        const bool isOpen = !data.hasFormat1Conventions && options.isInitial(key) && !options.has("index");
        if (key == "feature_columns" || (isOpen && std::ranges::all_of(parts, agrees)))
            options.set(key, found.second);
    }
}

} // namespace strata::data

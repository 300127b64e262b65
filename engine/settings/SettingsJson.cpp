#include "settings/SettingsJson.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

template <typename Read>
auto readList(const JsonNode& node, Read read)
{
    std::vector<decltype(read(node))> list;
    for (const JsonNode& item : node.items())
        list.push_back(read(item));
    return list;
}

int readSize(const JsonNode& node, Range range)
{
    range.high = std::min<double>(range.high, std::numeric_limits<int>::max());
    return static_cast<int>(node.integer(range));
}

Value readPadding(const JsonNode& node, const Range& range)
{
    if (node.json().is_string())
        return node.choice({"same", "valid"});
    if (!node.json().is_array())
        return node.integer(range);
    return readList(node, [&](const JsonNode& axis) {
        const std::vector<JsonNode> sides = axis.json().is_array() ? axis.items() : std::vector{axis, axis};
        if (sides.size() != 2)
            axis.fail("Must be one size or a [before, after] pair.");
        return Padding{.before = readSize(sides[0], range), .after = readSize(sides[1], range)};
    });
}

Value readInitializer(const JsonNode& node, std::vector<std::string> choices)
{
    const std::string truncated = "truncated_normal";
    choices.push_back(truncated);
    const bool isObject = node.json().is_object();
    std::string type = (isObject ? node.at("type") : node).choice(choices);
    if (isObject)
        node.allowOnly(type == truncated ? std::vector<std::string>{"type", "stddev"}
                                         : std::vector<std::string>{"type"});
    if (type != truncated)
        return type;
    const std::optional<JsonNode> stddev = isObject ? node.find("stddev") : std::nullopt;
    return stddev ? TruncatedNormal{stddev->number({.low = 0, .excludesLow = true})} : TruncatedNormal{};
}

struct ValueWriter {
    Json operator()(std::monostate) const { return nullptr; }
    Json operator()(const TruncatedNormal& normal) const
    {
        return {{"type", "truncated_normal"}, {"stddev", normal.stddev}};
    }
    Json operator()(const Padding& padding) const
    {
        return padding.before == padding.after ? Json(padding.before) : Json::array({padding.before, padding.after});
    }
    template <typename Item>
    Json operator()(const std::vector<Item>& items) const
    {
        Json list = Json::array();
        for (const Item& item : items)
            list.push_back((*this)(item));
        return list;
    }
    template <typename Scalar>
    Json operator()(const Scalar& scalar) const
    {
        return scalar;
    }
};

} // namespace

Value readValue(const JsonNode& node, const Setting& setting)
{
    switch (setting.kind) {
    case SettingKind::Flag: return node.flag();
    case SettingKind::Integer: return node.integer(setting.range);
    case SettingKind::Number: return node.number(setting.range);
    case SettingKind::Text:
    case SettingKind::Link:
    case SettingKind::Path: return node.text();
    case SettingKind::Choice: return node.choice(setting.choices);
    case SettingKind::Numbers: return readList(node, [&](const JsonNode& item) { return item.number(setting.range); });
    case SettingKind::Links:
    case SettingKind::Texts: return readList(node, [](const JsonNode& item) { return item.text(); });
    case SettingKind::Padding: return readPadding(node, setting.range);
    case SettingKind::Initializer: return readInitializer(node, setting.choices);
    case SettingKind::Sizes:
        if (!node.json().is_array())
            return node.integer(setting.range);
        return readList(node, [&](const JsonNode& item) { return readSize(item, setting.range); });
    }
    return {};
}

Json writeValue(const Value& value)
{
    return std::visit(ValueWriter(), value);
}

Settings readSettings(const JsonNode& node, const Schema& schema, const std::vector<std::string>& otherKeys)
{
    std::vector<std::string> keys = otherKeys;
    for (const Setting& setting : schema.settings)
        keys.push_back(setting.key);
    node.allowOnly(keys);

    Settings settings(schema);
    for (const Setting& setting : schema.settings) {
        if (std::ranges::count(otherKeys, setting.key) == 0 && (setting.required || node.find(setting.key)))
            settings.set(setting.key, readValue(node.at(setting.key), setting));
    }
    return settings;
}

Json writeSettings(const Settings& settings, Defaults defaults)
{
    Json object = Json::object();
    for (const Setting& setting : settings.schema().settings) {
        const bool wanted = setting.required || defaults == Defaults::SpelledOut || !settings.isInitial(setting.key);
        if (wanted && settings.has(setting.key))
            object[setting.key] = writeValue(settings.value(setting.key));
    }
    return object;
}

const Schema& readType(const JsonNode& node, const std::vector<Schema>& catalogue)
{
    std::vector<std::string> types(catalogue.size());
    std::ranges::transform(catalogue, types.begin(), &Schema::type);
    return *findSchema(catalogue, node.choice(types));
}

Settings readTyped(const JsonNode& node, const std::vector<Schema>& catalogue)
{
    if (!node.json().is_string())
        return readSettings(node, readType(node.at("type"), catalogue), {"type"});

    const Schema& schema = readType(node, catalogue);
    for (const Setting& setting : schema.settings) {
        if (setting.required)
            node.fail("This type needs settings: {\"type\": \"" + schema.type + "\", \"" + setting.key + "\": ...}.");
    }
    return Settings(schema);
}

Json writeTyped(const Settings& settings, Defaults defaults)
{
    Json object = {{"type", settings.type()}};
    object.update(writeSettings(settings, defaults));
    return object;
}

} // namespace strata

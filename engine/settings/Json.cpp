#include "settings/Json.h"

#include "core/Error.h"
#include "core/Text.h"
#include "text/Encoding.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace strata {
namespace {

[[noreturn]] void failAt(const std::string& source, const std::string& place, const std::string& cause)
{
    const std::string where = source.empty() || place.empty() ? source + place : source + ", " + place;
    throw InputError("{}{}{}", where, where.empty() ? "" : ": ", cause);
}

/// A first pass that refuses what the parser would take silently, or what would exhaust the stack.
class LayerForm final : public nlohmann::json_sax<Json> {
public:
    explicit LayerForm(std::string source) : m_source(std::move(source)) {}

    bool null() override { return beginValue(); }
    bool boolean(bool) override { return beginValue(); }
    bool number_integer(number_integer_t) override { return beginValue(); }
    bool number_unsigned(number_unsigned_t) override { return beginValue(); }
    bool number_float(number_float_t, const string_t&) override { return beginValue(); }
    bool string(string_t&) override { return beginValue(); }
    bool binary(binary_t&) override { return beginValue(); }
    bool start_object(std::size_t) override { return open(false); }
    bool start_array(std::size_t) override { return open(true); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& key) override
    {
        m_levels.back().key = key;
        if (!m_levels.back().keys.insert(key).second)
            failAt(m_source, place(), "This key is given twice. Keep one.");
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const Json::exception& error) override
    {
        // "[json.exception.parse_error.101] parse error at line 3, column 7: syntax error while parsing object - ..."
        std::string message = error.what();
        std::string line;
        if (const std::size_t at = message.find("line "); at != std::string::npos)
            line = message.substr(at, message.find(':', at) - at);
        const std::size_t dash = message.find(" - ");
        message = message.substr(dash != std::string::npos ? dash + 3 : message.find("] ") + 2, 200);
        failAt(m_source, line.empty() ? place() : line, fmt::format("This is not valid JSON: {}.", message));
    }

private:
    struct Level {
        bool isList = false;
        int index = -1;
        std::string key;
        std::set<std::string> keys;
    };

    bool beginValue()
    {
        if (!m_levels.empty())
            ++m_levels.back().index;
        return true;
    }

    bool open(bool isList)
    {
        if (m_levels.size() == maxJsonDepth)
            failAt(m_source, {}, fmt::format("JSON is nested more than {} deep, which is the limit.", maxJsonDepth));
        beginValue();
        m_levels.push_back({.isList = isList});
        return true;
    }

    bool close()
    {
        m_levels.pop_back();
        return true;
    }

    std::string place() const
    {
        std::string text;
        for (const Level& level : m_levels)
            text += level.isList ? fmt::format("[{}]", level.index) : (text.empty() ? "" : ".") + level.key;
        return text;
    }

    std::string m_source;
    std::vector<Level> m_levels;
};

/// A value as a message quotes it.
std::string quoted(const Json& json)
{
    if (json.is_structured())
        return json.is_array() ? "a list" : "an object";
    const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
    return text.size() > 80 ? "a long text" : text;
}

} // namespace

Json parseJson(std::string_view text, const std::string& source)
{
    const std::string decoded = decodeBytes(text, "UTF-8", source);
    if (decoded.find_first_not_of(" \t\r\n") == std::string::npos)
        failAt(source, {}, "It is empty.");
    LayerForm layerForm(source);
    Json::sax_parse(decoded, &layerForm);
    return Json::parse(decoded);
}

std::string formatJsonLine(const Json& json)
{
    if (json.is_number_float())
        return fmt::format("{}", json.get<double>());
    if (!json.is_structured()) {
        try {
            return json.dump();
        } catch (const Json::type_error&) {
            throw InputError("{} is not valid UTF-8, so JSON cannot hold it.", quoted(json));
        }
    }
    std::vector<std::string> parts;
    for (const auto& [key, item] : json.items())
        parts.push_back((json.is_object() ? formatJsonLine(key) + ": " : "") + formatJsonLine(item));
    return json.is_object() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                            : fmt::format("[{}]", fmt::join(parts, ", "));
}

JsonNode::JsonNode(const Json& json, std::string source) : m_json(&json), m_source(std::move(source)) {}

void JsonNode::fail(const std::string& cause) const
{
    failAt(m_source, m_place, cause);
}

void JsonNode::requireFormat(int newest) const
{
    const JsonNode format = at("format");
    if (const std::int64_t version = format.integer({.low = 1}); version > newest)
        format.fail(fmt::format("this is format {}, from a newer Strata. This one reads up to {}.", version, newest));
}

JsonNode JsonNode::child(const Json& json, const std::string& step) const
{
    JsonNode node(json, m_source);
    node.m_place = m_place.empty() || step.starts_with('[') ? m_place + step : m_place + "." + step;
    return node;
}

void JsonNode::require(bool holds, std::string_view expected) const
{
    if (!holds)
        fail(fmt::format("Must be {}, not {}.", expected, quoted(*m_json)));
}

std::optional<JsonNode> JsonNode::find(const std::string& key) const
{
    require(m_json->is_object(), "an object in { }");
    const auto found = m_json->find(key);
    if (found == m_json->end() || found->is_null())
        return std::nullopt;
    return child(*found, key);
}

JsonNode JsonNode::at(const std::string& key) const
{
    if (std::optional<JsonNode> found = find(key))
        return *found;
    fail(fmt::format("\"{}\" is missing.", key));
}

void JsonNode::allowOnly(const std::vector<std::string>& keys) const
{
    require(m_json->is_object(), "an object in { }");
    for (const auto& [key, item] : m_json->items()) {
        if (std::ranges::find(keys, key) == keys.end())
            fail(fmt::format("Unknown key {}. {}", quoted(Json(key)), suggestion(key, keys)));
    }
}

std::vector<JsonNode> JsonNode::items() const
{
    require(m_json->is_array(), "a list in [ ]");
    std::vector<JsonNode> nodes;
    for (const Json& item : *m_json)
        nodes.push_back(child(item, fmt::format("[{}]", nodes.size())));
    return nodes;
}

bool JsonNode::flag() const
{
    require(m_json->is_boolean(), "true or false");
    return m_json->get<bool>();
}

double JsonNode::number(const Range& range) const
{
    require(m_json->is_number(), "a number");
    const auto value = m_json->get<double>();
    if (!range.contains(value))
        require(false, range.describe());
    return value;
}

std::int64_t JsonNode::integer(const Range& range) const
{
    // 1e5 and 32.0 are whole numbers too.
    require(m_json->is_number() && m_json->get<double>() == std::floor(m_json->get<double>()), "a whole number");
    require(std::abs(number(range)) < 0x1p63, "a smaller number");
    return m_json->get<std::int64_t>();
}

std::string JsonNode::text() const
{
    require(m_json->is_string(), "a text in quotes");
    return m_json->get<std::string>();
}

std::string JsonNode::choice(const std::vector<std::string>& choices) const
{
    require(m_json->is_string(), fmt::format("one of \"{}\"", fmt::join(choices, "\", \"")));
    std::string word = text();
    if (std::ranges::find(choices, word) == choices.end())
        fail(fmt::format("{} is unknown. {}", quoted(*m_json), suggestion(word, choices)));
    return word;
}

} // namespace strata

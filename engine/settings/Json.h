#pragma once

#include "settings/Settings.h"

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

namespace strata {

using Json = nlohmann::ordered_json;

constexpr int maxJsonDepth = 128;

/// Takes UTF-8 or, by its byte-order mark, UTF-16. Throws InputError with `source`, the line and the cause; a key
/// that an object has twice is an error too.
Json parseJson(std::string_view text, const std::string& source);

/// On one line, spaced as people write it: {"type": "conv", "kernel": [3, 1]}
std::string formatJsonLine(const Json& json);

/// A JSON value that knows its place, so that whatever is wrong with it can be told in the user's terms.
/// Every accessor throws InputError on a value of another type. The Json must outlive it.
class JsonNode {
public:
    /// `source` is the file's name. It may be empty.
    JsonNode(const Json& json, std::string source);

    const Json& json() const { return *m_json; }
    /// Throws `digits.json, model.layers[3].kernel: <cause>`.
    [[noreturn]] void fail(const std::string& cause) const;

    /// A null counts as absent.
    std::optional<JsonNode> find(const std::string& key) const;
    JsonNode at(const std::string& key) const;
    /// Fails on any other key, and names the nearest of these.
    void allowOnly(const std::vector<std::string>& keys) const;
    std::vector<JsonNode> items() const;
    /// Of a stored file's root: fails unless its "format" is one from 1 to `newest`.
    void requireFormat(int newest) const;

    bool flag() const;
    double number(const Range& range = {}) const;
    std::int64_t integer(const Range& range = {}) const;
    std::string text() const;
    /// A text that is one of `choices`.
    std::string choice(const std::vector<std::string>& choices) const;

private:
    JsonNode child(const Json& json, const std::string& step) const;
    void require(bool holds, std::string_view expected) const;

    const Json* m_json;
    std::string m_source;
    std::string m_place;
};

} // namespace strata

#pragma once

#include "settings/Json.h"

namespace strata {

Value readValue(const JsonNode& node, const Setting& setting);
Json writeValue(const Value& value);

/// Reads an object. A key that is neither the schema's nor one of `otherKeys`, which the caller reads, is an error.
Settings readSettings(const JsonNode& node, const Schema& schema, const std::vector<std::string>& otherKeys = {});
/// An object, in the schema's order. Required settings are always written.
Json writeSettings(const Settings& settings, Defaults defaults);

/// The schema that a type's name stands for.
const Schema& readType(const JsonNode& node, const std::vector<Schema>& catalogue);
/// Reads {"type": ..., settings}, or the type's name alone, against a catalogue.
Settings readTyped(const JsonNode& node, const std::vector<Schema>& catalogue);
Json writeTyped(const Settings& settings, Defaults defaults);

} // namespace strata

#pragma once

#include "core/Shape.h"

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace strata {

struct TruncatedNormal {
    double stddev = 0.1;

    bool operator==(const TruncatedNormal&) const = default;
};

/// A setting's value. std::monostate stands for none.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<int>,
                           std::vector<double>, std::vector<std::string>, std::vector<Padding>, TruncatedNormal>;

/// What a setting takes, and the alternatives of Value that hold it.
enum class SettingKind {
    Flag,        ///< bool
    Integer,     ///< int64
    Number,      ///< double
    Text,        ///< string
    Path,        ///< string, relative to the experiment's folder
    Choice,      ///< string, one of `choices`
    Sizes,       ///< int64 for every axis, or vector<int> with one for each
    Numbers,     ///< vector<double>
    Texts,       ///< vector<string>
    Link,        ///< string, the path of an earlier layer
    Links,       ///< vector<string>, the paths of earlier layers
    Padding,     ///< string ("same", "valid"), int64 for every side, or vector<Padding> with one for each axis
    Initializer, ///< string, one of `choices`, or TruncatedNormal
};

/// The numbers that a setting allows. In a list, each one.
struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool excludesLow = false;
    bool excludesHigh = false;

    bool contains(double number) const;
    /// "at least 0 and below 1"
    std::string describe() const;
};

/// All that the file reader, the forms and the manual know of one setting.
struct Setting {
    std::string key;
    std::string label;
    std::string help;
    SettingKind kind = SettingKind::Number;
    /// The default. Of a required setting, the value that a new layer starts with. None if it may stay unset.
    Value initial;
    bool required = false;
    Range range;
    std::vector<std::string> choices;
};

/// A kind of thing that has settings: a type of layer, optimizer, schedule or augmentation, or a section of the file.
/// Schemas live in catalogues for the whole life of the program.
struct Schema {
    std::string type;
    std::string title;
    std::string help;
    std::vector<Setting> settings;

    /// Null for an unknown key.
    const Setting* find(std::string_view key) const;
};

/// The values given for a schema's settings. Asking for a key that the schema lacks is a std::logic_error.
class Settings {
public:
    /// Every setting at its initial value.
    explicit Settings(const Schema& schema) : m_schema(&schema) {}

    const Schema& schema() const { return *m_schema; }
    const std::string& type() const { return m_schema->type; }

    /// The value given, or else the initial one.
    const Value& value(std::string_view key) const;
    bool has(std::string_view key) const;
    bool isInitial(std::string_view key) const;
    /// Does not check the value: parseValue() and the file reader do. None resets the setting.
    Settings& set(std::string_view key, Value value);

    /// The text from which the value was worked out, such as "2 * width", or an empty one. set() takes it away.
    std::string formula(std::string_view key) const;
    Settings& setFormula(std::string_view key, std::string formula, Value value);

    bool flag(std::string_view key) const { return std::get<bool>(value(key)); }
    std::int64_t integer(std::string_view key) const { return std::get<std::int64_t>(value(key)); }
    double number(std::string_view key) const { return std::get<double>(value(key)); }
    const std::string& text(std::string_view key) const { return std::get<std::string>(value(key)); }
    /// Empty when unset.
    std::vector<double> numbers(std::string_view key) const;
    std::vector<std::string> texts(std::string_view key) const;

    bool operator==(const Settings&) const = default;

private:
    const Setting& setting(std::string_view key) const;

    const Schema* m_schema;
    std::map<std::string, Value, std::less<>> m_changed;
    std::map<std::string, std::string, std::less<>> m_formulas;
};

/// Whether a file states the settings that are at their defaults.
enum class Defaults { LeftOut, SpelledOut };

/// Null if no schema has that type.
const Schema* findSchema(const std::vector<Schema>& catalogue, std::string_view type);

/// Reads what a person typed into a field: "3", "2, 1", "2×1", "same", or any JSON that the file would take.
/// An empty text gives none. Throws InputError with the cause alone, as the field is the place.
Value parseValue(const Setting& setting, std::string_view text);

/// The text that parseValue() reads back as the same value.
std::string formatValue(const Value& value);

} // namespace strata

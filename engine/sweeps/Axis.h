#pragma once

#include "settings/Json.h"

#include <optional>
#include <string>
#include <vector>

namespace strata {

class Random;

/// One setting that a sweep varies, over a list of values or over a range.
struct Axis {
    struct Span {
        double low = 0;
        double high = 1;
        bool whole = false;
        bool logarithmic = false;
    };

    /// Dotted, as --set takes it.
    std::string key;
    /// Each as --set takes it.
    std::vector<std::string> values;
    std::optional<Span> span;

    /// For a grid. Throws InputError for a range that has no end of values, or too many.
    std::vector<std::string> everyValue() const;
    /// A fraction keeps three digits, so that it can be read and typed.
    std::string draw(Random& random) const;
};

/// `values` is "32,64,128", where commas within brackets or quotes part nothing, or "LOW..HIGH" or "log:LOW..HIGH".
/// A range between two whole numbers holds only whole numbers. Throws InputError.
Axis parseAxis(const std::string& key, std::string_view values);

/// The two directions between a value's JSON and its text in --set, where a plain word needs no quotes.
Json jsonOfValue(const std::string& text);
std::string textOfValue(const Json& value);

} // namespace strata

#pragma once

#include <bit>
#include <optional>
#include <span>
#include <string_view>

namespace strata::data {

/// How a binary file stores a number.
struct NumberType {
    enum class Kind { Unsigned, Signed, Float };

    Kind kind = Kind::Unsigned;
    int size = 1;
    std::endian order = std::endian::little;

    /// "uint8", "float32" and so on.
    static NumberType named(std::string_view name, std::endian order);
    bool isSupported() const;
    /// See Sample::white.
    float white() const;
};

/// Converts as many numbers as `into` holds, from bytes of any alignment.
void decodeNumbers(const char* bytes, NumberType type, std::span<float> into);
void decodeNumbers(const char* bytes, NumberType type, std::span<double> into);

/// One field of a header. None if it does not lie within `bytes`.
std::optional<double> numberAt(std::string_view bytes, std::int64_t offset, NumberType type);

bool allFinite(std::span<const float> values);

} // namespace strata::data

#include "data/formats/Numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>

namespace strata::data {
namespace {

struct Half {
    std::uint16_t bits;

    explicit operator double() const
    {
        const int exponent = bits >> 10 & 31;
        const int fraction = bits & 1023;
        double size = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
        if (exponent == 31)
            size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
        return bits >> 15 ? -size : size;
    }
    explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }
};

template <typename Stored, typename Number>
void decodeAs(const char* bytes, std::endian order, std::span<Number> into)
{
    if (order == std::endian::native || sizeof(Stored) == 1) {
        for (std::size_t at = 0; at < into.size(); ++at) {
            Stored stored;
            std::memcpy(&stored, bytes + at * sizeof stored, sizeof stored);
            into[at] = static_cast<Number>(stored);
        }
        return;
    }
    for (Number& number : into) {
        std::array<char, sizeof(Stored)> stored{};
        std::reverse_copy(bytes, bytes + stored.size(), stored.begin());
        number = static_cast<Number>(std::bit_cast<Stored>(stored));
        bytes += stored.size();
    }
}

template <typename Of1, typename Of2, typename Of4, typename Of8, typename Number>
void decodeBySize(const char* bytes, NumberType type, std::span<Number> into)
{
    switch (type.size) {
    case 1: return decodeAs<Of1>(bytes, type.order, into);
    case 2: return decodeAs<Of2>(bytes, type.order, into);
    case 4: return decodeAs<Of4>(bytes, type.order, into);
    default: return decodeAs<Of8>(bytes, type.order, into);
    }
}

template <typename Number>
void decode(const char* bytes, NumberType type, std::span<Number> into)
{
    using namespace std;
    switch (type.kind) {
    case NumberType::Kind::Unsigned: return decodeBySize<uint8_t, uint16_t, uint32_t, uint64_t>(bytes, type, into);
    case NumberType::Kind::Signed: return decodeBySize<int8_t, int16_t, int32_t, int64_t>(bytes, type, into);
    case NumberType::Kind::Float: return decodeBySize<uint8_t, Half, float, double>(bytes, type, into);
    }
}

} // namespace

NumberType NumberType::named(std::string_view name, std::endian order)
{
    const int bits = std::stoi(std::string(name.substr(name.find('t') + 1)));
    if (name.starts_with("float"))
        return {Kind::Float, bits / 8, order};
    return {name.starts_with("uint") ? Kind::Unsigned : Kind::Signed, bits / 8, order};
}

bool NumberType::isSupported() const
{
    return size == 2 || size == 4 || size == 8 || (size == 1 && kind != Kind::Float);
}

float NumberType::white() const
{
    return kind == Kind::Unsigned && size <= 2 ? static_cast<float>((1 << 8 * size) - 1) : 1.0F;
}

void decodeNumbers(const char* bytes, NumberType type, std::span<float> into)
{
    decode(bytes, type, into);
}

void decodeNumbers(const char* bytes, NumberType type, std::span<double> into)
{
    decode(bytes, type, into);
}

std::optional<double> numberAt(std::string_view bytes, std::int64_t offset, NumberType type)
{
    if (offset < 0 || offset > std::ssize(bytes) - type.size)
        return std::nullopt;
    double number = 0;
    decodeNumbers(bytes.data() + offset, type, {&number, 1});
    return number;
}

bool allFinite(std::span<const float> values)
{
    // Without a branch, so that it runs on vectors.
    constexpr std::uint32_t exponent = 0x7F800000;
    std::uint32_t faults = 0;
    for (const float value : values)
        faults |= (std::bit_cast<std::uint32_t>(value) & exponent) == exponent ? 1 : 0;
    return faults == 0;
}

} // namespace strata::data

#include "data/formats/Npy.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "data/formats/Unicode.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace strata::data {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// What follows a key in the header, which is a Python dictionary.
std::string_view after(std::string_view header, std::string_view key, const std::string& name)
{
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos)
        throw InputError("{}: the array's header is damaged: it has no {}.", name, key);
    return trimmed(header.substr(colon + 1));
}

std::vector<std::int64_t> readSizes(std::string_view text, const std::string& name)
{
    constexpr std::size_t mostAxes = 32;
    std::vector<std::int64_t> sizes;
    text = text.substr(0, text.find(')'));
    while (text.find_first_not_of("(, L") != std::string_view::npos) {
        text.remove_prefix(text.find_first_not_of("(, L"));
        const auto [end, error] = std::from_chars(text.begin(), text.end(), sizes.emplace_back());
        if (error != std::errc() || sizes.back() < 0 || sizes.size() > mostAxes)
            throw InputError("{}: the array's header is damaged: its shape cannot be read.", name);
        text.remove_prefix(end - text.begin());
    }
    return sizes.empty() ? std::vector<std::int64_t>{1} : sizes;
}

struct Element {
    NumberType type;
    Array::Holds holds = Array::Holds::Numbers;
    int characters = 0;
};

Element readElement(std::string_view text, const std::string& name)
{
    using enum NumberType::Kind;
    text = text.substr(0, text.find_first_of("'\"", 1));
    const char code = text.size() > 2 ? text[2] : '?';
    if (code == 'O')
        throw InputError("{}: it holds pickled Python objects. Save an array of numbers, all of one shape.", name);

    int size = 0;
    std::from_chars(text.begin() + std::min<std::size_t>(3, text.size()), text.end(), size);
    const std::endian order = text.size() > 1 && text[1] == '>' ? std::endian::big : std::endian::little;
    Element element{.type = {Unsigned, 0}};
    switch (code) {
    case 'u': element = {{Unsigned, size, order}}; break;
    case 'i': element = {{Signed, size, order}}; break;
    case 'f': element = {{Float, size, order}}; break;
    case 'b': element = {{Unsigned, size}, Array::Holds::Flags}; break;
    case 'S': element = {{Unsigned, 1}, Array::Holds::Texts, size}; break;
    case 'U': element = {{Unsigned, 4, order}, Array::Holds::Texts, size}; break;
    default: break;
    }
    if (!element.type.isSupported())
        throw InputError("{}: its type is not supported. Save plain integers or floats.", name);
    return element;
}

/// The same array with its last axis fastest, where the file has its first axis fastest.
Array fromFortranOrder(Array array, const std::vector<std::int64_t>& sizes, std::int64_t elementBytes)
{
    const std::int64_t total = array.count * array.stride;
    if (total > (1 << 24) && total > availableMemory() / 3) {
        throw InputError("{}: an array this large must be in C order. Save numpy.ascontiguousarray() of it.",
                         array.bytes.name());
    }
    const std::string stored = array.bytes.read(array.offset, total);
    std::string ordered(total, '\0');
    for (std::int64_t from = 0; from < total / elementBytes; ++from) {
        std::int64_t to = 0;
        std::int64_t rest = from;
        for (const std::int64_t size : sizes) {
            to = to * size + rest % size;
            rest /= size;
        }
        stored.copy(&ordered[to * elementBytes], elementBytes, from * elementBytes);
    }
    array.bytes = Bytes::inMemory(std::move(ordered), array.bytes.name());
    array.offset = 0;
    return array;
}

} // namespace

bool isNpy(std::string_view head)
{
    return head.starts_with(magic);
}

Array openNpy(const Bytes& bytes)
{
    const std::string& name = bytes.name();
    const std::string start = bytes.read(0, 12);
    if (!isNpy(start))
        throw InputError("{}: this is not a NumPy array.", name);
    const NumberType lengthType{.size = start[6] == 1 ? 2 : 4};
    const auto length = static_cast<std::int64_t>(*numberAt(start, 8, lengthType));
    if (length > maxLineBytes)
        throw InputError("{}: the array's header is damaged: it is too long.", name);

    const std::string header = bytes.read(8 + lengthType.size, length);
    const Element element = readElement(after(header, "descr", name), name);
    const std::vector<std::int64_t> sizes = readSizes(after(header, "shape", name), name);
    std::vector<std::int64_t> storedSizes = sizes;
    if (element.holds == Array::Holds::Texts)
        storedSizes.push_back(element.characters);

    Array array = Array::packed(bytes, element.type, storedSizes, 8 + lengthType.size + length);
    array.holds = element.holds;
    if (sizes.size() > 1 && after(header, "fortran_order", name).starts_with("True"))
        return fromFortranOrder(array, sizes, element.type.size * std::max(element.characters, 1));
    return array;
}

std::string npyHeader(std::string_view type, const std::vector<std::int64_t>& sizes)
{
    // Its size does not depend on the numbers, so that a writer can put the count in last.
    constexpr std::size_t length = 246;
    return fmt::format(
        "{}\x01{}{}{}{:<{}}\n", magic, '\0', static_cast<char>(length), '\0',
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, fmt::join(sizes, ", ")),
        length - 1);
}

} // namespace strata::data

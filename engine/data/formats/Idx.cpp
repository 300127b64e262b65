#include "data/formats/Idx.h"

#include "core/Error.h"

#include <map>

namespace strata::data {
namespace {

const std::map<char, std::string_view>& typeNames()
{
    static const std::map<char, std::string_view> names{{0x08, "uint8"}, {0x09, "int8"},    {0x0B, "int16"},
                                                        {0x0C, "int32"}, {0x0D, "float32"}, {0x0E, "float64"}};
    return names;
}

} // namespace

bool isIdx(std::string_view head)
{
    return head.size() >= 4 && head[0] == 0 && head[1] == 0 && typeNames().contains(head[2]) && head[3] >= 1 &&
           head[3] <= 5;
}

Array openIdx(const std::filesystem::path& file, const Progress& progress)
{
    Bytes bytes = Bytes::open(file, progress);
    const std::string magic = bytes.read(0, 4);
    if (!isIdx(magic))
        throw InputError("{}: this is not an IDX file.", bytes.name());

    std::vector<double> sizes(static_cast<unsigned char>(magic[3]));
    const std::string header = bytes.read(4, 4 * std::ssize(sizes));
    decodeNumbers(header.data(), NumberType::named("uint32", std::endian::big), std::span(sizes));
    return Array::packed(std::move(bytes), NumberType::named(typeNames().at(magic[2]), std::endian::big),
                         std::vector<std::int64_t>(sizes.begin(), sizes.end()), 4 + std::ssize(header));
}

} // namespace strata::data

#include "data/formats/Nifti.h"

#include "core/Error.h"
#include "data/formats/Array.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata::data {
namespace {

/// Where one version of the header keeps what is needed here.
struct Layout {
    int headerBytes;
    int magicAt;
    std::string_view magic;
    int datatypeAt;
    int sizesAt;
    std::string_view sizeType;
    /// The offset of the voxels, which the slope and the intercept follow.
    int offsetAt;
    std::string_view offsetType;
    std::string_view slopeType;
};

constexpr Layout version1{348, 344, "n+1", 70, 40, "int16", 108, "float32", "float32"};
constexpr Layout version2{540, 4, "n+2", 12, 16, "int64", 168, "int64", "float64"};

struct Header {
    std::string_view bytes;
    Layout layout;
    std::endian order;

    /// The number at `index` of those that start at `offset`.
    double field(int offset, std::string_view typeName, int index = 0) const
    {
        const NumberType type = NumberType::named(typeName, order);
        return *numberAt(bytes, offset + index * type.size, type);
    }
};

std::optional<Header> findHeader(std::string_view head)
{
    for (const Layout& layout : {version1, version2}) {
        if (std::ssize(head) < layout.headerBytes || !head.substr(layout.magicAt).starts_with(layout.magic))
            continue;
        for (const std::endian order : {std::endian::little, std::endian::big}) {
            if (const Header header{head, layout, order}; header.field(0, "int32") == layout.headerBytes)
                return header;
        }
    }
    return std::nullopt;
}

NumberType voxelType(const Header& header, const std::string& name)
{
    static const std::map<double, std::string_view> names{
        {2, "uint8"},  {4, "int16"},    {8, "int32"},    {16, "float32"}, {64, "float64"},
        {256, "int8"}, {512, "uint16"}, {768, "uint32"}, {1024, "int64"}, {1280, "uint64"}};
    const double code = header.field(header.layout.datatypeAt, "int16");
    if (!names.contains(code))
        throw InputError("{}: the NIfTI datatype {} is not supported. Save plain integers or floats.", name, code);
    return NumberType::named(names.at(code), header.order);
}

/// [channels, k, j, i], as it is stored.
Shape storedShape(const Header& header, const std::string& name)
{
    const auto size = [&](int axis) {
        return static_cast<std::int64_t>(
            std::clamp(header.field(header.layout.sizesAt, header.layout.sizeType, axis), -1e15, 1e15));
    };
    if (size(0) < 1 || size(0) > 7)
        throw InputError("{}: the NIfTI header is damaged: it gives {} axes.", name, size(0));
    std::vector<std::int64_t> sizes;
    for (int axis = std::max(static_cast<int>(size(0)), 3); axis >= 1; --axis)
        sizes.push_back(axis <= size(0) ? size(axis) : 1);
    const Shape all = checkedShape(sizes, name);
    Shape shape(all.end() - 3, all.end());
    shape.insert(shape.begin(), static_cast<int>(elementCount(all) / elementCount(shape)));
    return shape;
}

} // namespace

bool isNifti(std::string_view head)
{
    return findHeader(head).has_value();
}

Sample readNifti(const std::filesystem::path& file)
{
    const std::string name = file.string();
    const std::string head = headOf(file, niftiHeadBytes);
    const std::optional<Header> header = findHeader(head);
    if (!header)
        throw InputError("{}: this is not a NIfTI volume.", name);
    const Layout& layout = header->layout;
    const NumberType type = voxelType(*header, name);
    const Shape shape = storedShape(*header, name);

    constexpr std::int64_t mostExtensionBytes = 1 << 28;
    const double start = header->field(layout.offsetAt, layout.offsetType);
    if (std::isnan(start) || start < 0 || start > mostExtensionBytes)
        throw InputError("{}: the NIfTI header is damaged: its voxels start at byte {}.", name, start);
    const auto offset = std::max<std::int64_t>(static_cast<std::int64_t>(start), layout.headerBytes + 4);
    const std::int64_t end = offset + elementCount(shape) * type.size;
    const Bytes bytes = Bytes::open(file, {}, 2 * end);
    if (bytes.size() < end)
        throw InputError("{}: the volume is truncated. It has {} of {} bytes.", name, bytes.size(), end);
    Sample sample = channelsLast(Array{.bytes = bytes, .type = type, .shape = shape, .offset = offset}.sample(0));

    const int slopeAt = layout.offsetAt + NumberType::named(layout.offsetType, header->order).size;
    const double slope = header->field(slopeAt, layout.slopeType);
    const double stated = header->field(slopeAt, layout.slopeType, 1);
    const double intercept = std::isfinite(stated) ? stated : 0;
    if (std::isfinite(slope) && slope != 0 && (slope != 1 || intercept != 0)) {
        for (float& value : sample.values)
            value = static_cast<float>(value * slope + intercept);
        sample.white = 1;
    }
    return sample;
}

} // namespace strata::data

#include "data/formats/Nifti.h"

#include "core/Error.h"
#include "data/formats/Array.h"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

// nifti_clib reads the header. The voxels do not go through it: it would turn NaN into 0, print its complaints, and
// find a file only by its ending.
namespace strata::data {
namespace {

using NiftiImage = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

/// 1 or 2 for a file that holds both a header and voxels, and otherwise 0.
int niftiVersion(std::string_view head)
{
    static std::once_flag silenced;
    std::call_once(silenced, [] { nifti_set_debug_level(0); });

    const int version = head.size() >= sizeof(nifti_1_header) ? nifti_header_version(head.data(), head.size()) : 0;
    if (version == 1 && head.substr(offsetof(nifti_1_header, magic)).starts_with("n+"))
        return 1;
    const bool isWhole = head.size() >= sizeof(nifti_2_header);
    return version == 2 && isWhole && head.substr(offsetof(nifti_2_header, magic)).starts_with("n+") ? 2 : 0;
}

NumberType voxelType(int code, std::endian order, const std::string& name)
{
    static const std::map<int, std::string_view> names{
        {DT_UINT8, "uint8"},     {DT_INT8, "int8"},      {DT_UINT16, "uint16"}, {DT_INT16, "int16"},
        {DT_UINT32, "uint32"},   {DT_INT32, "int32"},    {DT_UINT64, "uint64"}, {DT_INT64, "int64"},
        {DT_FLOAT32, "float32"}, {DT_FLOAT64, "float64"}};
    if (!names.contains(code))
        throw InputError("{}: the NIfTI datatype {} is not supported. Save plain integers or floats.", name, code);
    return NumberType::named(names.at(code), order);
}

/// [channels, k, j, i], as it is stored.
template <typename Header>
Shape storedShape(const Header& header, const std::string& name)
{
    const std::int64_t axes = header.dim[0];
    if (axes < 1 || axes > 7)
        throw InputError("{}: the NIfTI header is damaged: it gives {} axes.", name, axes);
    std::vector<std::int64_t> sizes(std::max<std::int64_t>(axes, 3), 1);
    for (int axis = 1; axis <= axes; ++axis)
        sizes.end()[-axis] = header.dim[axis];
    const Shape all = checkedShape(sizes, name);
    Shape shape(all.end() - 3, all.end());
    shape.insert(shape.begin(), static_cast<int>(elementCount(all) / elementCount(shape)));
    return shape;
}

/// Empty if the matrix is degenerate.
std::string orientationOf(const nifti_dmat44& toWorld)
{
    for (int row = 0; row < 3; ++row) {
        if (!std::isfinite(toWorld.m[row][0] + toWorld.m[row][1] + toWorld.m[row][2]))
            return {};
    }
    int i = 0;
    int j = 0;
    int k = 0;
    nifti_dmat44_to_orientation(toWorld, &i, &j, &k);
    if (i == 0 || j == 0 || k == 0)
        return {};
    constexpr std::string_view ends = "RLAPSI"; // Of NIFTI_L2R to NIFTI_S2I.
    return {ends[i - NIFTI_L2R], ends[j - NIFTI_L2R], ends[k - NIFTI_L2R]};
}

Geometry geometryOf(const nifti_image& image)
{
    Geometry geometry{.spacing = {image.dz, image.dy, image.dx}};
    const double small = image.xyz_units == NIFTI_UNITS_MICRON ? 0.001 : 1;
    for (double& step : geometry.spacing)
        step = std::abs(step) * (image.xyz_units == NIFTI_UNITS_METER ? 1000 : small);
    if (image.sform_code > 0)
        geometry.orientation = orientationOf(image.sto_xyz);
    if (geometry.orientation.empty() && image.qform_code > 0)
        geometry.orientation = orientationOf(image.qto_xyz);
    return geometry;
}

template <typename Header>
Sample readVolume(const std::filesystem::path& file, std::string_view head, int version,
                  nifti_image* (*interpret)(Header, const char*))
{
    using enum std::endian;
    Header header{};
    head.copy(reinterpret_cast<char*>(&header), sizeof header);
    const bool isSwapped = header.sizeof_hdr != static_cast<int>(sizeof header);
    if (isSwapped)
        swap_nifti_header(&header, version);

    // These come first, as the library tells of their faults only by printing.
    const std::string name = file.string();
    const NumberType type = voxelType(header.datatype, (native == little) == isSwapped ? big : little, name);
    const Shape shape = storedShape(header, name);
    constexpr double mostExtensionBytes = 1 << 28;
    const auto start = static_cast<double>(header.vox_offset);
    if (std::isnan(start) || start < 0 || start > mostExtensionBytes)
        throw InputError("{}: the NIfTI header is damaged: its voxels start at byte {}.", name, start);
    const NiftiImage image(interpret(header, nullptr), nifti_image_free);
    if (!image)
        throw InputError("{}: the NIfTI header is damaged.", name);

    const auto offset = std::max<std::int64_t>(static_cast<std::int64_t>(start), sizeof header + 4);
    const std::int64_t end = offset + elementCount(shape) * type.size;
    const Bytes bytes = Bytes::open(file, {}, 2 * end);
    if (bytes.size() < end)
        throw InputError("{}: the volume is truncated. It has {} of {} bytes.", name, bytes.size(), end);
    Sample sample = channelsLast(Array{.bytes = bytes, .type = type, .shape = shape, .offset = offset}.sample(0));
    sample.kind = Sample::Kind::Scan;
    sample.geometry = geometryOf(*image);

    if (image->scl_slope != 0 && (image->scl_slope != 1 || image->scl_inter != 0)) {
        for (float& value : sample.values)
            value = static_cast<float>(value * image->scl_slope + image->scl_inter);
        sample.white = 1;
    }
    return sample;
}

} // namespace

bool isNifti(std::string_view head)
{
    return niftiVersion(head) != 0;
}

Sample readNifti(const std::filesystem::path& file)
{
    const std::string head = headOf(file, niftiHeadBytes);
    switch (niftiVersion(head)) {
    case 1: return readVolume(file, head, 1, nifti_convert_n1hdr2nim);
    case 2: return readVolume(file, head, 2, nifti_convert_n2hdr2nim);
    default: throw InputError("{}: this is not a NIfTI volume.", file.string());
    }
}

} // namespace strata::data

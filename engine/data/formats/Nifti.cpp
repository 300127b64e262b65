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
std::string lettersOf(const nifti_dmat44& toWorld)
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

std::array<double, 3> centreOf(const nifti_image& image, const nifti_dmat44& toWorld, double millimetres)
{
    const auto middle = [](std::int64_t size) { return static_cast<double>(std::max<std::int64_t>(size, 1) - 1) / 2; };
    std::array<double, 3> centre{};
    for (int row = 0; row < 3; ++row) {
        const double* step = toWorld.m[row];
        centre.at(row) = millimetres * (step[0] * middle(image.nx) + step[1] * middle(image.ny) +
                                        step[2] * middle(image.nz) + step[3]);
    }
    return centre;
}

Geometry geometryOf(const nifti_image& image)
{
    Geometry geometry{.spacing = {image.dz, image.dy, image.dx}};
    const double small = image.xyz_units == NIFTI_UNITS_MICRON ? 0.001 : 1;
    const double millimetres = image.xyz_units == NIFTI_UNITS_METER ? 1000 : small;
    for (double& step : geometry.spacing)
        step = std::abs(step) * millimetres;
    const bool hasSform = image.sform_code > 0 && !lettersOf(image.sto_xyz).empty();
    const nifti_dmat44& toWorld = hasSform ? image.sto_xyz : image.qto_xyz;
    if (hasSform || image.qform_code > 0)
        geometry.orientation = lettersOf(toWorld);
    if (!geometry.orientation.empty())
        geometry.centre = centreOf(image, toWorld, millimetres);
    return geometry;
}

/// Calls `use(header, isSwapped)` with the header of either version, in this machine's byte order.
template <typename Use>
auto withHeader(std::string_view head, Use use)
{
    const auto parse = [&](auto header, int version) {
        head.copy(reinterpret_cast<char*>(&header), sizeof header);
        const bool isSwapped = header.sizeof_hdr != static_cast<int>(sizeof header);
        if (isSwapped)
            swap_nifti_header(&header, version);
        return use(header, isSwapped);
    };
    return niftiVersion(head) == 1 ? parse(nifti_1_header{}, 1) : parse(nifti_2_header{}, 2);
}

nifti_image* interpreted(const nifti_1_header& header)
{
    return nifti_convert_n1hdr2nim(header, nullptr);
}

nifti_image* interpreted(const nifti_2_header& header)
{
    return nifti_convert_n2hdr2nim(header, nullptr);
}

/// What a sound header says.
struct NiftiLayout {
    NumberType type;
    Shape shape;
    std::int64_t offset;
    NiftiImage image;
};

NiftiLayout layoutOfNifti(const std::filesystem::path& file)
{
    const std::string head = headOf(file, niftiHeadBytes);
    const std::string name = file.string();
    if (niftiVersion(head) == 0)
        throw InputError("{}: this is not a NIfTI volume.", name);
    return withHeader(head, [&](const auto& header, bool isSwapped) {
        using enum std::endian;
        // These come first, as the library tells of their faults only by printing.
        const NumberType type = voxelType(header.datatype, (native == little) == isSwapped ? big : little, name);
        const Shape shape = storedShape(header, name);
        constexpr double mostExtensionBytes = 1 << 28;
        const auto start = static_cast<double>(header.vox_offset);
        if (std::isnan(start) || start < 0 || start > mostExtensionBytes)
            throw InputError("{}: the NIfTI header is damaged: its voxels start at byte {}.", name, start);
        NiftiImage image(interpreted(header), nifti_image_free);
        if (!image)
            throw InputError("{}: the NIfTI header is damaged.", name);
        const auto offset = std::max<std::int64_t>(static_cast<std::int64_t>(start), sizeof header + 4);
        return NiftiLayout{type, shape, offset, std::move(image)};
    });
}

template <typename Header>
std::string asLabelHeader(Header header, int voxelBytes)
{
    constexpr int extensionFlags = 4;
    header.dim[0] = header.dim[0] > 3 ? 3 : header.dim[0];
    std::fill(header.dim + header.dim[0] + 1, std::end(header.dim), 1);
    header.datatype = voxelBytes == 1 ? DT_UINT8 : voxelBytes == 2 ? DT_INT16 : DT_INT32;
    header.bitpix = static_cast<std::int16_t>(8 * voxelBytes);
    header.vox_offset = sizeof header + extensionFlags;
    header.scl_slope = 1;
    header.scl_inter = header.cal_min = header.cal_max = 0;
    header.intent_code = NIFTI_INTENT_NONE;
    const auto erase = [](auto&... texts) { (std::ranges::fill(texts, '\0'), ...); };
    erase(header.descrip, header.aux_file, header.intent_name);
    if constexpr (std::is_same_v<Header, nifti_1_header>)
        erase(header.db_name);
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(extensionFlags, '\0');
}

nifti_dmat44 matrixOf(const Affine& affine)
{
    nifti_dmat44 matrix{};
    for (std::size_t row = 0; row < affine.size(); ++row)
        std::ranges::copy(affine[row], matrix.m[row]);
    matrix.m[3][3] = 1;
    return matrix;
}

/// The qform cannot hold the shear of a tilted gantry, so there the slices stand straight above the first.
template <typename Header>
void placeHeader(Header& header, const Affine& toWorld, double sliceSpacing)
{
    std::ranges::copy(toWorld[0], header.srow_x);
    std::ranges::copy(toWorld[1], header.srow_y);
    std::ranges::copy(toWorld[2], header.srow_z);
    nifti_dmat44 straight = matrixOf(toWorld);
    for (std::size_t row = 0; row < 3; ++row) {
        const auto& next = toWorld[(row + 1) % 3];
        const auto& last = toWorld[(row + 2) % 3];
        straight.m[row][2] = next[0] * last[1] - last[0] * next[1];
    }
    std::array<double, 10> parts{};
    auto& [b, c, d, x, y, z, width, height, depth, handedness] = parts;
    nifti_dmat44_to_quatern(straight, &b, &c, &d, &x, &y, &z, &width, &height, &depth, &handedness);
    std::tie(header.quatern_b, header.quatern_c, header.quatern_d) = std::tuple(b, c, d);
    std::tie(header.qoffset_x, header.qoffset_y, header.qoffset_z) = std::tuple(x, y, z);
    std::ranges::copy(std::array{handedness, width, height, sliceSpacing > 0 ? sliceSpacing : 1}, header.pixdim);
    header.sform_code = header.qform_code = NIFTI_XFORM_SCANNER_ANAT;
}

template <typename Header>
std::string freshLabelHeader(Header* made, const Geometry& geometry, int voxelBytes)
{
    const std::unique_ptr<Header, void (*)(void*)> header(made, std::free);
    if (!header)
        throw std::bad_alloc();
    if (geometry.toWorld)
        placeHeader(*header, *geometry.toWorld, geometry.spacing[0]);
    else if (std::ranges::min(geometry.spacing) > 0)
        std::ranges::reverse_copy(geometry.spacing, header->pixdim + 1);
    if (std::ranges::max(geometry.spacing) > 0)
        header->xyzt_units = NIFTI_UNITS_MM;
    return asLabelHeader(*header, voxelBytes);
}

} // namespace

bool isNifti(std::string_view head)
{
    return niftiVersion(head) != 0;
}

Sample readNifti(const std::filesystem::path& file)
{
    const auto [type, shape, offset, image] = layoutOfNifti(file);
    const std::int64_t end = offset + elementCount(shape) * type.size;
    const Bytes bytes = Bytes::open(file, {}, 2 * end);
    if (bytes.size() < end)
        throw InputError("{}: the volume is truncated. It has {} of {} bytes.", file.string(), bytes.size(), end);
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

Geometry readNiftiGeometry(const std::filesystem::path& file)
{
    return geometryOf(*layoutOfNifti(file).image);
}

std::string orientationOf(const Affine& toWorld)
{
    return lettersOf(matrixOf(toWorld));
}

std::string niftiLabelHeader(std::string_view head, const Geometry& geometry, const std::array<int, 3>& sizes,
                             int voxelBytes)
{
    if (isNifti(head))
        return withHeader(head, [&](const auto& header, bool) { return asLabelHeader(header, voxelBytes); });
    const std::array<std::int64_t, 8> axes{3, sizes[2], sizes[1], sizes[0], 1, 1, 1, 1};
    return std::ranges::max(sizes) <= INT16_MAX
               ? freshLabelHeader(nifti_make_new_n1_header(axes.data(), DT_UINT8), geometry, voxelBytes)
               : freshLabelHeader(nifti_make_new_n2_header(axes.data(), DT_UINT8), geometry, voxelBytes);
}

} // namespace strata::data

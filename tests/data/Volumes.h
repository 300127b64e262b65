#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// Volumes that know how they lie, and TIFF files with several images.
namespace strata::test {

/// Gives a NIfTI-1 file an sform whose i, j and k point as the letters say, in steps of 1, 2 and 3 millimetres.
std::string withSform(std::string nifti, std::string_view orientation);

struct TiffImage {
    std::uint16_t width = 1;
    std::uint16_t height = 1;
    std::vector<std::uint16_t> values;
    /// Beside or in place of those of plain 16-bit grey.
    std::map<std::uint16_t, std::uint16_t> tags;
    std::string description;
};

std::string tiffBytes(const std::vector<TiffImage>& images);

} // namespace strata::test

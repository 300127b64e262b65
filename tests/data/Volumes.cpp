#include "Volumes.h"

#include "Fixtures.h"

namespace strata::test {

std::string withSform(std::string nifti, std::string_view orientation)
{
    std::vector<float> rows(12);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t end = std::string_view("RLAPSI").find(orientation[axis]);
        rows[end / 2 * 4 + axis] = static_cast<float>(axis + 1) * (end % 2 == 0 ? 1.0F : -1.0F);
    }
    nifti.replace(76, 16, bytesOf<float>({1, 1, 2, 3}));
    nifti.replace(254, 2, bytesOf<std::int16_t>({1}));
    return nifti.replace(280, 48, bytesOf(rows));
}

std::string tiffBytes(const std::vector<TiffImage>& images)
{
    enum Tag : std::uint16_t { Width = 256, Height, Bits, Photometric = 262, StripOffset = 273, StripBytes = 279 };
    constexpr std::uint16_t description = 270;
    std::string file("II*\0", 4);
    std::size_t link = file.size();
    file.append(4, '\0');
    for (const TiffImage& image : images) {
        std::map<std::uint16_t, std::uint16_t> tags = image.tags;
        tags.insert({{Width, image.width},
                     {Height, image.height},
                     {Bits, 16},
                     {Photometric, 1},
                     {StripOffset, static_cast<std::uint16_t>(file.size())},
                     {StripBytes, static_cast<std::uint16_t>(2 * image.values.size())}});
        file += bytesOf(image.values);
        if (!image.description.empty())
            tags[description] = static_cast<std::uint16_t>(file.size());
        file += image.description + '\0';
        file.replace(link, 4, bytesOf<std::uint32_t>({static_cast<std::uint32_t>(file.size())}));
        file += bytesOf<std::uint16_t>({static_cast<std::uint16_t>(tags.size())});
        const auto length = static_cast<std::uint16_t>(image.description.size() + 1);
        for (const auto& [tag, value] : tags) {
            file += tag == description ? bytesOf<std::uint16_t>({tag, 2, length, 0, value, 0})
                                       : bytesOf<std::uint16_t>({tag, 3, 1, 0, value, 0});
        }
        link = file.size();
        file.append(4, '\0');
    }
    return file;
}

} // namespace strata::test

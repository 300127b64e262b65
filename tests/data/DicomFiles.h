#pragma once

#include "data/Fixtures.h"

#include <fmt/ranges.h>

namespace strata::test {

/// One image in the implicit little-endian syntax, without a preamble.
struct DicomImage {
    /// Axial, of 2×3 unsigned pixels that lie 0.5 and 0.25 mm apart. They start at `first`, and rise by 1.
    DicomImage(double z, std::uint16_t first, const std::string& series = "1.2.3")
    {
        set(0x0008'0016, "1.2.840.10008.5.1.4.1.1.2").set(0x0008'0018, fmt::format("{}.{}", series, first));
        set(0x0008'0060, "CT").set(0x0020'000D, series + ".1").set(0x0020'000E, series);
        set(0x0020'0032, fmt::format(R"(10\20\{})", z)).set(0x0020'0037, R"(1\0\0\0\1\0)");
        set(0x0028'0004, "MONOCHROME2").set(0x0028'0030, R"(0.5\0.25)");
        for (const auto& [tag, value] : std::map<std::uint32_t, std::uint16_t>{{0x0028'0002, 1},
                                                                               {0x0028'0010, 2},
                                                                               {0x0028'0011, 3},
                                                                               {0x0028'0100, 16},
                                                                               {0x0028'0101, 12},
                                                                               {0x0028'0102, 11},
                                                                               {0x0028'0103, 0}})
            set(tag, bytesOf(std::vector{value}));
        std::vector<std::uint16_t> pixels(6);
        for (std::uint16_t& pixel : pixels)
            pixel = first++;
        set(0x7FE0'0010, bytesOf(pixels));
    }

    DicomImage& set(std::uint32_t tag, std::string value)
    {
        const bool isUid = value.starts_with("1.2.");
        attributes[tag] = value.size() % 2 == 0 ? std::move(value) : value + (isUid ? '\0' : ' ');
        return *this;
    }

    std::string bytes() const
    {
        std::string all;
        for (const auto& [tag, value] : attributes)
            all +=
                bytesOf(std::vector<std::uint32_t>{tag << 16 | tag >> 16, static_cast<std::uint32_t>(value.size())}) +
                value;
        return all;
    }

    std::map<std::uint32_t, std::string> attributes;
};

} // namespace strata::test

#pragma once

#include <array>
#include <cstdint>

/// What Strata and its DICOM decoder say to each other, as the bytes of these values. A request is a DicomRequest and
/// a path that ends in 0. The reply is a DicomHeader and, without a fault, its frames or else its values as floats.
namespace strata::data {

enum class DicomRequest : char { Frames = 'f', Values = 'v' };

enum class DicomFault : std::int32_t { None, NoPixels, Unreadable, Damaged, Truncated, TooLarge, Undecodable };

constexpr std::int32_t maxDicomFrames = 100'000;

/// These are hashes, so that no name or id ever reaches Strata's own memory. All are 0 where nothing is known.
struct Patient {
    /// Of the id or else the name, unless that is a placeholder. A short id could be guessed from it: never store it.
    std::uint64_t id = 0;
    /// Of the id, the name and the birth date together.
    std::uint64_t pseudonym = 0;
    std::uint64_t study = 0;
};

struct DicomHeader {
    DicomFault fault = DicomFault::None;
    std::int32_t frames = 0;
    std::int32_t rows = 0;
    std::int32_t columns = 0;
    std::int32_t channels = 0;
    /// A segmentation or a dose, which lies beside the scan that it was made from.
    std::int32_t isDerived = 0;
    /// Hashes of the UIDs.
    std::uint64_t series = 0;
    std::uint64_t instance = 0;
    Patient patient;
    /// It orders the images at one place: by time, acquisition, echo and instance number.
    std::array<double, 4> rank{};
};

/// In millimetres of the patient's LPS space. What the file does not say is NaN.
struct DicomFrame {
    /// Of the first pixel.
    std::array<double, 3> position;
    /// Where a row points, and then a column.
    std::array<double, 6> directions;
    /// Between slices as the file claims it, between rows, and between columns.
    std::array<double, 3> spacing;
};

} // namespace strata::data

#include "data/dicom/Pixels.h"

#include <gdcmLookupTable.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace strata::dicom {
namespace {

using Photometric = gdcm::PhotometricInterpretation;

namespace tags {
constexpr Tag intercept = 0x0028'1052;
constexpr Tag slope = 0x0028'1053;
constexpr Tag redDescriptor = 0x0028'1101;
constexpr Tag redEntries = 0x0028'1201;
constexpr Tag valueTransformation = 0x0028'9145;
} // namespace tags

void require(bool holds)
{
    if (!holds)
        throw std::runtime_error("undecodable");
}

template <typename Number>
Number numberAt(const std::vector<char>& bytes, std::size_t index)
{
    Number number;
    std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
    return number;
}

void convertToRgb(float* ybr, double white)
{
    const double middle = (white + 1) / 2;
    const double luma = ybr[0];
    const double blue = ybr[1] - middle;
    const double red = ybr[2] - middle;
    for (const double level : {luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue})
        *ybr++ = static_cast<float>(std::clamp(std::round(level), 0.0, white));
}

} // namespace

Pixels::Pixels(const gdcm::Pixmap& pixmap, const gdcm::DataSet& file, const data::DicomHeader& header)
    : m_format(pixmap.GetPixelFormat()),
      m_photometric(pixmap.GetPhotometricInterpretation()),
      m_isPlanar(pixmap.GetPlanarConfiguration() == 1),
      m_pixels(static_cast<std::size_t>(header.rows) * header.columns)
{
    const int samples = m_photometric == Photometric::PALETTE_COLOR ? 1 : header.channels;
    const int bits = m_format.GetBitsAllocated();
    require(std::cmp_equal(pixmap.GetRows(), header.rows) && std::cmp_equal(pixmap.GetColumns(), header.columns) &&
            m_format.GetSamplesPerPixel() == samples);
    require(bits == 1 || bits == 8 || bits == 16 || bits == 32 || m_format == gdcm::PixelFormat::FLOAT64);
    require(m_format.GetBitsStored() > 0 && m_format.GetBitsStored() <= bits);
    const std::size_t needed = (m_pixels * samples * header.frames * bits + 7) / 8;
    // GDCM would fill up what is too short.
    const gdcm::ByteValue* plain = pixmap.GetDataElement().GetByteValue();
    require(!plain || plain->GetLength() >= (m_photometric == Photometric::YBR_FULL_422 ? needed * 2 / 3 : needed));
    m_bytes.resize(pixmap.GetBufferLength());
    require(m_bytes.size() >= needed && pixmap.GetBuffer(m_bytes.data()));

    if (m_photometric == Photometric::PALETTE_COLOR)
        readPalette(pixmap, file);
    const FrameAttributes attributes(file);
    for (int index = 0; index < header.frames; ++index) {
        const double slope = attributes.number(index, tags::valueTransformation, tags::slope, 0, 1);
        m_rescales.push_back(
            {slope == 0 ? 1 : slope, attributes.number(index, tags::valueTransformation, tags::intercept, 0, 0)});
    }
}

/// At the palette's own depth, which GDCM cuts to that of the indices. Only a segmented palette is left to it.
void Pixels::readPalette(const gdcm::Pixmap& pixmap, const gdcm::DataSet& file)
{
    const int count = shortOf(file, tags::redDescriptor);
    m_palette.resize(count == 0 ? 65536 : count);
    m_firstEntry = shortOf(file, tags::redDescriptor, 1);
    if (m_format.GetPixelRepresentation() == 1)
        m_firstEntry = static_cast<std::int16_t>(m_firstEntry);
    for (int channel = 0; channel < 3; ++channel) {
        const std::string_view given = bytesOf(file, tags::redEntries + channel);
        std::vector<char> entries(given.begin(), given.end());
        if (entries.empty()) {
            unsigned length = 0;
            entries.resize(2 * 65536);
            pixmap.GetLUT().GetLUT(static_cast<gdcm::LookupTable::LookupTableType>(channel),
                                   reinterpret_cast<unsigned char*>(entries.data()), length);
            entries.resize(length);
        }
        require(entries.size() >= m_palette.size());
        const bool areWide = entries.size() >= 2 * m_palette.size();
        for (std::size_t index = 0; index < m_palette.size(); ++index)
            m_palette[index].at(channel) =
                areWide ? numberAt<std::uint16_t>(entries, index) : numberAt<std::uint8_t>(entries, index);
    }
}

double Pixels::stored(std::size_t sample) const
{
    std::int64_t whole = 0;
    switch (m_format.GetBitsAllocated()) {
    case 1: return (numberAt<std::uint8_t>(m_bytes, sample / 8) >> sample % 8) & 1;
    case 8: whole = numberAt<std::uint8_t>(m_bytes, sample); break;
    case 16: whole = numberAt<std::uint16_t>(m_bytes, sample); break;
    case 32:
        if (m_format == gdcm::PixelFormat::FLOAT32)
            return numberAt<float>(m_bytes, sample);
        whole = numberAt<std::uint32_t>(m_bytes, sample);
        break;
    default: return numberAt<double>(m_bytes, sample);
    }
    // The unused bits may hold anything.
    const std::int64_t range = std::int64_t{1} << m_format.GetBitsStored();
    whole &= range - 1;
    return static_cast<double>(m_format.GetPixelRepresentation() == 1 && whole >= range / 2 ? whole - range : whole);
}

std::vector<float> Pixels::frame(int index) const
{
    const std::size_t samples = m_format.GetSamplesPerPixel();
    const std::size_t first = index * m_pixels * samples;
    const double white = std::exp2(m_format.GetBitsStored()) - 1;
    const double ends = m_format.GetPixelRepresentation() == 1 ? -1 : white;
    const auto [slope, intercept] = m_rescales[index];
    std::vector<float> values(m_pixels * (m_palette.empty() ? samples : 3));
    for (std::size_t pixel = 0; pixel < m_pixels; ++pixel) {
        if (!m_palette.empty()) {
            const double entry =
                std::clamp(stored(first + pixel) - m_firstEntry, 0.0, static_cast<double>(m_palette.size() - 1));
            std::ranges::copy(m_palette[static_cast<std::size_t>(entry)], &values[3 * pixel]);
        } else if (samples == 1) {
            const double value = stored(first + pixel);
            values[pixel] = static_cast<float>(
                (m_photometric == Photometric::MONOCHROME1 ? ends - value : value) * slope + intercept);
        } else {
            for (std::size_t channel = 0; channel < 3; ++channel)
                values[3 * pixel + channel] =
                    static_cast<float>(stored(first + (m_isPlanar ? channel * m_pixels + pixel : 3 * pixel + channel)));
            if (m_photometric == Photometric::YBR_FULL || m_photometric == Photometric::YBR_FULL_422)
                convertToRgb(&values[3 * pixel], white);
        }
    }
    return values;
}

} // namespace strata::dicom

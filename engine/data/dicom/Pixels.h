#pragma once

#include "data/dicom/Attributes.h"
#include "data/formats/DicomHeader.h"

#include <gdcmPixmap.h>

namespace strata::dicom {

/// A file's decoded pixels, as measurements or RGB.
class Pixels {
public:
    /// Throws std::runtime_error if they cannot be decoded, or are not as the header says.
    Pixels(const gdcm::Pixmap& pixmap, const gdcm::DataSet& file, const data::DicomHeader& header);

    /// Channels last.
    std::vector<float> frame(int index) const;

private:
    double stored(std::size_t sample) const;
    void readPalette(const gdcm::Pixmap& pixmap, const gdcm::DataSet& file);

    gdcm::PixelFormat m_format;
    gdcm::PhotometricInterpretation::PIType m_photometric;
    bool m_isPlanar;
    std::size_t m_pixels;
    std::vector<char> m_bytes;
    /// For each frame, its slope and intercept.
    std::vector<std::array<double, 2>> m_rescales;
    int m_firstEntry = 0;
    std::vector<std::array<float, 3>> m_palette;
};

} // namespace strata::dicom

#pragma once

#include "data/formats/DicomDecoder.h"
#include "data/formats/Sample.h"

namespace strata::data {

using DicomFiles = std::vector<std::shared_ptr<const DicomFile>>;

/// The frames that make one volume, by their rising position along the normal. Several at each position, such as
/// echoes or moments, are its channels.
class DicomSeries {
public:
    /// Tells the volumes among some files apart, by their series, size and orientation. An image that stacks with no
    /// other is a volume of its own. Files without pixels are passed over.
    static std::vector<DicomSeries> among(const DicomFiles& files);

    /// In the order in which they were given.
    const DicomFiles& files() const { return m_files; }
    int slices() const { return static_cast<int>(m_slices.size()); }
    /// Whether it has several slices, and is a scan rather than something that was made from one.
    bool isVolume() const { return slices() > 1 && m_files.front()->header.isDerived == 0; }
    /// For each gap that is a multiple of the usual one, the files on either side of it.
    std::vector<std::string> missingSlices() const;

    Geometry geometry() const;
    /// [slices, rows, columns, channels]. Throws InputError, naming a file.
    Sample read() const;

private:
    struct Frame {
        const DicomFile* file = nullptr;
        int index = 0;

        const DicomFrame& place() const { return file->frames[index]; }
    };

    explicit DicomSeries(DicomFiles files);
    bool isPlaced() const;
    /// Along the normal, from the first slice.
    std::vector<double> depths() const;

    DicomFiles m_files;
    std::vector<std::vector<Frame>> m_slices;
};

/// Whether it has the signature, or starts as the files without one do.
bool isDicom(std::string_view head);

/// The one volume among these files, or else the one image. Files that are not DICOM are passed over. Throws
/// InputError, naming `name` or a file.
DicomSeries dicomSeriesOf(std::span<const std::filesystem::path> files, const std::string& name);

} // namespace strata::data

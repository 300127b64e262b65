#pragma once

#include "data/sources/Part.h"

/// Tells which files make a sample. That is one each, but for the slices of a DICOM series.
namespace strata::data {

struct SamplePath {
    /// Of its file. For a series it is that of its folder, or of its first file where the folder holds several.
    std::string path;
    /// The files of a series. Empty for any other sample.
    std::vector<std::string> slices;
};

/// What becomes of the slices of a DICOM series.
enum class Slices {
    Stacked,
    Single,
    /// Where no model says: they are stacked if every one of them lies in a subfolder.
    AsTheyLie
};

/// What the remark on such images starts with. Leaving them out is no fault of the input.
constexpr std::string_view strayDicomImages = "DICOM images that lie beside volumes, such as localizers,";

Slices slicesFor(const std::optional<Task>& task);

/// Whether it has a sample's ending, or else a sample's content.
bool isSample(const std::filesystem::path& file);
bool isDicomDirectory(const std::filesystem::path& file);

/// Takes paths within `folder`, and gives them in order, with the slices of each series together. DICOM files without
/// pixels are passed over. The remarks name damaged ones, missing slices, and single images that lie beside volumes.
std::vector<SamplePath> samplesAmong(const std::filesystem::path& folder, const std::vector<std::string>& files,
                                     Slices slices, Remarks& remarks, const Progress& progress);

/// The sample that a manifest means by a folder or a DICOMDIR within `root`.
SamplePath seriesAt(const std::filesystem::path& root, const std::string& path, Remarks& remarks,
                    const Progress& progress);

} // namespace strata::data

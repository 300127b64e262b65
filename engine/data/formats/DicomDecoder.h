#pragma once

#include "data/formats/DicomHeader.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

/// Reads DICOM files in other processes, which a damaged file may crash. Any number of threads may call these.
namespace strata::data {

struct DicomFile {
    std::filesystem::path path;
    DicomHeader header;
    /// Empty for a file without pixels.
    std::vector<DicomFrame> frames;
};

/// Reads all but the pixels, and remembers it until the file changes. Throws InputError, naming the file.
std::shared_ptr<const DicomFile> openDicom(const std::filesystem::path& path);

/// Hands over each frame's values, channels last. Throws InputError, naming the file.
void decodeDicom(const DicomFile& file, const std::function<void(int frame, std::span<const float> values)>& take);

} // namespace strata::data

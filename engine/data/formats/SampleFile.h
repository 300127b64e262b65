#pragma once

#include "data/formats/Sample.h"

#include <filesystem>
#include <string_view>

/// The table of formats in which a file is one sample. Every list of them, in a message or a dialog, follows from it.
namespace strata::data {

/// How much of a file's start any format needs to be recognised.
constexpr int formatHeadBytes = 540;

struct ReadOptions {
    /// If it is not 0, an image may be shrunk as long as both of its sides keep at least this many pixels.
    int enoughSide = 0;
    /// See Data::hasFormat1Conventions.
    bool hasFormat1Conventions = false;
    /// A palette's indices are kept, and what is transparent is 0.
    bool isMask = false;
};

struct SampleFormat {
    /// What messages call it: "PNG".
    std::string_view title;
    /// They are in lower case, and only tell which names are meant as samples. The content decides the format.
    std::vector<std::string_view> endings;
    /// `head` is the start of the file.
    bool (*recognises)(std::string_view head) = nullptr;
    /// Reads a file that it recognised. Throws InputError, naming it.
    Sample (*read)(const std::filesystem::path& path, const ReadOptions& options) = nullptr;
    /// Whether its reader inflates a gzip file.
    bool mayBeGzipped = false;
    /// Reads only the header. Null for a format that has no geometry.
    Geometry (*readGeometry)(const std::filesystem::path& path) = nullptr;
};

const std::vector<SampleFormat>& sampleFormats();

/// Lists the titles for a sentence: "PNG, JPEG, ... or .npy".
std::string sampleFormatTitles();

bool hasSampleEnding(std::string_view name);
/// The same for the format with this title alone.
bool hasEndingOf(std::string_view name, std::string_view title);
/// "scans/7" for "scans/7.nii.gz". The last number of a UID is no ending.
std::string withoutEnding(const std::filesystem::path& path);
/// Whether any format recognises it.
bool isSampleFile(std::string_view head);

/// Reads one sample in the format that its content shows. Throws InputError, naming the path.
Sample readSampleFile(const std::filesystem::path& path, const ReadOptions& options = {});
/// The same for its geometry alone, which is far quicker.
Geometry readSampleGeometry(const std::filesystem::path& path);

} // namespace strata::data

#pragma once

#include "data/formats/Array.h"
#include "data/sources/Part.h"

/// One reader for each kind of source. Each throws InputError, naming the file.
namespace strata::data {

/// A subfolder for each class, with or without train/, val/ and test/ above them. Folders such as those, or images/,
/// that hold the samples themselves need a manifest beside them.
std::vector<Part> readClassFolders(const std::filesystem::path& folder, const Request& request);

/// Samples and masks that pair by name: in the folders that the options give, in images/ and masks/ with or without
/// splits above or within them, in imagesTr/ and labelsTr/, or side by side.
std::vector<Part> readMaskFolders(const std::filesystem::path& folder, const Request& request);
/// The same, but none if the folder shows no masks.
std::optional<std::vector<Part>> findMaskFolders(const std::filesystem::path& folder, const Request& request);

/// A manifest of paths, or a table of features.
Part readDelimited(const std::filesystem::path& file, const Request& request);

Part readIdx(const std::filesystem::path& file, const Request& request);
Part readNpy(const std::filesystem::path& file, const Request& request);
std::vector<Part> readNpz(const std::filesystem::path& file, const Request& request);
/// Array items as samples, with the labels in another array if there is one.
Part readArrays(std::string format, const Array& samples, const std::optional<Array>& labels, const Request& request);

Part readRecords(const std::filesystem::path& file, const Request& request);
/// 10 or 100 if the file is a binary batch of that data set, and otherwise 0.
int cifarKindOf(const std::filesystem::path& file, std::string_view head);
Part readCifar(const std::filesystem::path& file, int kind, const Request& request);

/// Each split gets samples of its own.
Part generate(Split split, const Request& request);
Part generateShapes(Split split, const Request& request);

} // namespace strata::data

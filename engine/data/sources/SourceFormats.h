#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// The table of formats in which a file or folder holds many samples.
namespace strata::data {

struct Part;
struct Request;

struct SourceFormat {
    /// A choice of "format" in sourceSchema().
    std::string_view name;
    /// What help and dialogs call such sources, within a sentence.
    std::string_view title;
    /// How its files' names usually end.
    std::vector<std::string_view> endings;
    /// The keys of sourceSchema() that it reads, in the order of its form.
    std::vector<std::string> options;
    /// Null for a format that does not show in `head`, the start of the file.
    bool (*recognises)(const std::filesystem::path& file, std::string_view head) = nullptr;
    /// Throws InputError, naming the path.
    std::vector<Part> (*read)(const std::filesystem::path& path, const Request& request) = nullptr;
};

/// The first one that recognises a file reads it.
const std::vector<SourceFormat>& sourceFormats();

/// The format that the request names, or else the one that the file shows. What none recognises is delimited text.
/// Throws InputError for a file that is known to be no source.
const SourceFormat& sourceFormatOf(const std::filesystem::path& file, const Request& request);

/// The options of a format, which may also be "synthetic". Empty for any other name.
std::vector<std::string> sourceKeys(std::string_view format);

/// Lists the titles for a sentence: "class folders, ... or binary records".
std::string sourceFormatTitles();

bool hasSourceEnding(std::string_view format, std::string_view name);
/// Whether a file that is found in a folder is taken for a manifest or a table. A .txt file there is more often a note.
bool isTableName(std::string_view name);

} // namespace strata::data

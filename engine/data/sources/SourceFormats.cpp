#include "data/sources/SourceFormats.h"

#include "core/Error.h"
#include "data/formats/Idx.h"
#include "data/formats/Npy.h"
#include "data/formats/Npz.h"
#include "data/formats/SampleFile.h"
#include "data/sources/Readers.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

template <auto Recognises>
bool byHead(const fs::path& /*file*/, std::string_view head)
{
    return Recognises(head);
}

template <auto Read>
std::vector<Part> asOnePart(const fs::path& file, const Request& request)
{
    return {Read(file, request)};
}

template <int Kind>
bool isCifarBatch(const fs::path& file, std::string_view head)
{
    return cifarKindOf(file, head) == Kind;
}

template <int Kind>
std::vector<Part> readCifarBatch(const fs::path& file, const Request& request)
{
    return {readCifar(file, Kind, request)};
}

const SourceFormat& sourceFormatNamed(std::string_view name)
{
    const auto found = std::ranges::find(sourceFormats(), name, &SourceFormat::name);
    return sourceFormats().at(found - sourceFormats().begin());
}

} // namespace

const std::vector<SourceFormat>& sourceFormats()
{
    static const std::vector<SourceFormat> formats{
        {.name = "folder", .title = "class folders", .options = {"split", "channels_first"}, .read = readClassFolders},
        {.name = "masks",
         .title = "folders with masks",
         .options = {"masks", "split", "channels_first"},
         .read = readMaskFolders},
        {.name = "manifest",
         .title = "CSV files of paths and labels",
         .endings = {".csv", ".tsv", ".txt"},
         .options = {"path_column", "label_column", "mask_column", "target_columns", "root", "where", "delimiter",
                     "header", "decimal", "encoding", "channels_first"},
         .read = asOnePart<readDelimited>},
        {.name = "table",
         .title = "CSV tables",
         .endings = {".csv", ".tsv", ".txt"},
         .options = {"label_column", "target_columns", "feature_columns", "category_columns", "number_columns", "where",
                     "delimiter", "header", "decimal", "encoding"},
         .read = asOnePart<readDelimited>},
        {.name = "series",
         .title = "CSV time series",
         .endings = {".csv", ".tsv", ".txt"},
         .options = {"time_column", "window", "horizon", "target_columns", "feature_columns", "series_column",
                     "time_format", "time_step", "where", "delimiter", "header", "decimal", "encoding"},
         .read = asOnePart<readDelimited>},
        {.name = "npz",
         .title = "NumPy archives",
         .endings = {".npz"},
         .options = {"x", "y", "split", "channels_first", "index", "where"},
         .recognises = byHead<isZip>,
         .read = readNpz},
        {.name = "npy",
         .title = "NumPy arrays",
         .endings = {".npy"},
         .options = {"labels", "masks", "channels_first", "index", "where"},
         .recognises = byHead<isNpy>,
         .read = asOnePart<readNpy>},
        {.name = "cifar10",
         .title = "CIFAR-10 batches",
         .endings = {".bin"},
         .options = {"split", "where"},
         .recognises = isCifarBatch<10>,
         .read = readCifarBatch<10>},
        {.name = "cifar100",
         .title = "CIFAR-100 batches",
         .endings = {".bin"},
         .options = {"coarse", "split", "where"},
         .recognises = isCifarBatch<100>,
         .read = readCifarBatch<100>},
        {.name = "idx",
         .title = "IDX files",
         .endings = {"-ubyte", "-ubyte.gz", ".idx"},
         .options = {"labels", "channels_first", "index", "where"},
         .recognises = byHead<isIdx>,
         .read = asOnePart<readIdx>},
        {.name = "records",
         .title = "binary records",
         .endings = {".bin", ".raw"},
         .options = {"shape", "value_type", "label_fields", "label_type", "byte_order", "header_bytes",
                     "channels_first", "index", "label_column", "where"},
         .read = asOnePart<readRecords>}};
    return formats;
}

const SourceFormat& sourceFormatOf(const fs::path& file, const Request& request)
{
    if (const std::string& given = request.options.text("format");
        given != "auto" && given != "folder" && given != "masks")
        return sourceFormatNamed(given);
    if (request.options.has("shape"))
        return sourceFormatNamed("records");
    const std::string head = headOf(file, formatHeadBytes);
    if (isSampleFile(head) && !isNpy(head))
        throw InputError("{}: this is one sample. Give the folder of class folders, or a manifest.", file.string());
    for (const SourceFormat& format : sourceFormats()) {
        if (format.recognises && format.recognises(file, head))
            return format;
    }
    if (head.starts_with("\x80\x02") || head.starts_with("\x80\x04") || head.starts_with("\x80\x05"))
        throw InputError("{}: this is a Python pickle. Save an .npz file, or get CIFAR's binary version.",
                         file.string());
    if (hasSourceEnding("records", file.native()))
        throw InputError(R"({}: its format is unknown. If it holds records, give their "shape".)", file.string());
    return sourceFormatNamed("manifest");
}

std::vector<std::string> sourceKeys(std::string_view format)
{
    if (format == "synthetic")
        return {"synthetic", "count"};
    const auto found = std::ranges::find(sourceFormats(), format, &SourceFormat::name);
    return found == sourceFormats().end() ? std::vector<std::string>{} : found->options;
}

std::string sourceFormatTitles()
{
    std::vector<std::string_view> titles(sourceFormats().size());
    std::ranges::transform(sourceFormats(), titles.begin(), &SourceFormat::title);
    return fmt::format("{} or {}", fmt::join(titles.begin(), titles.end() - 1, ", "), titles.back());
}

bool hasSourceEnding(std::string_view format, std::string_view name)
{
    return std::ranges::any_of(sourceFormatNamed(format).endings,
                               [&](std::string_view ending) { return name.ends_with(ending); });
}

bool isTableName(std::string_view name)
{
    return hasSourceEnding("table", name) && !name.ends_with(".txt");
}

} // namespace strata::data

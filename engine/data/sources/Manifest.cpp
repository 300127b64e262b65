#include "data/sources/Manifest.h"

#include "core/Error.h"
#include "data/formats/DicomSeries.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/FileStore.h"
#include "data/sources/FolderRoles.h"
#include "data/sources/LabelColumns.h"
#include "data/sources/MaskNames.h"

#include <algorithm>
#include <array>
#include <set>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

/// Windows writes backslashes, and macOS decomposes accents.
std::array<std::string, 3> spellingsOf(std::string_view cell)
{
    const std::string written(trimmed(cell));
    std::string slashed = written;
    std::ranges::replace(slashed, '\\', '/');
    return {written, composed(slashed), decomposed(slashed)};
}

/// Whether it is a DICOMDIR, a folder with DICOM files at its top or first below, or such a file without an ending.
bool leadsToDicom(const fs::path& path, int depth = 0)
try {
    if (std::error_code absent; !fs::is_directory(path, absent))
        return isDicom(headOf(path, formatHeadBytes));
    constexpr std::size_t fewFiles = 5;
    Listing listing = listFolder(path);
    std::erase_if(listing.files, [](const auto& name) { return hasSampleEnding(name) && !hasEndingOf(name, "DICOM"); });
    listing.files.resize(std::min(listing.files.size(), fewFiles));
    if (!listing.folders.empty())
        listing.files.push_back(listing.folders.front());
    return depth < maxFolderDepth &&
           std::ranges::any_of(
               listing.files, [&](const std::string& name) { return leadsToDicom(path / name, depth + 1); });
} catch (const InputError&) {
    return false;
}

bool namesSeries(const fs::path& root, const std::string& path)
{
    std::error_code absent;
    return !path.empty() && !hasSampleEnding(path) &&
           (isDicomDirectory(path) || fs::is_directory(root / path, absent)) && leadsToDicom(root / path);
}

/// Finds the sample files under a root by their paths without an ending. It lists each folder once.
class Endings {
public:
    explicit Endings(fs::path root) : m_root(std::move(root)) {}

    /// "scans/7f3a0.png" for "scans/7f3a0".
    std::vector<std::string> complete(std::string_view cell)
    {
        const std::string path = spellingsOf(cell)[1];
        const std::string folder = path.substr(0, path.rfind('/') + 1);
        std::vector<std::string> paths;
        const auto [first, last] = filesIn(folder).equal_range(path.substr(folder.size()));
        std::transform(first, last, std::back_inserter(paths), [&](const auto& file) { return folder + file.second; });
        return paths;
    }

    bool finds(std::string_view cell)
    {
        std::error_code ignored;
        const auto exists = [&](const std::string& path) {
            return !path.empty() && fs::exists(m_root / path, ignored);
        };
        return std::ranges::any_of(spellingsOf(cell), exists) || !complete(cell).empty();
    }

private:
    using ByStem = std::multimap<std::string, std::string>;

    const ByStem& filesIn(const std::string& folder)
    {
        const auto [entry, isNew] = m_folders.try_emplace(folder);
        std::error_code error;
        for (fs::directory_iterator file = isNew ? fs::directory_iterator(m_root / folder, error)
                                                 : fs::directory_iterator();
             !error && file != fs::directory_iterator(); file.increment(error)) {
            const fs::path name = file->path().filename();
            const fs::path stem = lowerAscii(name.extension().native()) == ".gz" ? name.stem().stem() : name.stem();
            if (hasSampleEnding(name.native()))
                entry->second.emplace(composed(stem.native()), name);
        }
        return entry->second;
    }

    fs::path m_root;
    std::map<std::string, ByStem> m_folders;
};

/// Where the listed paths may start, the likeliest first.
std::vector<fs::path> possibleRoots(const Table& table, const Request& request)
{
    if (request.options.has("root"))
        return {request.resolve(request.options.text("root"))};
    const fs::path folder = fs::path(table.name()).parent_path();
    if (!request.predicts || !request.precedent->has("root")) {
        if (request.data.hasFormat1Conventions)
            return {folder};
        // As train.csv lists the files of train/.
        const std::string stem = fs::path(table.name()).stem();
        return {folder, folder / stem, folder / (stem + "_images"), folder / "images"};
    }
    const fs::path trained = (request.resolve(request.precedent->text("root")) / "").parent_path();
    return {folder, folder / trained.filename(), trained};
}

/// The different cells near the top of a column.
std::set<std::string_view> firstNames(const Table& table, int column)
{
    constexpr std::size_t enough = 30;
    std::set<std::string_view> names;
    for (const std::string_view cell : table.someCells(column)) {
        if (names.size() < enough)
            names.insert(cell);
    }
    return names;
}

fs::path rootOf(const Table& table, int paths, const Request& request)
{
    const std::set<std::string_view> names = firstNames(table, paths);
    const auto found = [&](const fs::path& root) {
        Endings endings(root);
        return std::ranges::count_if(names, [&](std::string_view name) { return endings.finds(name); });
    };
    return std::ranges::max(possibleRoots(table, request), {}, found);
}

/// Numbers match numbered files by chance, as a count of rooms does 1.png and 2.png. They are names only if, over the
/// whole table, nearly all of them are found and most differ.
bool numbersAreNames(const Table& table, int column, const std::function<bool(std::string_view)>& isFound)
{
    constexpr std::size_t enough = 100;
    const std::size_t tried = std::min<std::size_t>(table.rows(), enough);
    std::set<std::string_view> names;
    for (std::size_t at = 0; at < tried; ++at)
        names.insert(table.cell(at * table.rows() / tried, column));
    return 2 * names.size() > tried && 10 * std::ranges::count_if(names, isFound) >= 9 * std::ssize(names);
}

/// The column in which most names turn out to be those of files, once they have an ending, or of DICOM data.
std::optional<int> columnOfBareNames(const Table& table, const Request& request)
{
    constexpr int widest = 32;
    const int columns = std::min(static_cast<int>(table.columns().size()), widest);
    // Numbered files may lie beside a table that has those numbers in it.
    const bool takesFeatures = request.task && request.task->input.size() == 1 && !request.options.has("root");
    if (takesFeatures && (columns > 2 || (kindOfColumn(table, 0) == ColumnKind::Numbers && !isIdColumn(table, 0))))
        return std::nullopt;
    const bool mayBeTable =
        (!request.task || takesFeatures) && !request.options.has("root") && request.options.isInitial("format");
    std::optional<int> best;
    std::pair<std::int64_t, bool> bestScore;
    for (const fs::path& root : possibleRoots(table, request)) {
        Endings endings(root);
        const auto isFound = [&](std::string_view name) {
            const std::string path = spellingsOf(name)[1];
            return !endings.complete(name).empty() || (!path.empty() && leadsToDicom(root / path));
        };
        for (int column = 0; column < columns; ++column) {
            const std::set<std::string_view> names = firstNames(table, column);
            const std::int64_t found = std::ranges::count_if(names, isFound);
            const std::pair score{found, !table.columns()[column].empty()};
            if (found * 3 > std::ssize(names) && score > bestScore &&
                (!mayBeTable || !isNumericColumn(table, column) || numbersAreNames(table, column, isFound))) {
                best = column;
                bestScore = score;
            }
        }
    }
    return best;
}

/// Adds the file under the first spelling that exists, and returns whether one does.
bool addAsWritten(FileStore& store, std::string_view cell, int line)
{
    if (store.add({std::string(trimmed(cell))}, line))
        return true;
    for (std::string& spelling : spellingsOf(cell)) {
        store.removeLast();
        if (store.add({std::move(spelling)}, line))
            return true;
    }
    store.removeLast();
    return store.add({std::string(trimmed(cell))}, line);
}

std::shared_ptr<FileStore> filesInColumn(const Table& table, int paths, const Request& request)
{
    const fs::path root = rootOf(table, paths, request);
    auto store = std::make_shared<FileStore>(root, table.name(), request);
    Endings endings(root);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        report(request.progress, "Finding files", row, table.rows());
        const std::string_view cell = table.cell(row, paths);
        if (const std::string path = spellingsOf(cell)[1];
            !request.data.hasFormat1Conventions && namesSeries(root, path)) {
            store->add(seriesAt(root, path, request.remarks, request.progress), table.line(row));
            continue;
        }
        if (addAsWritten(*store, cell, table.line(row)) || request.data.hasFormat1Conventions)
            continue;
        const std::vector<std::string> files = endings.complete(cell);
        if (files.size() > 1) {
            throw InputError("{}: {} is ambiguous, as there are {}. Write its ending, or keep one of them.",
                             table.place(row), inQuotes(trimmed(cell)), someOf(files));
        }
        if (!files.empty()) {
            store->removeLast();
            store->add({files.front()}, table.line(row));
        }
    }
    return store;
}

Part readMaskManifest(const Table& table, int paths, const Request& request)
{
    const std::optional<int> masks = maskColumn(table, request);
    if (!masks) {
        throw InputError(R"({}: the model labels every pixel, but there is no column "mask". Give "mask_column".)",
                         table.name());
    }
    Part part = Part::whole("manifest", table.name(), filesInColumn(table, paths, request), {});
    part.masks = filesInColumn(table, *masks, request);
    part.maskNames = readMaskNames(fs::path(table.name()).parent_path(), request);
    part.resolvedOptions = {{"path_column", table.nameOf(paths)}, {"mask_column", table.nameOf(*masks)}};
    return part;
}

} // namespace

std::optional<int> maskColumn(const Table& table, const Request& request)
{
    if (request.options.has("mask_column"))
        return table.require(request.options.text("mask_column"), "mask_column");
    if (const auto trained = columnAsInTraining(table, "mask_column", request); trained && table.hasHeader())
        return trained;
    constexpr std::array<std::string_view, 6> headings{"mask", "masks", "maskpath", "maskfile", "segmentation", "seg"};
    if (const std::optional<int> named = table.findAny(headings))
        return named;
    std::vector<int> columns;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        if (table.share(column, hasSampleEnding) > 0.3)
            columns.push_back(column);
    }
    if (columns.size() != 2)
        return std::nullopt;
    return isMaskFolder(table.columns()[columns.front()]) ? columns.front() : columns.back();
}

std::optional<int> pathColumn(const Table& table, const Request& request)
{
    if (request.options.has("path_column"))
        return table.require(request.options.text("path_column"), "path_column");
    if (const auto trained = columnAsInTraining(table, "path_column", request); trained && table.hasHeader())
        return trained;

    constexpr std::array<std::string_view, 8> headings{"path",  "file",      "filename", "filepath",
                                                       "image", "imagepath", "img",      "imgpath"};
    const std::optional<int> named = table.findAny(headings);
    const int masks = request.wantsMasks() ? maskColumn(table, request).value_or(-1) : -1;
    const auto holdsPaths = [&](int column) { return column != masks && table.share(column, hasSampleEnding) > 0.3; };
    const std::optional<int> likely = named ? named : columnAsInTraining(table, "path_column", request);
    if (likely && holdsPaths(*likely))
        return likely;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        report(request.progress, "Reading a table", column, std::ssize(table.columns()));
        if (holdsPaths(column))
            return column;
    }
    if (const auto bare = request.data.hasFormat1Conventions ? std::nullopt : columnOfBareNames(table, request))
        return bare;
    return named && !isNumericColumn(table, *named) ? named : std::nullopt;
}

bool namesFileInHeader(const Table& table, int paths, const Request& request)
{
    return table.hasHeader() && request.options.isInitial("header") && !request.data.hasFormat1Conventions &&
           !table.columns()[paths].empty() && table.share(paths, hasSampleEnding) == 0 &&
           !Endings(rootOf(table, paths, request)).complete(table.columns()[paths]).empty();
}

Part readManifest(const Table& table, int paths, const Request& request)
{
    if (request.wantsMasks() && request.needsLabels)
        return readMaskManifest(table, paths, request);
    const std::vector<int> labels =
        request.needsLabels ? labelColumns(table, Beside::Samples, {paths}, request) : std::vector<int>{};
    Part part = Part::whole("manifest", table.name(), filesInColumn(table, paths, request),
                            readLabels(table, labels, 0, table.rows(), request));
    part.resolvedOptions["path_column"] = table.nameOf(paths);
    noteLabelColumns(part, table, labels, request);
    if (request.predicts) {
        part.idColumns = idColumns(table, namedLabelColumns(table, Beside::Samples, {paths}, request));
        // A path with its ending is the input itself.
        std::erase_if(part.idColumns, [&](int column) { return column == paths || !isIdColumn(table, column); });
        if (table.share(paths, hasSampleEnding) == 0)
            part.idColumns.insert(part.idColumns.begin(), paths);
    }
    return part;
}

} // namespace strata::data

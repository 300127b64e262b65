#include "evaluation/Sorting.h"

#include "core/Files.h"
#include "data/formats/SampleFile.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// A label may be any text, but must name one visible folder.
std::string folderNameOf(std::string label)
{
    std::ranges::replace(label, '/', '_');
    return label.empty() ? "(nothing)" : label.starts_with('.') ? '_' + label : label;
}

void copyUnderFreeName(const fs::path& file, const fs::path& folder)
{
    fs::create_directories(folder);
    const std::string stem = data::withoutEnding(file.filename());
    const std::string ending = file.filename().string().substr(stem.size());
    fs::path target = folder / file.filename();
    for (int number = 2; fs::exists(target); ++number) {
        if (fs::is_regular_file(target) && fs::is_regular_file(file) && fs::file_size(target) == fs::file_size(file) &&
            readFile(target) == readFile(file))
            return;
        target = folder / fmt::format("{} ({}){}", stem, number, ending);
    }
    fs::copy(file, target, fs::copy_options::recursive);
}

} // namespace

int copyIntoClassFolders(const std::vector<std::pair<InputOrigin, std::string>>& samples, const fs::path& folder,
                         const Progress& progress)
{
    int copied = 0;
    for (const auto& [origin, label] : samples) {
        report(progress, "Copying files", copied, std::ssize(samples));
        if (origin.isItem)
            continue;
        for (const fs::path& slice : origin.slices)
            copyUnderFreeName(slice, folder / folderNameOf(label) / origin.stem);
        if (origin.slices.empty())
            copyUnderFreeName(origin.file, folder / folderNameOf(label));
        ++copied;
    }
    return copied;
}

} // namespace strata

#include "data/sources/SamplePaths.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/ParallelFor.h"
#include "data/formats/DicomSeries.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"

#include <algorithm>
#include <set>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

/// Null for a file of another format. One with another format's ending is not even opened, as there may be millions.
std::shared_ptr<const DicomFile> dicomAt(const fs::path& file)
{
    const bool hasEnding = hasEndingOf(file.native(), "DICOM");
    if (!hasEnding && hasSampleEnding(file.native()))
        return nullptr;
    const std::string head = headOf(file, formatHeadBytes);
    if (hasEnding && !isSampleFile(head))
        throw InputError("{}: the DICOM file is damaged.", file.string());
    return isDicom(head) ? openDicom(file) : nullptr;
}

/// A series lies in one folder, unless a DICOMDIR above says that all of them belong together.
fs::path scopeOf(const fs::path& file, const std::set<fs::path>& indexed)
{
    for (fs::path folder = file; folder.has_relative_path();) {
        folder = folder.parent_path();
        if (indexed.contains(folder))
            return folder;
    }
    return file.parent_path();
}

class SampleFinder {
public:
    SampleFinder(const fs::path& folder, const std::vector<std::string>& files, Remarks& remarks,
                 const Progress& progress)
        : m_remarks(remarks)
    {
        DicomFiles opened(files.size());
        std::vector<std::string> faults(files.size());
        parallelFor(files.size(), std::min(usableCores(), 4), "Listing files", progress, [&](std::size_t at) {
            try {
                opened[at] = isDicomDirectory(files[at]) ? nullptr : dicomAt(folder / files[at]);
            } catch (const InputError& error) {
                faults[at] = error.what();
            }
        });
        std::set<fs::path> indexed;
        for (const std::string& file : files) {
            if (isDicomDirectory(file))
                indexed.insert(fs::path(file).parent_path());
        }
        for (std::size_t at = 0; at < files.size(); ++at) {
            if (!faults[at].empty()) {
                remarks.leaveOut("Files that cannot be read", printable(faults[at]));
            } else if (opened[at] && !opened[at]->frames.empty()) {
                m_paths[opened[at].get()] = files[at];
                m_scopes[scopeOf(files[at], indexed)].push_back(opened[at]);
                ++m_filesInFolders[fs::path(files[at]).parent_path()];
            } else if (!opened[at] && !isDicomDirectory(files[at])) {
                m_samples.push_back({files[at]});
            }
        }
    }

    std::vector<SamplePath> find(Slices slices) &&
    {
        std::vector<DicomSeries> all;
        for (const auto& [scope, files] : m_scopes)
            std::ranges::move(DicomSeries::among(files), std::back_inserter(all));
        const bool stacks =
            slices == Slices::Stacked || (slices == Slices::AsTheyLie && !m_filesInFolders.contains(""));
        if (stacks && std::ranges::any_of(all, &DicomSeries::isVolume)) {
            addVolumes(all);
        } else {
            for (const auto& [file, path] : m_paths)
                m_samples.push_back({path});
        }
        std::ranges::sort(m_samples, {}, &SamplePath::path);
        return std::move(m_samples);
    }

private:
    void addVolumes(const std::vector<DicomSeries>& all)
    {
        for (const DicomSeries& series : all) {
            if (series.isVolume())
                continue;
            const DicomFile* file = series.files().front().get();
            m_remarks.leaveOut(strayDicomImages, file->path);
            --m_filesInFolders[fs::path(m_paths.at(file)).parent_path()];
        }
        for (const DicomSeries& series : all) {
            if (!series.isVolume())
                continue;
            for (const std::string& gap : series.missingSlices())
                m_remarks.list(Severity::Warning, "DICOM slices are missing", gap);
            SamplePath& sample = m_samples.emplace_back();
            sample.path = m_paths.at(series.files().front().get());
            if (series.files().size() == 1)
                continue;
            for (const std::shared_ptr<const DicomFile>& file : series.files())
                sample.slices.push_back(m_paths.at(file.get()));
            const fs::path folder = fs::path(sample.path).parent_path();
            if (!folder.empty() && m_filesInFolders.at(folder) == sample.slices.size())
                sample.path = folder;
        }
    }

    Remarks& m_remarks;
    std::vector<SamplePath> m_samples;
    /// All three are of the DICOM files with pixels.
    std::map<const DicomFile*, std::string> m_paths;
    std::map<fs::path, DicomFiles> m_scopes;
    std::map<fs::path, std::size_t> m_filesInFolders;
};

} // namespace

Slices slicesFor(const std::optional<Task>& task)
{
    if (!task)
        return Slices::AsTheyLie;
    return task->input.size() == 4 && task->input.front() > 1 ? Slices::Stacked : Slices::Single;
}

bool isSample(const fs::path& file)
try {
    return hasSampleEnding(file.native()) || isSampleFile(headOf(file, formatHeadBytes));
} catch (const InputError&) {
    return false;
}

bool isDicomDirectory(const fs::path& file)
{
    return lowerAscii(file.filename().native()) == "dicomdir";
}

std::vector<SamplePath> samplesAmong(const fs::path& folder, const std::vector<std::string>& files, Slices slices,
                                     Remarks& remarks, const Progress& progress)
{
    return SampleFinder(folder, files, remarks, progress).find(slices);
}

SamplePath seriesAt(const fs::path& root, const std::string& path, Remarks& remarks, const Progress& progress)
{
    std::error_code absent;
    const fs::path folder = fs::is_directory(root / path, absent) ? fs::path(path) : fs::path(path).parent_path();
    SamplePath series{path};
    for (const SamplePath& sample :
         samplesAmong(root / folder, filesUnder(root / folder, progress), Slices::Stacked, remarks, progress)) {
        for (const std::string& file : sample.slices.empty() ? std::vector{sample.path} : sample.slices)
            series.slices.push_back(folder / file);
    }
    return series;
}

} // namespace strata::data

#include "data/splits/Groups.h"

#include "core/Parsing.h"
#include "core/Text.h"
#include "data/corpus/Labelling.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/FileStore.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace strata::data {
namespace {

/// For each row of the corpus, the name of its group. It is empty for a row that stands alone.
using GroupNames = std::vector<std::string_view>;

GroupNames groupsInColumn(const Corpus& corpus, const std::string& name)
{
    std::vector<std::optional<Part::Column>> columns;
    columns.reserve(corpus.parts.size());
    for (const Part& part : corpus.parts)
        columns.push_back(part.split == Split::Train ? part.requireColumn(name, "data.group") : part.findColumn(name));
    GroupNames names;
    names.reserve(corpus.rows.size());
    for (const Row& row : corpus.rows)
        names.push_back(columns[row.part] ? (*columns[row.part])(row.position) : "");
    return names;
}

/// A column that every training part has, and that is not the label itself, as the subject is in recognising faces.
std::optional<std::string> plainGroupColumn(const Corpus& corpus)
{
    const Part& first = corpus.parts.front();
    const std::optional<int> column = first.table ? groupColumn(*first.table) : std::nullopt;
    if (!column)
        return std::nullopt;
    const std::string& name = first.table->columns()[*column];
    const auto lacksIt = [&](const Part& part) { return part.split == Split::Train && !part.findColumn(name); };
    const auto isLabel = [group = first.findColumn(name), labels = first.labels](std::uint32_t position) {
        return !labels->codes.empty() && (*group)(position) == trimmed(labels->book.texts()[labels->codes[position]]);
    };
    if (std::ranges::any_of(corpus.parts, lacksIt) || std::ranges::all_of(first.positions, isLabel))
        return std::nullopt;
    return name;
}

/// "patient7/slice3.png" of "scans/benign/patient7/slice3.png", where the label is "benign".
std::string_view pathWithinClass(const Part& part, std::uint32_t position)
{
    const auto* files = dynamic_cast<const FileStore*>(part.store.get());
    if (files != nullptr && part.format == "masks")
        return files->pathOf(position);
    if (files == nullptr || part.labels->codes.empty())
        return {};
    const std::string_view label = trimmed(part.labels->book.texts()[part.labels->codes[position]]);
    std::string_view path = files->pathOf(position);
    while (!path.empty() && trimmed(takeUntil(path, '/')) != label) {
    }
    return path;
}

std::string_view firstFolderOf(std::string_view path)
{
    const std::size_t slash = path.find('/');
    return slash == std::string_view::npos ? std::string_view() : path.substr(0, slash);
}

/// Whether each class of the training data only wraps its samples in one more folder, such as "images".
bool areWrapped(const Corpus& corpus, const GroupNames& paths)
{
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string_view> wrappers;
    for (std::size_t at = 0; at < paths.size(); ++at) {
        const Row& row = corpus.rows[at];
        if (corpus.parts[row.part].split != Split::Train)
            continue;
        const std::string_view folder = firstFolderOf(paths[at]);
        if (folder.empty() || wrappers.try_emplace({row.part, row.label}, folder).first->second != folder)
            return false;
    }
    return !wrappers.empty();
}

/// Subfolders of one name are one group in all classes, since a patient may have samples of several.
GroupNames groupsInSubfolders(const Corpus& corpus)
{
    GroupNames paths;
    paths.reserve(corpus.rows.size());
    for (const Row& row : corpus.rows)
        paths.push_back(pathWithinClass(corpus.parts[row.part], row.position));
    while (areWrapped(corpus, paths)) {
        for (std::string_view& path : paths)
            takeUntil(path, '/');
    }
    std::ranges::transform(paths, paths.begin(), firstFolderOf);
    return paths;
}

/// "P07" and "p07" are one group, and so are "7" and "7.0". Group 0 has no name, and holds the rows that stand alone.
void numberGroups(Corpus& corpus, const GroupNames& names)
{
    Labels written;
    for (const std::string_view name : names)
        written.add(name);
    Codebook groups;
    groups.codeOf("");
    corpus.groupNames = {""};
    std::vector<std::uint32_t> groupOfCode;
    for (const std::string& name : classNames(written.book.texts())) {
        groupOfCode.push_back(groups.codeOf(lowerAscii(name)));
        if (groupOfCode.back() == corpus.groupNames.size())
            corpus.groupNames.push_back(name);
    }
    for (const std::uint32_t code : written.codes)
        corpus.groups.push_back(groupOfCode[code]);
}

void tellWhatWasGrouped(const Corpus& corpus, const std::string& group, Remarks& remarks)
{
    const std::int64_t groups = std::ssize(corpus.groupNames) - 1;
    if (std::ssize(corpus.groups) - std::ranges::count(corpus.groups, 0) == groups)
        return;
    const char* subfolders =
        corpus.labelKind == LabelKind::Masks ? "their subfolders" : "the subfolders of their classes";
    const std::string by = group == groupBySubfolders ? subfolders : "the column " + inQuotes(group);
    remarks.add(Severity::Note, fmt::format("Samples are grouped by {}, such as {}, and each of the {} stays in one "
                                            "split. To turn that off, set data.group to false.",
                                            by, inQuotes(corpus.groupNames[1]), counted(groups, "group")));
}

/// One id for everybody is an anonymiser's, or leaves nothing to validate on. Then studies stand in for patients.
void findPatients(Corpus& corpus, Remarks& remarks)
{
    std::vector<Patient> patients;
    std::set<std::uint64_t> ids;
    for (std::uint32_t row = 0; row < corpus.rows.size(); ++row) {
        const Patient patient = corpus.storeOf(row).patient(corpus.rows[row].position);
        if (patient.id == 0 && patient.study == 0)
            continue;
        patients.resize(corpus.rows.size());
        patients[row] = patient;
        if (patient.id != 0 && corpus.parts[corpus.rows[row].part].split == Split::Train)
            ids.insert(patient.id);
    }
    const bool goesByStudy = ids.size() < 2;
    ids.clear();
    std::size_t known = 0;
    for (Patient& patient : patients) {
        if (goesByStudy || patient.id == 0)
            patient.id = patient.pseudonym = patient.study;
        if (patient.id == 0)
            continue;
        ++known;
        ids.insert(patient.id);
    }
    corpus.patients = std::move(patients);
    if (ids.size() < known) {
        remarks.add(Severity::Note,
                    fmt::format("Samples are grouped by their DICOM headers, and each of the {} stays in one split. To "
                                "turn that off, set data.group to false.",
                                goesByStudy ? counted(std::ssize(ids), "study", "studies")
                                            : counted(std::ssize(ids), "patient")));
    }
}

} // namespace

void findGroups(Corpus& corpus, Remarks& remarks)
{
    Settings& settings = corpus.resolved.settings;
    const bool isGiven = settings.has("group");
    const std::string group = isGiven ? settings.text("group") : plainGroupColumn(corpus).value_or(groupBySubfolders);
    if (group == noGroups)
        return;
    findPatients(corpus, remarks);
    const GroupNames names = group == groupBySubfolders ? groupsInSubfolders(corpus) : groupsInColumn(corpus, group);
    if (std::ranges::all_of(names, &std::string_view::empty))
        return;
    numberGroups(corpus, names);
    if (isGiven)
        return;
    tellWhatWasGrouped(corpus, group, remarks);
    if (!corpus.resolved.hasFormat1Conventions) // There a named group would change the splits that it trained with.
        settings.set("group", group);
}

} // namespace strata::data

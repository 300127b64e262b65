#include "data/corpus/Correcting.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "data/sources/FileStore.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

namespace strata::data {
namespace {

/// A part's masks, of which some have been drawn anew.
class CorrectedMasks final : public Store {
public:
    CorrectedMasks(std::shared_ptr<const Store> own, std::map<std::uint32_t, std::filesystem::path> files)
        : m_own(std::move(own)), m_files(std::move(files))
    {
    }

    std::uint32_t size() const override { return m_own->size(); }
    std::uint64_t stamp() const override { return m_own->stamp(); }
    Sample read(std::uint32_t position, int enoughSide) const override { return m_own->read(position, enoughSide); }

    Mask readMask(std::uint32_t position) const override
    {
        return m_files.contains(position) ? readMaskFile(m_files.at(position)) : m_own->readMask(position);
    }

    std::string name(std::uint32_t position) const override
    {
        return m_files.contains(position) ? m_files.at(position).string() : m_own->name(position);
    }

    std::uint64_t probe(std::uint32_t position) const override
    {
        if (!m_files.contains(position))
            return m_own->probe(position);
        const Bytes bytes = Bytes::plain(m_files.at(position));
        return probeBytes(bytes, 0, bytes.size());
    }

private:
    std::shared_ptr<const Store> m_own;
    std::map<std::uint32_t, std::filesystem::path> m_files;
};

std::string hexadecimal(std::uint64_t hash)
{
    return fmt::format("{:016x}", hash);
}

/// A row's identity is that of its features, which change with the choice of columns. All its cells do not.
void hashTableRows(Corpus& corpus)
{
    for (std::uint32_t row = 0; row < corpus.rows.size(); ++row) {
        const Part& part = corpus.parts[corpus.rows[row].part];
        if (part.format != "table" || !part.table)
            continue;
        corpus.cellHashes.resize(corpus.rows.size());
        for (int column = 0; column < std::ssize(part.table->columns()); ++column)
            corpus.cellHashes[row] =
                hashed(corpus.cellHashes[row], trimmed(part.table->cell(corpus.rows[row].position, column)));
    }
}

/// Any will do, since a source that has grown is no longer decoded, and a file may have been saved again.
std::vector<std::string> hashesOf(const Corpus& corpus, std::uint32_t row)
{
    const auto [probe, content] = corpus.identities[row];
    std::vector hashes{hexadecimal(content)};
    if (probe != content)
        hashes.push_back(hexadecimal(probe));
    if (!corpus.cellHashes.empty() && corpus.cellHashes[row] != 0)
        hashes.push_back(hexadecimal(corpus.cellHashes[row]));
    return hashes;
}

void findCorrectedRows(Corpus& corpus)
{
    constexpr std::size_t digits = 16;
    std::map<std::pair<std::string, std::string>, std::size_t> known;
    for (std::size_t at = 0; const Correction& correction : corpus.resolved.corrections) {
        for (std::size_t start = 0; start < correction.id.size(); start += digits)
            known[{correction.id.substr(start, digits), correction.was}] = at;
        ++at;
    }
    for (std::uint32_t row = 0; row < corpus.rows.size(); ++row) {
        if (!corpus.parts[corpus.rows[row].part].split)
            continue;
        for (const std::string& hash : hashesOf(corpus, row)) {
            if (const auto found = known.find({hash, corpus.labelOf(row).text}); found != known.end())
                corpus.corrected.emplace(row, found->second);
        }
    }
}

void relabel(Corpus& corpus, std::uint32_t row, const std::string& given)
{
    if (corpus.labelKind == LabelKind::Masks || !corpus.targetsOf(row).empty())
        throw InputError("data.corrections: {} has no single label to correct.", corpus.nameOf(row));
    const std::string text = composed(corpus.labelKind == LabelKind::Texts ? given : trimmed(given));
    corpus.rows[row].label = std::ranges::find(corpus.labels, text, &Label::text) - corpus.labels.begin();
    if (corpus.rows[row].label == corpus.labels.size())
        corpus.labels.push_back({.text = text});
}

} // namespace

Correction correctionOf(const Corpus& corpus, std::uint32_t row)
{
    if (const auto found = corpus.corrected.find(row); found != corpus.corrected.end())
        return corpus.resolved.corrections[found->second];
    const std::filesystem::path name = printable(corpus.nameOf(row));
    return {.sample = name.parent_path().filename() / name.filename(),
            .id = fmt::format("{}", fmt::join(hashesOf(corpus, row), "")),
            .was = corpus.labelOf(row).text};
}

void addCorrectedFiles(Corpus& corpus, const Request& request)
{
    auto samples = std::make_shared<FileStore>("", "", request);
    auto masks = std::make_shared<FileStore>("", "", request);
    const auto resolved = [&](const std::string& path) { return request.resolve(path).lexically_normal().string(); };
    Labels labels;
    for (std::size_t index = 0; const Correction& correction : corpus.resolved.corrections) {
        ++index;
        if (!correction.isAdded || (request.wantsMasks() ? correction.mask.empty() : !correction.label))
            continue;
        const std::string path = resolved(correction.sample);
        std::error_code absent;
        samples->add(std::filesystem::is_directory(path, absent) ? seriesAt("", path, request.remarks, request.progress)
                                                                 : SamplePath{path});
        if (request.wantsMasks())
            masks->add({resolved(correction.mask)});
        else
            labels.add(*correction.label);
        std::size_t row = samples->size() - 1;
        for (const Part& part : corpus.parts)
            row += part.positions.size();
        corpus.corrected.emplace(row, index - 1);
    }
    if (samples->size() == 0)
        return;
    corpus.parts.push_back(Part::whole("added", "data.corrections", samples, std::move(labels)));
    if (request.wantsMasks())
        corpus.parts.back().masks = masks;
}

void applyCorrections(Corpus& corpus, const std::filesystem::path& folder, bool expectsAll, Remarks& remarks)
{
    const Corrections& corrections = corpus.resolved.corrections;
    hashTableRows(corpus);
    if (corrections.empty())
        return;
    findCorrectedRows(corpus);
    std::set<std::size_t> used;
    std::map<std::uint32_t, std::map<std::uint32_t, std::filesystem::path>> masks;
    for (const auto& [row, index] : corpus.corrected) {
        if (corrections[index].isAdded)
            continue;
        used.insert(index);
        if (corrections[index].label)
            relabel(corpus, row, *corrections[index].label);
        if (!corrections[index].mask.empty() && corpus.labelKind == LabelKind::Masks)
            masks[corpus.rows[row].part][corpus.rows[row].position] = folder / corrections[index].mask;
    }
    for (auto& [part, files] : masks)
        corpus.parts[part].masks = std::make_shared<CorrectedMasks>(corpus.parts[part].masks, std::move(files));
    for (Subset& subset : corpus.splits) {
        std::erase_if(subset.rows, [&](std::uint32_t row) {
            return corpus.corrected.contains(row) && corrections[corpus.corrected.at(row)].isExcluded;
        });
    }

    for (const std::uint32_t row : corpus.split(Split::Train).rows) {
        if (corpus.corrected.contains(row))
            used.insert(corpus.corrected.at(row));
    }
    if (!used.empty())
        remarks.add(Severity::Note, counted(std::ssize(used), "correction applies.", "corrections apply."));
    for (std::size_t index = 0; expectsAll && index < corrections.size(); ++index) {
        if (!used.contains(index) && !corrections[index].isAdded)
            remarks.list(Severity::Warning, "Corrections do not apply, as their samples have gone, or have changed",
                         printable(corrections[index].sample));
    }
}

} // namespace strata::data

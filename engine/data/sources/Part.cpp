#include "data/sources/Part.h"

#include "core/Error.h"
#include "core/Random.h"
#include "data/formats/Unicode.h"

#include <zlib.h>

#include <algorithm>
#include <numeric>

namespace strata::data {

std::uint32_t Codebook::codeOf(std::string_view text)
{
    const auto [entry, isNew] = m_codes.try_emplace(std::string(text), m_texts.size());
    if (isNew)
        m_texts.emplace_back(text);
    return entry->second;
}

Part Part::whole(std::string format, std::string name, std::shared_ptr<const Store> store, Labels labels)
{
    std::vector<std::uint32_t> positions(store->size());
    std::iota(positions.begin(), positions.end(), 0);
    return {.format = std::move(format),
            .name = std::move(name),
            .store = std::move(store),
            .labels = std::make_shared<Labels>(std::move(labels)),
            .positions = std::move(positions)};
}

std::optional<Part::Column> Part::findColumn(std::string_view column) const
{
    if (const std::optional<int> found = table ? table->find(column) : std::nullopt)
        return [this, found](std::uint32_t position) { return trimmed(table->cell(firstRow + position, *found)); };
    if (column == "label" && !labels->codes.empty())
        return [this](std::uint32_t position) { return trimmed(labels->book.texts()[labels->codes[position]]); };
    return std::nullopt;
}

Part::Column Part::requireColumn(std::string_view column, std::string_view key) const
{
    if (auto found = findColumn(column))
        return *found;
    if (table)
        table->require(column, key);
    throw InputError(R"({}: it has no column {}, which "{}" names. Columns come from a manifest, a table or an )"
                     R"("index".)",
                     name, inQuotes(column), key);
}

bool Request::wants(std::optional<Split> split) const
{
    return !split || std::ranges::find(splits, *split) != splits.end();
}

bool Request::wantsNumbers() const
{
    return task && (task->loss == Loss::MeanSquaredError || task->loss == Loss::BinaryCrossEntropy);
}

std::filesystem::path Request::resolve(const std::string& path) const
{
    Experiment experiment;
    experiment.folder = folder;
    return experiment.resolve(path);
}

std::uint64_t hashed(std::uint64_t hash, std::uint64_t value)
{
    return Random(hash, Purpose::Split, value).bits();
}

std::uint64_t hashed(std::uint64_t hash, std::span<const float> values)
{
    return hashed(hash, crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size_bytes()));
}

} // namespace strata::data

#include "data/sources/Part.h"

#include "core/Error.h"
#include "core/Places.h"
#include "core/Random.h"
#include "data/formats/Unicode.h"

#include <xxhash.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace strata::data {

std::uint64_t Store::contentHash(std::uint32_t position) const
{
    constexpr int enoughSide = 256; // The same for every model, and enough to tell photographs apart.
    Sample sample = read(position, enoughSide);
    std::vector<float>& values = sample.values;

    // A grey picture stays the same sample when it is saved in colour.
    bool isGrey = sample.endsInChannels && sample.shape.back() == 3;
    for (std::size_t at = 0; isGrey && at < values.size(); at += 3)
        isGrey = values[at] == values[at + 1] && values[at] == values[at + 2];
    const std::size_t count = isGrey ? values.size() / 3 : values.size();
    for (std::size_t at = 0; isGrey && at < count; ++at)
        values[at] = values[3 * at];
    return XXH3_64bits(values.data(), count * sizeof(float));
}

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

void Request::follow(const Settings& trained, std::span<const Part> earlier)
{
    precedent = trained;
    if (data.hasFormat1Conventions)
        precedent = Settings(sourceSchema()).set("feature_columns", trained.value("feature_columns"));
    if (!earlier.empty())
        features = earlier.front().features;
}

bool Request::wants(std::optional<Split> split) const
{
    return !split || std::ranges::find(splits, *split) != splits.end();
}

bool Request::wantsNumbers() const
{
    return task && task->type->takes(LabelKind::Numbers);
}

std::filesystem::path Request::resolve(const std::string& path) const
{
    Experiment experiment;
    experiment.folder = folder;
    return orBundledDataset(experiment.resolve(path));
}

std::uint64_t hashed(std::uint64_t hash, std::uint64_t value)
{
    return Random(hash, Purpose::Split, value).bits();
}

std::uint64_t hashed(std::uint64_t hash, std::span<const float> values)
{
    return hashed(hash, crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size_bytes()));
}

std::uint64_t hashed(std::uint64_t hash, std::string_view bytes)
{
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
}

std::uint64_t probeBytes(const Bytes& bytes, std::int64_t offset, std::int64_t size)
{
    const std::int64_t length = size <= 4096 ? size : 1024; // Mostly within one page of the disk.
    const std::int64_t stretches = std::min<std::int64_t>(1 + (size >> 19), 16);
    std::uint64_t hash = size;
    for (std::int64_t stretch = 1; stretch <= stretches; ++stretch) {
        // Even steps would meet the same corner of every slice, which is often blank.
        const double place = std::fmod(std::numbers::phi * static_cast<double>(stretch), 1);
        const std::int64_t start = offset + std::llround(place * static_cast<double>(size - length));
        // Small samples share their pages with their neighbours, so for them the cache pays.
        hash = hashed(hash, size > 32768 ? bytes.peek(start, length) : bytes.read(start, length));
    }
    return hash;
}

} // namespace strata::data

#include "data/sources/TableStore.h"

#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Limits.h"
#include "data/formats/Unicode.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace strata::data {
namespace {

void learnNumbers(Feature& feature, std::size_t index, const std::vector<TableRows>& rows)
{
    std::vector<float> numbers;
    for (const auto& [store, positions] : rows) {
        for (const std::uint32_t position : positions)
            numbers.push_back(store->number(position, index));
    }
    feature.flagsGaps = std::erase_if(numbers, [](float number) { return !std::isfinite(number); }) > 0;
    if (numbers.empty())
        return;
    const auto upper = numbers.begin() + std::ssize(numbers) / 2;
    std::ranges::nth_element(numbers, upper);
    feature.fill = numbers.size() % 2 == 1 ? *upper : std::midpoint(*std::max_element(numbers.begin(), upper), *upper);
}

void learnCategories(Feature& feature, std::size_t index, const std::vector<TableRows>& rows)
{
    std::map<std::string_view, std::int64_t> counts;
    feature.flagsGaps = false;
    for (const auto& [store, positions] : rows) {
        for (const std::uint32_t position : positions) {
            if (const std::string* word = store->word(position, index))
                ++counts[*word];
            else
                feature.flagsGaps = true;
        }
    }
    std::vector<std::string> categories;
    categories.reserve(counts.size());
    for (const auto& [word, count] : counts)
        categories.emplace_back(word);
    std::ranges::stable_sort(categories, std::greater(), [&](const std::string& word) { return counts.at(word); });
    categories.resize(std::min(categories.size(), maxCategories));
    std::ranges::sort(categories, labelPrecedes);
    feature.categories = std::move(categories);
}

} // namespace

TableStore::TableStore(const Table& table, const std::vector<int>& columns, std::vector<Feature> features, char mark,
                       const Progress& progress)
{
    auto cells = std::make_shared<Cells>(Cells{.name = table.name(), .books = std::vector<Codebook>(columns.size())});
    cells->values.reserve(table.rows() * columns.size());
    for (std::size_t row = 0; row < table.rows(); ++row) {
        report(progress, "Reading a table", row, table.rows());
        cells->lines.push_back(table.line(row));
        for (std::size_t at = 0; at < columns.size(); ++at) {
            const std::string_view cell = table.cell(row, columns[at]);
            if (!features[at].categories)
                cells->values.push_back(table.number(cell, mark).value_or(NAN));
            else if (isMissingValue(cell))
                cells->values.push_back(NAN);
            else
                cells->values.push_back(static_cast<float>(cells->books[at].codeOf(wordOf(trimmed(cell)))));
        }
    }
    m_cells = std::move(cells);
    encodeAs(std::move(features), 0);
}

void TableStore::encodeAs(std::vector<Feature> features, std::int64_t width)
{
    m_features = std::move(features);
    m_width = std::max(width, encodedWidth(m_features));
    m_slots.assign(m_features.size(), {});
    for (std::size_t at = 0; at < m_features.size(); ++at) {
        const std::vector<std::string> known = m_features[at].categories.value_or(std::vector<std::string>{});
        for (const std::string& word : m_cells->books[at].texts())
            m_slots[at].push_back(static_cast<int>(std::ranges::find(known, word) - known.begin()));
    }
}

std::shared_ptr<const TableStore> TableStore::encodedAs(std::vector<Feature> features, std::int64_t width) const
{
    auto store = std::make_shared<TableStore>(*this);
    store->encodeAs(std::move(features), width);
    return store;
}

float TableStore::number(std::uint32_t position, std::size_t feature) const
{
    return m_cells->values[position * m_features.size() + feature];
}

const std::string* TableStore::word(std::uint32_t position, std::size_t feature) const
{
    const float code = number(position, feature);
    return std::isnan(code) ? nullptr : &m_cells->books[feature].texts()[static_cast<std::size_t>(code)];
}

Sample TableStore::read(std::uint32_t position, int /*enoughSide*/) const
{
    Sample sample{.shape = {static_cast<int>(m_width)}, .values = std::vector<float>(m_width)};
    float* inputs = sample.values.data();
    for (std::size_t at = 0; at < m_features.size(); ++at) {
        const Feature& feature = m_features[at];
        const float value = number(position, at);
        const bool isGap = !std::isfinite(value);
        if (!feature.categories)
            inputs[0] = isGap ? feature.fill : value;
        else if (!isGap)
            inputs[m_slots[at][static_cast<std::size_t>(value)]] = 1;
        else if (!feature.flagsGaps)
            inputs[feature.categories->size()] = 1;
        inputs += feature.width();
        if (feature.flagsGaps && isGap)
            inputs[-1] = 1;
    }
    return sample;
}

std::string TableStore::name(std::uint32_t position) const
{
    return fmt::format("{}, line {}", m_cells->name, m_cells->lines[position]);
}

std::uint64_t TableStore::stamp() const
{
    return hashed(m_features.size(), m_cells->values);
}

std::uint64_t TableStore::contentHash(std::uint32_t position) const
{
    std::uint64_t words = 0;
    std::vector<float> numbers;
    for (std::size_t at = 0; at < m_features.size(); ++at) {
        if (!m_features[at].categories)
            numbers.push_back(number(position, at));
        else if (const std::string* text = word(position, at))
            words = hashed(words + at, std::string_view(*text));
    }
    return hashed(words,
                  std::string_view(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)));
}

std::vector<Feature> learnFeatures(std::vector<Feature> features, const std::vector<TableRows>& rows,
                                   const Progress& progress)
{
    for (std::size_t at = 0; at < features.size(); ++at) {
        report(progress, "Measuring the data", at, std::ssize(features));
        if (features[at].categories)
            learnCategories(features[at], at, rows);
        else
            learnNumbers(features[at], at, rows);
    }
    return features;
}

} // namespace strata::data

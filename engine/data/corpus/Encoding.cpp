#include "data/corpus/Encoding.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "data/sources/TableStore.h"

#include <algorithm>

namespace strata::data {
namespace {

const TableStore* tableStoreOf(const Part& part)
{
    return dynamic_cast<const TableStore*>(part.store.get());
}

std::vector<TableRows> trainingRows(const Corpus& corpus)
{
    std::vector<TableRows> rows(corpus.parts.size());
    for (const std::uint32_t number : corpus.split(Split::Train).rows) {
        const Row& row = corpus.rows[number];
        rows[row.part].store = tableStoreOf(corpus.parts[row.part]);
        rows[row.part].positions.push_back(row.position);
    }
    std::erase_if(rows, [](const TableRows& some) { return !some.store; });
    return rows;
}

[[noreturn]] void failToFit(const Part& part, const std::vector<Feature>& features, const Shape& input)
{
    const std::int64_t width = encodedWidth(features);
    std::vector<std::string> names(features.size());
    std::ranges::transform(features, names.begin(), &Feature::column);
    throw InputError(R"({}: it needs a model whose input is [{}], but this one's is {}. It has {}{}: {}. Change )"
                     R"(model.input, or choose "feature_columns".)",
                     part.name, width, formatShape(input), counted(std::ssize(features), "feature column"),
                     width > std::ssize(features) ? ", with categories one-hot and a flag for gaps" : "",
                     someOf(names));
}

std::vector<Feature> learnToFit(const Corpus& corpus, const Part& first, const Progress& progress)
{
    const std::int64_t room = elementCount(corpus.task.input);
    std::vector<Feature> features = learnFeatures(first.features, trainingRows(corpus), progress);
    const auto isNumber = [](const Feature& feature) { return !feature.categories; };
    if (room == std::ssize(features) && std::ranges::all_of(features, isNumber)) {
        for (Feature& feature : features)
            feature.flagsGaps = false;
    }
    if (room == encodedWidth(features))
        return features;
    // Which rare categories and gaps the training split has is luck, and changes from fold to fold.
    const std::vector<Feature> widest = widestFeatures(corpus.parts, Split::Train, progress);
    if (room < encodedWidth(features) || room > encodedWidth(widest))
        failToFit(first, corpus.resolved.folds ? widest : features, corpus.task.input);
    return features;
}

} // namespace

std::vector<Feature> widestFeatures(const std::vector<Part>& parts, Split training, const Progress& progress)
{
    std::vector<Feature> features;
    std::vector<TableRows> rows;
    for (const Part& part : parts) {
        if (tableStoreOf(part) && part.split.value_or(training) == training) {
            features = part.features;
            rows.push_back({tableStoreOf(part), part.positions});
        }
    }
    return learnFeatures(std::move(features), rows, progress);
}

void encodeTables(Corpus& corpus, const Progress& progress)
{
    const auto first = std::ranges::find_if(corpus.parts, tableStoreOf);
    std::vector<Feature>& features = corpus.resolved.features;
    if (first == corpus.parts.end() || corpus.resolved.hasFormat1Conventions)
        return;
    if (features.empty() && first->split != Split::Train)
        return;
    const std::int64_t room = elementCount(corpus.task.input);
    if (features.empty())
        features = learnToFit(corpus, *first, progress);
    else if (room < encodedWidth(features))
        failToFit(*first, features, corpus.task.input);
    for (Part& part : corpus.parts) {
        if (const TableStore* store = tableStoreOf(part); store && part.features.size() == features.size())
            part.store = store->encodedAs(features, room);
    }
}

Settings withPlainIndicators(Settings scale, const std::vector<Feature>& features)
{
    std::vector<double> means = scale.numbers("mean");
    std::vector<double> deviations = scale.numbers("std");
    if (features.empty() || std::ssize(means) < encodedWidth(features))
        return scale;
    for (std::int64_t first = 0; const Feature& feature : features) {
        for (std::int64_t at = first + (feature.categories ? 0 : 1); at < first + feature.width(); ++at) {
            means[at] = 0;
            deviations[at] = 1;
        }
        first += feature.width();
    }
    return scale.set("mean", means).set("std", deviations);
}

} // namespace strata::data

#include "data/corpus/Division.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/corpus/Labelling.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/pipeline/Splits.h"
#include "data/sources/Filter.h"

#include <algorithm>

namespace strata::data {
namespace {

using Rows = std::vector<std::uint32_t>;
using Bins = std::vector<std::uint16_t>;

/// A row with a blank group, or from a source without the column, is a group of its own, with no name.
void readGroups(Corpus& corpus)
{
    const std::string& name = corpus.resolved.settings.text("group");
    std::vector<std::optional<Part::Column>> columns;
    columns.reserve(corpus.parts.size());
    for (const Part& part : corpus.parts)
        columns.push_back(part.split == Split::Train ? part.requireColumn(name, "data.group") : part.findColumn(name));

    std::unordered_map<std::string_view, std::uint32_t> numbers;
    for (const Row& row : corpus.rows) {
        const std::string_view group = columns[row.part] ? (*columns[row.part])(row.position) : "";
        const auto next = static_cast<std::uint32_t>(corpus.groupNames.size());
        corpus.groups.push_back(group.empty() ? next : numbers.try_emplace(group, next).first->second);
        if (corpus.groups.back() == next)
            corpus.groupNames.emplace_back(group);
    }
}

Bins dealRows(const Corpus& corpus, const Rows& rows, const std::vector<double>& shares)
{
    Rows classes;
    Rows groups;
    for (const std::uint32_t row : rows) {
        classes.push_back(corpus.labelKind == LabelKind::Classes ? corpus.rows[row].label : 0);
        if (!corpus.groups.empty())
            groups.push_back(corpus.groups[row]);
    }
    return deal(classes, groups, shares);
}

/// The column's values, in order, are the folds.
Bins readFolds(const Corpus& corpus, const Rows& rows, const std::string& name, std::int64_t count)
{
    std::vector<Part::Column> columns;
    columns.reserve(corpus.parts.size());
    for (const Part& part : corpus.parts)
        columns.push_back(part.requireColumn(name, "data.folds.column"));
    Labels values;
    for (const std::uint32_t row : rows) {
        const std::string_view value = columns[corpus.rows[row].part](corpus.rows[row].position);
        if (value.empty())
            throw InputError("{}: it has no fold, as its column {} is blank.", corpus.nameOf(row), inQuotes(name));
        values.add(value);
    }
    const std::vector<std::string> names = classNames(values.book.texts());
    std::vector<std::string> folds = names;
    std::ranges::sort(folds, labelPrecedes);
    folds.erase(std::unique(folds.begin(), folds.end()), folds.end());
    if (std::ssize(folds) != count) {
        throw InputError("data.folds.count is {}, but the column {} has {}.", count, inQuotes(name),
                         counted(std::ssize(folds), "different value"));
    }
    Bins foldOfCode;
    for (const std::string& value : names)
        foldOfCode.push_back(std::ranges::find(folds, value) - folds.begin());
    Bins bins;
    for (const std::uint32_t code : values.codes)
        bins.push_back(foldOfCode[code]);
    return bins;
}

void divideByFolds(Corpus& corpus, const Rows& rows)
{
    const Settings& folds = *corpus.resolved.folds;
    const std::int64_t count = folds.integer("count");
    const std::int64_t tested = folds.integer("index");
    const bool validates = corpus.resolved.validationShare != 0;
    if (count == 2 && validates)
        throw InputError(R"(data.folds: two folds leave none to train on. Give more, or "validation": 0.)");
    const Bins bins = folds.has("column") ? readFolds(corpus, rows, folds.text("column"), count)
                                          : dealRows(corpus, rows, std::vector(count, 1.0));
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const Split other = validates && bins[at] == (tested + 1) % count ? Split::Validation : Split::Train;
        corpus.split(bins[at] == tested ? Split::Test : other).rows.push_back(rows[at]);
    }
}

void divideByShare(Corpus& corpus, const Rows& rows, Remarks& remarks)
{
    const double share = corpus.resolved.validationShare.value_or(0);
    const Bins bins = share > 0 ? dealRows(corpus, rows, {1 - share, share}) : Bins(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at)
        corpus.split(bins[at] == 0 ? Split::Train : Split::Validation).rows.push_back(rows[at]);
    if (share > 0 && !rows.empty() && corpus.split(Split::Validation).empty())
        remarks.add(Severity::Warning, "There are too few samples or groups to set some aside, so nothing validates.");
}

} // namespace

void divideRows(Corpus& corpus, Remarks& remarks)
{
    if (corpus.resolved.settings.has("group"))
        readGroups(corpus);
    for (std::uint32_t row = 0; row < corpus.rows.size(); ++row)
        corpus.split(*corpus.parts[corpus.rows[row].part].split).rows.push_back(row);

    const Rows training = std::exchange(corpus.split(Split::Train).rows, {});
    if (corpus.resolved.folds)
        divideByFolds(corpus, training);
    else
        divideByShare(corpus, training, remarks);
}

void pickWatchedRows(Corpus& corpus, Remarks& remarks)
{
    for (const Settings& watch : corpus.resolved.watch) {
        std::vector<std::optional<Filter>> filters(corpus.parts.size());
        Subset subset{.name = watch.text("name")};
        for (const std::uint32_t row : corpus.split(*splitNamed(watch.text("split"))).rows) {
            std::optional<Filter>& filter = filters[corpus.rows[row].part];
            if (!filter)
                filter.emplace(watch.has("where") ? watch.text("where") : "", corpus.parts[corpus.rows[row].part]);
            if (filter->passes(corpus.rows[row].position))
                subset.rows.push_back(row);
        }
        if (subset.empty()) {
            remarks.add(Severity::Warning, fmt::format("data.watch: {} matches no row of the {} split.",
                                                       inQuotes(subset.name), watch.text("split")));
        } else {
            corpus.watched.push_back(std::move(subset));
        }
    }
}

} // namespace strata::data

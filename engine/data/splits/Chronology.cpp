#include "data/splits/Chronology.h"

#include "core/Error.h"
#include "data/sources/SeriesStore.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

SeriesWindow windowOfRow(const Corpus& corpus, std::uint32_t row)
{
    const auto* series = dynamic_cast<const SeriesStore*>(&corpus.storeOf(row));
    if (!series)
        throw InputError("{}: it is no time series, as the other training data is.", corpus.nameOf(row));
    return series->windowAt(corpus.rows[row].position);
}

/// The latest start from which on the windows make up `share` of those that are used. Both lists rise.
double boundaryFor(double share, const std::vector<double>& starts, const std::vector<double>& ends)
{
    double boundary = INFINITY;
    for (auto start = starts.rbegin(); start != starts.rend(); ++start) {
        const auto trained = static_cast<double>(std::ranges::lower_bound(ends, *start) - ends.begin());
        const auto validated = static_cast<double>(starts.end() - std::ranges::lower_bound(starts, *start));
        if (trained == 0)
            break;
        boundary = *start;
        if (validated >= share * (trained + validated))
            break;
    }
    return boundary;
}

} // namespace

bool isChronological(const Corpus& corpus)
{
    return corpus.parts.front().format == "series";
}

void divideByTime(Corpus& corpus, const std::vector<std::uint32_t>& rows, double share,
                  const std::function<std::optional<Split>(std::uint32_t)>& recordedSplitOf, Remarks& remarks)
{
    std::vector<double> starts;
    std::vector<double> ends;
    double trainedUntil = -INFINITY;
    double validatedFrom = INFINITY;
    for (const std::uint32_t row : rows) {
        const SeriesWindow window = windowOfRow(corpus, row);
        starts.push_back(window.start);
        ends.push_back(window.end);
        if (const std::optional<Split> split = recordedSplitOf(row); split == Split::Train)
            trainedUntil = std::max(trainedUntil, window.end);
        else if (split == Split::Validation)
            validatedFrom = std::min(validatedFrom, window.start);
    }
    std::ranges::sort(starts);
    std::ranges::sort(ends);
    const double wanted = std::isfinite(validatedFrom) ? validatedFrom : boundaryFor(share, starts, ends);
    const double boundary = std::max(wanted, std::nextafter(trainedUntil, INFINITY));

    for (const std::uint32_t row : rows) {
        if (const SeriesWindow window = windowOfRow(corpus, row); window.end < boundary)
            corpus.split(Split::Train).rows.push_back(row);
        else if (window.start >= boundary)
            corpus.split(Split::Validation).rows.push_back(row);
    }
    if (corpus.split(Split::Validation).empty())
        remarks.add(Severity::Warning, "No window lies wholly after those that train, so nothing validates. Give a "
                                       "longer series, or a shorter window.");
    else
        remarks.add(Severity::Note, "The latest windows validate. None of them shares a step with one that trains.");
}

} // namespace strata::data

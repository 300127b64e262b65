#include "data/splits/Watched.h"

#include "data/formats/Unicode.h"
#include "data/sources/Filter.h"

#include <fmt/core.h>

namespace strata::data {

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

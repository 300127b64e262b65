#include "runs/store/History.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "diagnostics/Snapshot.h"
#include "runs/store/RunJson.h"

#include <functional>

namespace strata {
namespace {

namespace fs = std::filesystem;

enum class Line { Earlier, Later, Unreadable };

/// The file up to its last line that is Earlier. A power cut can leave any bytes at the end of a file.
std::string earlierPart(const fs::path& file, const std::function<Line(std::string_view)>& judge)
{
    std::string text = fs::exists(file) ? readFile(file) : "";
    const std::string_view lines = wholeLines(text);
    std::size_t kept = 0;
    for (std::string_view rest = lines; !rest.empty();) {
        const Line line = judge(takeUntil(rest, '\n'));
        if (line == Line::Later)
            break;
        if (line == Line::Earlier)
            kept = lines.size() - rest.size();
    }
    text.resize(kept);
    return text;
}

template <typename Parse>
std::string earlierJsonLines(const fs::path& file, std::int64_t step, Parse parse)
{
    return earlierPart(file, [&](std::string_view line) {
        try {
            return parse(line, file.string()).step <= step ? Line::Earlier : Line::Later;
        } catch (const InputError&) {
            return Line::Unreadable;
        }
    });
}

} // namespace

Scores History::latest() const
{
    Scores scores;
    for (const auto& [metric, curve] : curves) {
        scores.step = std::max(scores.step, curve.back().step);
        scores.values[metric] = curve.back().value;
    }
    return scores;
}

History historyUpTo(const RunFolder& run, std::int64_t step, bool validated)
{
    const fs::path metrics = run.path() / RunFolder::metricsFile;
    const fs::path messages = run.path() / RunFolder::messagesFile;
    History history;
    std::string rows = earlierPart(metrics, [&](std::string_view line) {
        const std::optional<Scalar> row = parseMetricsRow(line);
        if (!row)
            return Line::Unreadable;
        const bool comesAgain = row->point.step == step && !validated && comesFromValidating(row->metric);
        return row->point.step > step || comesAgain ? Line::Later : Line::Earlier;
    });
    parseMetrics(rows, metrics, 1, history.curves);
    if (!rows.empty())
        history.metricsText = std::move(rows);

    history.messagesText = earlierJsonLines(messages, step, parseMessage);
    history.messages = parseMessages(history.messagesText, messages.string());
    history.snapshotsText = earlierJsonLines(run.path() / RunFolder::snapshotsFile, step, parseSnapshot);
    return history;
}

} // namespace strata

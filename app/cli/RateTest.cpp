#include "runs/RateTest.h"

#include "cli/Options.h"
#include "cli/Request.h"
#include "cli/Table.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "cli/Training.h"

#include <fmt/format.h>

#include <algorithm>

namespace strata::cli {
namespace {

void printCurveAsJson(const RateCurve& curve)
{
    std::vector<std::string> points(curve.points.size());
    std::ranges::transform(curve.points, points.begin(), [](const RatePoint& point) {
        return fmt::format(R"({{"rate":{},"loss":{},"smoothed":{}}})", point.rate, point.loss, point.smoothed);
    });
    fmt::print("{{\"suggestion\":{},\"points\":[{}]}}\n",
               curve.suggestion ? fmt::format("{}", *curve.suggestion) : "null", fmt::join(points, ","));
}

/// The curve lies on its side, with a bar for the loss.
void printCurve(const RateCurve& curve)
{
    constexpr std::size_t mostRows = 25;
    constexpr double longestBar = 48;
    const std::vector<RatePoint>& points = curve.points;
    const double top = 1.2 * points.front().smoothed;
    Table table({{"rate", Table::Right}, {"loss", Table::Right}, {}});
    for (std::size_t index = 0; index < points.size(); index += ceilDivide(points.size(), mostRows)) {
        const double share = top > 0 ? std::min(points[index].smoothed / top, 1.0) : 0;
        table.add({fmt::format("{:.1e}", points[index].rate), fmt::format("{:#.4g}", points[index].smoothed),
                   std::string(static_cast<std::size_t>(share * longestBar), '#')});
    }
    table.print();
    if (curve.suggestion)
        fmt::print("\nSuggested learning rate: {}\n", *curve.suggestion);
}

int runRateTest(const Arguments& arguments)
{
    const RateRange range{.lowest = positiveNumber(arguments, "--from"),
                          .highest = positiveNumber(arguments, "--to"),
                          .steps = *arguments.count("--steps")};
    const RateCurve curve = testRates(requestFrom(arguments), range, TaskProgress());
    if (curve.points.empty())
        throw std::runtime_error("The loss is not finite even before the first update, so no rate can be tried.");
    (arguments.has("--json") ? printCurveAsJson : printCurve)(curve);
    if (!curve.suggestion)
        tell(RunMessage::Level::Warning,
             "The loss fell clearly at no rate, so none is suggested. Try more --steps, and "
             "check the data's labels and scaling.");
    return Done;
}

} // namespace

Command rateTestCommand()
{
    const RateRange usual;
    return {.name = "rate-test",
            .help = "Train briefly at a rising learning rate, and suggest one",
            .options = {fileArgument,
                        {.name = "--from",
                         .help = "The first step's rate",
                         .valueName = "RATE",
                         .initial = fmt::format("{}", usual.lowest)},
                        {.name = "--to",
                         .help = "The last step's rate",
                         .valueName = "RATE",
                         .initial = fmt::format("{}", usual.highest)},
                        {.name = "--steps",
                         .help = "Steps to take, unless the loss explodes before",
                         .takes = Option::Takes::Count,
                         .valueName = "N",
                         .initial = std::to_string(usual.steps)},
                        initOption,
                        jsonOption,
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = runRateTest};
}

} // namespace strata::cli

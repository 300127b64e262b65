#include "cli/Terminal.h"
#include "cli/Training.h"
#include "core/Error.h"
#include "runs/store/Orders.h"

namespace strata::cli {
namespace {

int steerRun(const Arguments& arguments)
{
    using enum Order::Kind;
    std::vector<Order> orders;
    if (arguments.has("--rate"))
        orders.push_back({.kind = SetRate, .rate = positiveNumber(arguments, "--rate")});
    for (const auto& [flag, kind] : {std::pair("--recalibrate", Recalibrate), std::pair("--validate", Validate),
                                     std::pair("--save", Save), std::pair("--stop", Stop)}) {
        if (arguments.has(flag))
            orders.push_back({.kind = kind});
    }
    if (orders.empty())
        throw InputError("steer needs --rate, --recalibrate, --validate, --save or --stop.");
    for (const Order& order : orders)
        sendOrder(arguments.text("RUN"), order);
    tell(RunMessage::Level::Note, "The run will do that after its next step.");
    return Done;
}

} // namespace

Command steerCommand()
{
    constexpr Option::Takes nothing = Option::Takes::Nothing;
    return {.name = "steer",
            .help = "Tell a run that is training to change its rate, validate, save or stop",
            .options = {runArgument,
                        {.name = "--rate", .help = "The learning rate from now on", .valueName = "R"},
                        {.name = "--recalibrate",
                         .help = "Measure the statistics of every batch norm thoroughly, then validate and save",
                         .takes = nothing},
                        {.name = "--validate", .help = "Validate now", .takes = nothing},
                        {.name = "--save", .help = "Save a checkpoint now", .takes = nothing},
                        {.name = "--stop", .help = "Save and stop", .takes = nothing}},
            .run = steerRun};
}

} // namespace strata::cli

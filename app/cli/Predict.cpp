#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "exchange/Csv.h"
#include "runs/Inference.h"

#include <fmt/format.h>

namespace strata::cli {
namespace {

void printRow(const Answer& answer)
{
    const std::string prediction =
        answer.numbers.empty() ? csvField(answer.label) : fmt::format("{}", fmt::join(answer.numbers, " "));
    const std::string confidence = answer.confidence ? fmt::format("{:.6g}", *answer.confidence) : "";
    fmt::print("{},{},{}\n", csvField(answer.input), prediction, confidence);
}

int predict(const Arguments& arguments)
{
    const TrainedModel model = openTrainedModel(arguments);
    Inference inference(model, arguments.text("--device"), arguments.count("--threads").value_or(0));
    std::int64_t answers = 0;
    std::int64_t unread = 0;
    constexpr int mostNamed = 100;
    inference.predict(
        {arguments.texts("INPUT").begin(), arguments.texts("INPUT").end()},
        [&](const Answer& answer) {
            if (answers++ == 0)
                fmt::print("input,prediction,confidence\n");
            printRow(answer);
        },
        [&](const std::string& message) {
            if (++unread <= mostNamed)
                tell(RunMessage::Level::Error, message);
        });
    if (unread > mostNamed)
        tell(RunMessage::Level::Error, fmt::format("{} more could not be read.", unread - mostNamed));
    if (answers == 0 && unread == 0)
        throw InputError("There are no samples in {}.", fmt::join(arguments.texts("INPUT"), ", "));
    return unread == 0 ? Done : BadInput;
}

} // namespace

Command predictCommand()
{
    return {.name = "predict",
            .help = "Print a run's predictions for new samples, as CSV",
            .options = {runArgument,
                        {.name = "INPUT",
                         .help = "Images, volumes, arrays, tables, manifests or folders",
                         .takes = Option::Takes::Texts},
                        checkpointOption,
                        weightsOption,
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = predict};
}

} // namespace strata::cli

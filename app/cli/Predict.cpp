#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Files.h"
#include "data/formats/SampleFile.h"
#include "data/sources/SourceFormats.h"
#include "evaluation/Ensemble.h"
#include "runs/Export.h"
#include "sweeps/Folds.h"
#include "sweeps/SweepJson.h"

#include <fmt/format.h>

namespace strata::cli {
namespace {

/// RUN may also be an export, or a sweep with folds.
Ensemble openModels(const Arguments& arguments)
{
    const std::filesystem::path path = arguments.text("RUN");
    Ensemble ensemble;
    std::error_code absent;
    if (std::filesystem::is_regular_file(path, absent) &&
        (path.extension() == ".onnx" || path.extension() == ".safetensors")) {
        if (arguments.text("--checkpoint") != "best" || weightKindOf(arguments) != WeightKind::Raw)
            throw InputError("{} holds one set of weights, so --checkpoint and --weights do not apply.", path.string());
        ensemble.members.push_back(loadExport(path, arguments.texts("--set")));
    } else if (std::filesystem::exists(path / sweepFile, absent)) {
        for (const auto& run : foldsOfBestVariant(parseSweep(readFile(path / sweepFile), path / sweepFile), path))
            ensemble.members.push_back(loadTrainedModel(RunFolder(run), arguments.text("--checkpoint"),
                                                        weightKindOf(arguments), arguments.texts("--set")));
        if (ensemble.members.empty())
            throw InputError("{} is a sweep with no whole set of folds. Name one of its runs.", path.string());
    } else {
        ensemble.members.push_back(openTrainedModel(arguments));
    }
    return ensemble;
}

int predict(const Arguments& arguments)
{
    const Ensemble ensemble = openModels(arguments);
    const Question question = questionOf(ensemble.members.front());
    AnswerTable table(question, arguments.texts("INPUT").size() > 1 || question.task->takes(LabelKind::Masks),
                      [](const std::string& line) { fmt::print("{}", line); });
    std::int64_t unread = 0;
    constexpr int mostNamed = 100;
    ensemble.predict({.inputs = {arguments.texts("INPUT").begin(), arguments.texts("INPUT").end()},
                      .masks = arguments.has("--masks") ? arguments.text("--masks") : "",
                      .device = arguments.text("--device"),
                      .threads = arguments.count("--threads").value_or(0),
                      .unreadable =
                          [&](const std::string& message) {
                              if (++unread <= mostNamed)
                                  tell(RunMessage::Level::Error, message);
                          },
                      .warn = [](const std::string& message) { tell(RunMessage::Level::Warning, message); }},
                     [&](const Answer& answer) { table.add(answer); });
    table.finish();
    if (unread > mostNamed)
        tell(RunMessage::Level::Error, fmt::format("{} more could not be read.", unread - mostNamed));
    if (table.isEmpty() && unread == 0)
        throw InputError("There are no samples in {}.", fmt::join(arguments.texts("INPUT"), ", "));
    return unread == 0 ? Done : BadInput;
}

} // namespace

Command predictCommand()
{
    return {.name = "predict",
            .help = "Print predictions for new samples, as CSV",
            .options = {{.name = "RUN", .help = "A run, an export, or a sweep whose folds are to predict together"},
                        {.name = "INPUT",
                         .help = fmt::format("Samples in {}; folders of them; or {}", data::sampleFormatTitles(),
                                             data::sourceFormatTitles()),
                         .takes = Option::Takes::Texts},
                        {.name = "--masks",
                         .help = "Write each predicted mask into this folder, on its input's own grid",
                         .valueName = "DIR"},
                        checkpointOption,
                        weightsOption,
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = predict};
}

} // namespace strata::cli

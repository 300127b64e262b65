#include "exchange/onnx/Import.h"
#include "cli/Options.h"
#include "cli/Signals.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "core/Text.h"
#include "exchange/hub/HubModel.h"
#include "runs/Overwriting.h"

#include <fmt/core.h>

namespace strata::cli {
namespace {

/// Each step has a line of progress of its own, which is gone before the next message.
Progress stoppableProgress()
{
    return [&control = saveOnSignals(), show = TaskProgress()](std::string_view task, std::int64_t done,
                                                               std::int64_t total) mutable {
        if (control.stopped())
            throw StopRequested();
        show(task, done, total);
    };
}

ImportedModel readFromHub(const std::string& source, const std::vector<std::string>& overrides)
{
    const HubModel model(source, stoppableProgress());
    const Shape input = overriddenInput(model.input(), overrides);
    if (const std::int64_t bytes = model.missingBytes(); bytes > 0)
        tell(RunMessage::Level::Note, fmt::format("Downloading {} of {}. Licence: {}.", formatBytes(bytes), source,
                                                  model.licence().empty() ? "none stated" : model.licence()));
    return model.read(input, stoppableProgress());
}

int importModel(const Arguments& arguments)
{
    const std::string& source = arguments.text("MODEL");
    const std::string& file = arguments.text("--to");
    const std::vector<std::string>& overrides = arguments.texts("--set");
    requireNotInput(file, source);
    requireRoomForExperiment(file, arguments.has("--force"));
    requireImportTarget(source, file);
    try {
        ImportedModel imported = isHubModel(source) ? readFromHub(source, overrides) : readOnnx(source);
        for (const std::string& note : writeImport(std::move(imported), file, overrides))
            tell(RunMessage::Level::Note, note);
    } catch (const StopRequested&) {
        tell(RunMessage::Level::Note, "Stopped. The same command goes on with what has been downloaded.");
        return signalledExit();
    }
    return Done;
}

} // namespace

Command importCommand()
{
    return {.name = "import",
            .help = "Turn an ONNX or a Hugging Face model into an experiment that starts from its weights",
            .options = {{.name = "MODEL",
                         .help = "An .onnx file, hf:OWNER/NAME on the hub, or a folder in the hub's layout"},
                        {.name = "--to",
                         .help = "The experiment file to write. The weights go beside it",
                         .valueName = "FILE",
                         .required = true},
                        {.name = "--force", .help = "Replace FILE if it exists", .takes = Option::Takes::Nothing},
                        setOption},
            .run = importModel};
}

} // namespace strata::cli

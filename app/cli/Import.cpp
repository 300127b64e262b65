#include "exchange/onnx/Import.h"
#include "cli/Fetching.h"
#include "cli/Options.h"
#include "exchange/hub/HubModel.h"
#include "runs/Overwriting.h"

namespace strata::cli {
namespace {

ImportedModel readFromHub(const std::string& source, const std::vector<std::string>& overrides)
{
    const HubModel model(source, stoppableProgress());
    const Shape input = overriddenInput(model.input(), overrides);
    tellOfDownload(source, model.missingBytes(), model.licence());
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

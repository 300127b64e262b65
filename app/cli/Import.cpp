#include "exchange/onnx/Import.h"
#include "cli/Options.h"
#include "cli/Terminal.h"
#include "runs/Overwriting.h"

namespace strata::cli {
namespace {

int importModel(const Arguments& arguments)
{
    requireNotInput(arguments.text("--to"), arguments.text("MODEL"));
    requireRoomForExperiment(arguments.text("--to"), arguments.has("--force"));
    for (const std::string& note :
         importOnnx(arguments.text("MODEL"), arguments.text("--to"), arguments.texts("--set")))
        tell(RunMessage::Level::Note, note);
    return Done;
}

} // namespace

Command importCommand()
{
    return {.name = "import",
            .help = "Turn an ONNX model into an experiment that starts from its weights",
            .options = {{.name = "MODEL", .help = "An .onnx file"},
                        {.name = "--to",
                         .help = "The experiment file to write. The weights go beside it",
                         .valueName = "FILE",
                         .required = true},
                        {.name = "--force", .help = "Replace FILE if it exists", .takes = Option::Takes::Nothing},
                        setOption},
            .run = importModel};
}

} // namespace strata::cli

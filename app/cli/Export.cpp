#include "runs/Export.h"
#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Terminal.h"

namespace strata::cli {
namespace {

int exportModel(const Arguments& arguments)
{
    tell(RunMessage::Level::Note,
         exportRun(RunFolder(arguments.text("RUN")), arguments.text("--to"), arguments.text("--checkpoint"),
                   weightKindOf(arguments), arguments.texts("--set")));
    return Done;
}

} // namespace

Command exportCommand()
{
    return {.name = "export",
            .help = "Write a run's model for other programs",
            .options = {runArgument,
                        {.name = "--to",
                         .help = "A file that ends in .onnx, .safetensors, or .py for PyTorch",
                         .valueName = "OUT",
                         .required = true},
                        checkpointOption,
                        weightsOption,
                        setOption},
            .run = exportModel};
}

} // namespace strata::cli

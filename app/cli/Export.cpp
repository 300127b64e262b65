#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Text.h"

namespace strata::cli {
namespace {

int exportModel(const Arguments& arguments)
{
    const std::filesystem::path file = arguments.text("--to");
    if (file.extension() == ".onnx")
        throw InputError("--to {}: this version does not write ONNX. Name a file that ends in .safetensors.",
                         file.string());
    if (file.extension() != ".safetensors")
        throw InputError("--to {}: the name must end in .safetensors.", file.string());
    if (!std::filesystem::is_directory(std::filesystem::absolute(file).parent_path()))
        throw InputError("--to {}: its folder does not exist.", file.string());

    const TrainedModel model = openTrainedModel(arguments);
    exportSafetensors(model, file);
    tell(RunMessage::Level::Note, fmt::format("Wrote {} of step {} to {}.", counted(model.weights.size(), "tensor"),
                                              formatCount(model.step), file.string()));
    return Done;
}

} // namespace

Command exportCommand()
{
    return {.name = "export",
            .help = "Write a run's weights for other programs",
            .options = {runArgument,
                        {.name = "--to", .help = "A .safetensors file", .valueName = "OUT", .required = true},
                        checkpointOption,
                        weightsOption,
                        setOption},
            .run = exportModel};
}

} // namespace strata::cli

#include "cli/Request.h"
#include "cli/Training.h"

namespace strata::cli {
namespace {

int trainModel(const Arguments& arguments)
{
    RunRequest request = requestFrom(arguments);
    request.folder = newFolder(arguments, std::filesystem::path(arguments.text("FILE")).stem().string());
    return trainAndReport(request);
}

} // namespace

Command trainCommand()
{
    return {.name = "train",
            .help = "Train an experiment into a new run folder",
            .options = {fileArgument, outOption, initOption, devicesOption, threadsOption, setOption},
            .run = trainModel,
            .spansProcesses = true};
}

} // namespace strata::cli

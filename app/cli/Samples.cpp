#include "cli/Options.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Text.h"
#include "data/SamplesFile.h"
#include "runs/Overwriting.h"
#include "runs/start/StartingScale.h"

namespace strata::cli {
namespace {

int writeSamples(const Arguments& arguments)
{
    const std::string& file = arguments.text("--to");
    if (!file.ends_with(".npz"))
        throw InputError("--to {}: the name must end in .npz.", file);
    const Experiment experiment = withStartingScale(loadExperiment(arguments.text("FILE"), arguments.texts("--set")));
    requireNotInput(file, arguments.text("FILE"));
    requireNoInputOf(file, experiment);
    const Dataset dataset(experiment, analyse(experiment.model), TaskProgress());
    for (const std::string& warning : dataset.warnings())
        tell(RunMessage::Level::Warning, warning);
    for (const std::string& note : dataset.notes())
        tell(RunMessage::Level::Note, note);

    const Subset& subset = dataset.split(*splitNamed(arguments.text("--split")));
    const SavedSamples saved = saveSamples(dataset, subset, file, TaskProgress());
    for (const std::string& warning : saved.warnings)
        tell(RunMessage::Level::Warning, warning);
    tell(RunMessage::Level::Note, fmt::format("Wrote {} to {}.", counted(saved.count, "sample"), file));
    return Done;
}

} // namespace

Command samplesCommand()
{
    return {.name = "samples",
            .help = "Save what the network is fed, unshuffled and unaugmented",
            .options = {fileArgument,
                        {.name = "--to", .help = "The file to write", .valueName = "OUT.npz", .required = true},
                        {.name = "--split", .help = "The split to save", .choices = {"train", "validation", "test"}},
                        setOption},
            .run = writeSamples};
}

} // namespace strata::cli

#include "cli/Fetching.h"
#include "cli/Options.h"
#include "cli/Signals.h"
#include "cli/StoredModel.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "data/formats/Decimal.h"
#include "exchange/Destination.h"
#include "runs/Overwriting.h"
#include "suggest/Suggestion.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::cli {
namespace {

namespace fs = std::filesystem;

double minutesIn(const std::string& text)
{
    constexpr double minutesInAYear = 525'600;
    const std::optional<double> minutes = data::parseDecimal(text);
    if (!minutes || *minutes <= 0 || *minutes > minutesInAYear)
        throw InputError(R"(--minutes: "{}" is no number of minutes above 0, such as 5 or 0.5.)", text);
    return *minutes;
}

void chooseModel(SuggestionRequest& request, const std::string& name, const fs::path& file)
{
    using enum SuggestionRequest::Start;
    const auto listed = std::ranges::find(pretrainedModels(), name, &PretrainedModel::source);
    if (name == "auto" || name == "scratch") {
        request.start = name == "auto" ? Automatic : Scratch;
    } else if (listed != pretrainedModels().end()) {
        request.start = Pretrained;
        request.pretrained = &*listed;
    } else if (name.starts_with("hf:")) {
        std::vector<std::string> sources(pretrainedModels().size());
        std::ranges::transform(pretrainedModels(), sources.begin(), &PretrainedModel::source);
        throw InputError("--model: {} is not in the gallery. Import it, and give that experiment. The gallery has {}.",
                         name, fmt::join(sources, ", "));
    } else {
        requireNotInput(file, name);
        request.start = OwnModel;
        request.experiment = relocated(loadFileOrRun(name, {}), request.experiment.folder);
    }
}

/// A setting of the data tells how to read it, and so comes before the suggestion as well as after it.
Experiment withData(Experiment experiment, const std::vector<std::string>& paths, std::vector<std::string> overrides,
                    const fs::path& file)
{
    Experiment named{.folder = fs::current_path()};
    named.data.train.paths = paths;
    for (const std::string& path : paths) {
        if (std::error_code unknown; !fs::exists(path, unknown) && !unknown)
            throw InputError("{} does not exist.", path);
    }
    const Data own = std::exchange(experiment.data, relocated(named, experiment.folder).data);
    experiment.data.augment = own.augment;
    if (experiment.training.settings.has("init") || own.scale.type() != "mean_std")
        experiment.data.scale = own.scale;
    std::erase_if(overrides, [](const std::string& assignment) { return !assignment.starts_with("data."); });
    return parseExperiment(formatExperiment(experiment), file, overrides);
}

int writeSuggestion(const Arguments& arguments)
{
    const fs::path file = fs::absolute(arguments.text("--to")).lexically_normal();
    std::vector<std::string> overrides = arguments.texts("--set");
    const double minutes = minutesIn(arguments.text("--minutes"));
    for (const std::string& path : arguments.texts("DATA")) {
        if (std::error_code absent; fs::is_regular_file(path, absent))
            requireNotInput(file, path);
    }
    requireRoomForExperiment(arguments.text("--to"), arguments.has("--force"));
    requireWritable(arguments.text("--to"));
    if (file.extension() == ".safetensors")
        throw InputError("{} cannot be the experiment file. Name one that ends in .json.", file.string());

    SuggestionRequest request{.experiment = {.model = {.input = {1}}, .folder = file.parent_path()},
                              .minutes = minutes,
                              .device = arguments.text("--device"),
                              .threads = arguments.count("--threads").value_or(0)};
    chooseModel(request, arguments.text("--model"), file);
    request.experiment = withData(request.experiment, arguments.texts("DATA"), overrides, file);
    const Suggestion suggestion = suggest(request, stoppableProgress());
    // The suggestion has taken this one in, and has made a column of quantities a target.
    std::erase_if(overrides, [](const std::string& given) { return given.starts_with("data.train.label_column="); });
    Experiment experiment = parseExperiment(formatExperiment(suggestion.experiment), file, overrides);
    if (const PretrainedModel* model = suggestion.pretrained) {
        tellOfDownload(model->source, suggestion.download.bytes, suggestion.download.licence);
        experiment = withWeightsOf(*model, experiment, file, stoppableProgress());
    }
    writeFileAtomically(file, formatExperiment(experiment));

    for (const std::string& reason : suggestion.reasons)
        fmt::print("{}\n", printable(reason));
    tell(RunMessage::Level::Note, fmt::format("Wrote {}. Train it with strata-cli train.", arguments.text("--to")));
    return Done;
}

int suggestOrStop(const Arguments& arguments)
try {
    return writeSuggestion(arguments);
} catch (const StopRequested&) {
    tell(RunMessage::Level::Note, "Stopped. The same command goes on with what has been downloaded.");
    return signalledExit();
}

} // namespace

Command suggestCommand()
{
    return {
        .name = "suggest",
        .help = "Look at data, and write a whole experiment that trains on it in the time given",
        .options =
            {{.name = "DATA", .help = "A folder or a file of any source, or several", .takes = Option::Takes::Texts},
             {.name = "--to",
              .help = "The experiment file to write. Pretrained weights go beside it",
              .valueName = "FILE",
              .required = true},
             {.name = "--minutes", .help = "How long it may train on this machine", .valueName = "M", .initial = "5"},
             {.name = "--model",
              .help =
                  "auto, scratch, a model of the gallery as hf:OWNER/NAME, or an experiment whose model is to be kept",
              .valueName = "MODEL",
              .initial = "auto"},
             {.name = "--force", .help = "Replace FILE if it exists", .takes = Option::Takes::Nothing},
             deviceOption,
             threadsOption,
             setOption},
        .run = suggestOrStop};
}

} // namespace strata::cli

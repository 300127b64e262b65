#include "onnx/Import.h"

#include "core/Files.h"
#include "core/Text.h"
#include "data/formats/Numbers.h"
#include "data/formats/Unicode.h"
#include "exchange/Destination.h"
#include "exchange/ModelMetadata.h"
#include "onnx/OwnFile.h"
#include "onnx/file/File.h"
#include "onnx/tracing/Inputs.h"

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t startingEpochs = 10;

/// The experiment that a file of Strata's own carries.
std::optional<Experiment> describedIn(const onnx::Graph& graph, std::vector<std::string>& notes)
{
    const auto text = graph.metadata.find(experimentKey);
    if (text == graph.metadata.end())
        return {};
    try {
        Experiment experiment = withoutFiles(parseExperiment(text->second, experimentKey));
        analyse(experiment.model).requireSound();
        // These speak of columns in data that it no longer has.
        experiment.data.folds.reset();
        experiment.data.watch.clear();
        experiment.data.settings.set("group", {});
        return experiment;
    } catch (const InputError& error) {
        notes.push_back(fmt::format("Its classes and scaling are left out, as they cannot be read. {}", error.what()));
        return {};
    }
}

ImportedModel modelOf(const onnx::Graph& graph, const fs::path& file)
{
    ImportedModel imported;
    const std::optional<Experiment> described = describedIn(graph, imported.notes);
    if (described) {
        imported.experiment = *described;
        if (std::optional<Tensors> weights = onnx::weightsOf(analyse(described->model), graph)) {
            imported.weights = std::move(*weights);
            return imported;
        }
        imported.notes.emplace_back("The graph was changed after Strata wrote it, so its layers are named afresh.");
    } else {
        imported.experiment.name = data::printable(file.stem().string());
        imported.notes.emplace_back("The file does not say how its input is scaled, or what its classes are. Set the "
                                    "data's scale as it was in training.");
    }
    try {
        onnx::Stack stack = onnx::trace(graph, described ? described->model.input : Shape());
        imported.experiment.model = std::move(stack.model);
        imported.weights = std::move(stack.weights);
        imported.notes.insert(imported.notes.begin(), stack.notes.begin(), stack.notes.end());
        analyse(imported.experiment.model).requireSound();
    } catch (const InputError& error) {
        throw InputError("{}, {}", file.string(), error.what());
    }
    return imported;
}

} // namespace

ImportedModel readOnnx(const fs::path& model)
{
    ImportedModel imported = modelOf(onnx::readGraph(model), model);
    for (const auto& [name, tensor] : imported.weights) {
        if (!data::allFinite(tensor.values))
            throw InputError("{}: the tensor {} holds values that are NaN or infinite.", model.string(), name);
    }
    Settings& training = imported.experiment.training.settings;
    if (training.has("steps") && training.integer("steps") == 0)
        training.set("steps", {});
    if (!training.has("steps") && !training.has("epochs"))
        training.set("epochs", startingEpochs);
    return imported;
}

std::vector<std::string> importOnnx(const fs::path& model, const fs::path& file,
                                    const std::vector<std::string>& overrides)
{
    std::error_code absent;
    if (file.extension() == ".onnx" || file.extension() == ".safetensors" || fs::equivalent(model, file, absent))
        throw InputError("{} cannot be the experiment file. Name one that ends in .json.", file.string());
    requireWritable(file);

    ImportedModel imported = readOnnx(model);
    const Plan plan = analyse(imported.experiment.model);
    const fs::path weights = weightsBeside(file, imported.weights);
    imported.experiment.training.settings.set("init", weights.filename().string());
    const std::string text = formatExperiment(parseExperiment(formatExperiment(imported.experiment), file, overrides));
    writeSafetensors(weights, imported.weights);
    writeFileAtomically(file, text);

    const std::string written =
        fmt::format("Wrote {} and {}. The imported model has {}, an input of {} and an output of {}.", file.string(),
                    weights.filename().string(), counted(plan.totals.parameters(), "parameter"),
                    formatShape(plan.input), formatShape(plan.output));
    imported.notes.insert(imported.notes.begin(), written);
    return imported.notes;
}

} // namespace strata

#include "exchange/onnx/Import.h"

#include "core/Error.h"
#include "data/formats/Numbers.h"
#include "data/formats/Unicode.h"
#include "exchange/ModelMetadata.h"
#include "exchange/onnx/InputScale.h"
#include "exchange/onnx/OwnFile.h"
#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/file/File.h"
#include "exchange/onnx/tracing/Ports.h"

namespace strata {
namespace {

namespace fs = std::filesystem;

Settings scaleNamed(std::string_view type)
{
    return Settings(*findSchema(scaleCatalogue(), type));
}

/// Sets the scale and the loss for a file that says nothing of them.
void inferSettings(const onnx::Graph& graph, ImportedModel& imported)
{
    Experiment& experiment = imported.experiment;
    const bool takesStoredValues =
        !onnx::isFloating(graph.inputs.front().type) || onnx::scalesItsOwnInput(experiment.model, imported.weights);
    experiment.data.scale = scaleNamed(takesStoredValues ? "none" : "unit");
    imported.notes.emplace_back(
        takesStoredValues ? "The model scales its input itself, so the data's scale is \"none\". The file does not say "
                            "what its classes are."
                          : "The file does not say how its input is scaled, or what its classes are. The data's scale "
                            "is \"unit\", for pixels from 0 to 1: set it as it was in training.");

    const std::vector<OutputActivation> last = analyse(experiment.model).outputActivations;
    if (!last.empty() && last.front().type == "sigmoid")
        experiment.training.settings.set("loss", std::string("binary_cross_entropy"));
}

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
        experiment.data.settings.set("group", {});
        experiment.data.hasFormat1Conventions = false;
        // An export leaves out its scale only where that is "unit".
        if (experiment.data.scale == Data().scale)
            experiment.data.scale = scaleNamed("unit");
        return experiment;
    } catch (const InputError& error) {
        notes.push_back(fmt::format("Its classes and scaling are left out, as they cannot be read. {}", error.what()));
        return {};
    }
}

ImportedModel modelOf(const onnx::Graph& graph, const fs::path& file)
{
    ImportedModel imported{.metadata = graph.metadata};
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
    if (!described)
        inferSettings(graph, imported);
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
    requireImportTarget(model, file);
    return writeImport(readOnnx(model), file, overrides);
}

} // namespace strata

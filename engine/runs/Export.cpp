#include "runs/Export.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"
#include "core/Text.h"
#include "exchange/Destination.h"
#include "exchange/ModelMetadata.h"
#include "exchange/PyTorchScript.h"
#include "exchange/onnx/Export.h"
#include "exchange/onnx/Import.h"
#include "exchange/onnx/file/File.h"
#include "runs/Overwriting.h"
#include "runs/start/Lineage.h"
#include "runs/store/OwnUnits.h"

namespace strata {

namespace fs = std::filesystem;

std::string exportRun(const RunFolder& run, const fs::path& file, const std::string& checkpoint, WeightKind kind,
                      const std::vector<std::string>& overrides)
{
    const fs::path ending = file.extension();
    if (ending != ".safetensors" && ending != ".onnx" && ending != ".py")
        throw InputError("{}: the name must end in .safetensors, .onnx or .py.", file.string());
    requireWritable(file);
    requireNoFileOfARun(file);

    TrainedModel model = loadTrainedModel(run, checkpoint, kind, overrides);
    Metadata metadata = foldInTargetScale(model);
    metadata.merge(metadataOf(model.experiment, model.step));
    rememberLineage(run, model.weights);
    const std::string step = formatCount(model.step);
    if (ending == ".onnx") {
        onnx::Graph graph = onnx::graphOf(model.plan, model.weights);
        graph.metadata = metadata;
        onnx::writeGraph(graph, file);
        return fmt::format("Wrote the model of step {} to {}.", step, file.string());
    }
    if (ending == ".safetensors") {
        writeSafetensors(file, model.weights, metadata);
        return fmt::format("Wrote {} of step {} to {}.", counted(model.weights.size(), "tensor"), step, file.string());
    }
    const fs::path weights = weightsBeside(file, model.weights, metadata);
    writeSafetensors(weights, model.weights, metadata);
    writeFileAtomically(file, formatPyTorchScript(model.experiment, weights.filename().string()));
    return fmt::format("Wrote the model of step {} to {}, with its weights in {}.", step, file.string(),
                       weights.filename().string());
}

bool isOwnOnnx(const fs::path& file)
{
    return readOnnx(file).metadata.contains(experimentKey);
}

TrainedModel loadExport(const fs::path& file, const std::vector<std::string>& overrides)
{
    const bool isOnnx = file.extension() != ".safetensors";
    ImportedModel stored = isOnnx ? readOnnx(file) : ImportedModel{.metadata = SafetensorsReader(file).metadata()};
    if (!stored.metadata.contains(experimentKey)) {
        throw InputError("{} is no export of Strata's, so it does not say how its input is prepared. Import it, set "
                         "its scale and classes, and train it, be it for 0 steps.",
                         file.string());
    }
    Experiment experiment = experimentOf(stored.metadata);
    if (isOnnx) // Another tool may have changed the graph.
        experiment.model = stored.experiment.model;
    TrainedModel model{.experiment = parseExperiment(formatExperiment(experiment), file, overrides)};
    model.plan = analyse(model.experiment.model);
    model.plan.requireSound();
    model.step = parseNumber<std::int64_t>(stored.metadata["strata.step"]).value_or(0);
    model.weights = weightsFor(model.plan, isOnnx ? std::move(stored.weights) : loadStartingWeights(file), file);
    return model;
}

} // namespace strata

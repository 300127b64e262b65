#include "runs/Export.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "exchange/Destination.h"
#include "exchange/ModelMetadata.h"
#include "exchange/PyTorchScript.h"
#include "exchange/onnx/Export.h"
#include "exchange/onnx/file/File.h"
#include "runs/Overwriting.h"
#include "runs/start/Lineage.h"
#include "runs/store/OwnUnits.h"
#include "runs/store/TrainedModel.h"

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

} // namespace strata

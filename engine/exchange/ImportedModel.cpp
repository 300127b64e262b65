#include "exchange/ImportedModel.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Text.h"
#include "exchange/Destination.h"

namespace strata {
namespace {

namespace fs = std::filesystem;

} // namespace

void requireImportTarget(const fs::path& model, const fs::path& file)
{
    std::error_code absent;
    if (file.extension() == ".onnx" || file.extension() == ".safetensors" || fs::equivalent(model, file, absent))
        throw InputError("{} cannot be the experiment file. Name one that ends in .json.", file.string());
    requireWritable(file);
}

std::vector<std::string> writeImport(ImportedModel imported, const fs::path& file,
                                     const std::vector<std::string>& overrides)
{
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

Shape overriddenInput(const Shape& input, std::vector<std::string> overrides)
{
    std::erase_if(overrides, [](const std::string& assignment) { return !assignment.starts_with("model.input"); });
    return parseExperiment(formatExperiment({.model = {.input = input}}), "The model", overrides).model.input;
}

} // namespace strata

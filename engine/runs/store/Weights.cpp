#include "runs/store/Weights.h"

#include "core/Error.h"
#include "exchange/Safetensors.h"
#include "runs/store/RunFolder.h"
#include "training/Trainer.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// Of a checkpoint, the tensors named `prefix` and then a weight's name, without the prefix. Of another file, all.
std::map<std::string, Shape> weightShapes(const SafetensorsReader& reader, const std::string& prefix = {})
{
    if (!reader.metadata().contains(checkpointKey))
        return reader.shapes();
    std::map<std::string, Shape> shapes;
    for (const auto& [name, shape] : reader.shapes()) {
        if (name.starts_with(prefix) && name.find('/', prefix.size()) == std::string::npos)
            shapes.emplace(name.substr(prefix.size()), shape);
    }
    return shapes;
}

Tensors readWeights(const fs::path& file, const std::string& prefix = {})
{
    const SafetensorsReader reader(file);
    reader.verifyChecksum();
    Tensors weights;
    for (const auto& [name, shape] : weightShapes(reader, prefix))
        weights.emplace(name, reader.read(prefix + name));
    return weights;
}

fs::path startingFile(const fs::path& source)
{
    std::error_code absent;
    return fs::is_directory(source, absent) ? RunFolder(source).checkpoint("best").file : source;
}

} // namespace

Tensors loadWeights(const Checkpoint& checkpoint, WeightKind kind)
{
    if (kind == WeightKind::Raw)
        return readWeights(checkpoint.file);
    Tensors average = readWeights(checkpoint.file, Trainer::averagePrefix);
    if (average.empty())
        throw InputError("{} has no averaged weights: the run had no training.weight_average.",
                         checkpoint.file.string());
    return average;
}

Tensors loadStartingWeights(const fs::path& source)
{
    return readWeights(startingFile(source));
}

std::map<std::string, Shape> startingWeightShapes(const fs::path& source)
{
    return weightShapes(SafetensorsReader(startingFile(source)));
}

bool isFinite(std::span<const float> values)
{
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

} // namespace strata

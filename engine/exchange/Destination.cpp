#include "exchange/Destination.h"

#include "core/Error.h"

#include <algorithm>

namespace strata {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& file, const Tensors& weights, const Metadata& metadata)
{
    try {
        const SafetensorsReader reader(file);
        const std::map<std::string, Shape> stored = reader.shapes();
        return reader.metadata() == metadata && stored.size() == weights.size() &&
               std::ranges::all_of(weights, [&](const auto& tensor) {
                   return stored.contains(tensor.first) && reader.read(tensor.first) == tensor.second;
               });
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

void requireWritable(const fs::path& file)
{
    std::error_code absent;
    if (file.empty() || fs::is_directory(file, absent))
        throw InputError("\"{}\" is not the name of a file.", file.string());
    if (!fs::is_directory(fs::absolute(file).parent_path(), absent))
        throw InputError("{}: its folder does not exist.", file.string());
}

fs::path weightsBeside(const fs::path& file, const Tensors& weights, const Metadata& metadata)
{
    fs::path candidate = fs::path(file).replace_extension(".safetensors");
    for (int number = 2; fs::exists(fs::symlink_status(candidate)) && !holds(candidate, weights, metadata); ++number)
        candidate.replace_filename(fmt::format("{}-{}.safetensors", file.stem().string(), number));
    return candidate;
}

} // namespace strata

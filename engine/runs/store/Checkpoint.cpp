#include "runs/store/Checkpoint.h"

#include "core/ReadError.h"
#include "exchange/Safetensors.h"
#include "runs/store/RunJson.h"

#include <charconv>

namespace strata {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view namePrefix = "step-";

std::string fileName(std::int64_t step)
{
    return fmt::format("{}{:08}.safetensors", namePrefix, step);
}

} // namespace

Checkpoint writeCheckpoint(const fs::path& folder, const RunPosition& position, const Scores& scores,
                           const LentTensors& state)
{
    const fs::path file = folder / fileName(position.step);
    writeSafetensors(file, state, {{checkpointKey, formatCheckpointNote(position, scores)}}, Checksum::Included);
    return {.file = file, .position = position, .scores = scores};
}

Checkpoint readCheckpoint(const fs::path& file)
{
    const SafetensorsReader reader(file);
    if (!reader.metadata().contains(checkpointKey) || !reader.metadata().contains(checksumKey))
        throw InputError("{} is damaged, or is no checkpoint: its step or its checksum is missing.", file.string());
    auto [position, scores] = parseCheckpointNote(reader.metadata().at(checkpointKey), file.string());
    return {.file = file, .position = position, .scores = std::move(scores)};
}

std::map<std::int64_t, fs::path> checkpointFiles(const fs::path& folder)
{
    std::map<std::int64_t, fs::path> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        std::int64_t step = 0;
        if (name.starts_with(namePrefix))
            std::from_chars(name.data() + namePrefix.size(), name.data() + name.size(), step);
        if (name == fileName(step))
            files.emplace(step, entry->path());
    }
    if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
        throw ReadError(folder, error);
    return files;
}

} // namespace strata

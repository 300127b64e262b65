#include "runs/store/Recovery.h"

#include "core/ReadError.h"
#include "exchange/Safetensors.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace strata {
namespace {

/// A loss this many times the usual has blown up. No unlucky batch comes near it.
constexpr double blowUp = 10;

auto filesOf(const RunFolder& run)
{
    return checkpointFiles(run.path() / RunFolder::checkpointsFolder);
}

Tensors readTrainerState(const Checkpoint& checkpoint)
{
    const SafetensorsReader reader(checkpoint.file);
    reader.verifyChecksum();
    Tensors state;
    for (const auto& [name, shape] : reader.shapes())
        state.emplace(name, reader.read(name));
    return state;
}

/// The first loss, or the lower quartile where that is higher, as it is after starting from good weights.
double usualLoss(const std::vector<MetricPoint>& curve)
{
    std::vector<double> losses;
    for (const MetricPoint& point : curve) {
        if (std::isfinite(point.value))
            losses.push_back(point.value);
    }
    if (losses.empty())
        return 0;
    const double first = losses.front();
    const auto quartile = losses.begin() + (std::ssize(losses) - 1) / 4;
    std::ranges::nth_element(losses, quartile);
    return std::max(first, *quartile);
}

} // namespace

Recovery recoverNewest(const RunFolder& run, std::int64_t latestStep)
{
    Recovery recovery;
    const auto files = filesOf(run);
    for (const auto& [step, file] : files | std::views::reverse) {
        if (step > latestStep)
            continue;
        try {
            const Checkpoint checkpoint = readCheckpoint(file);
            recovery.state = readTrainerState(checkpoint);
            recovery.checkpoint = checkpoint;
            return recovery;
        } catch (const ReadError& error) {
            throw ReadError("{} Nothing was changed, so try again. If that file is lost for good, move it away, and "
                            "the run falls back to the checkpoint before.",
                            error.what());
        } catch (const InputError& error) {
            recovery.damaged.push_back({.file = file, .cause = error.what()});
        }
    }

    const std::string remedy = fmt::format("To begin again, train its {}.", RunFolder::experimentFile);
    if (!recovery.damaged.empty())
        throw InputError("{} has no sound checkpoint. {} {}", run.path().string(), recovery.damaged.front().cause,
                         remedy);
    const RunRecord& record = run.record();
    const bool died = record.state == RunState::Running || record.failure == processDiedFailure;
    const bool hasSaved = (died && record.steps > 0) || record.state == RunState::Finished ||
                          record.state == RunState::Stopped || !record.best.values.empty() || record.parentStep > 0;
    if (files.empty() && hasSaved)
        throw InputError("{}: its checkpoints are gone. {}", run.path().string(), remedy);
    return recovery;
}

Recovery recoverExactly(const RunFolder& run, const std::string& which)
{
    const Checkpoint checkpoint = run.checkpoint(which);
    return {.checkpoint = checkpoint, .state = readTrainerState(checkpoint)};
}

std::optional<std::int64_t> lastGoodStep(const RunFolder& run)
{
    const std::vector<MetricPoint> losses = run.curves()["train/loss"];
    const double highest = blowUp * usualLoss(losses);
    const auto files = filesOf(run);
    for (const auto& [step, file] : files | std::views::reverse) {
        // A step's loss is that of the weights before it.
        const auto next = std::ranges::lower_bound(losses, step + 1, {}, &MetricPoint::step);
        if (next == losses.end() || next->value <= highest)
            return step;
    }
    const bool beganFromAnother = run.record().parentStep > 0 && !files.empty();
    return beganFromAnother ? std::optional(files.begin()->first) : std::nullopt;
}

Scores bestBefore(const RunFolder& run, std::int64_t step)
{
    Scores best;
    for (const auto& [saved, file] : filesOf(run)) {
        try {
            if (const Scores scores = saved < step ? readCheckpoint(file).scores : Scores(); scores.beats(best))
                best = scores;
        } catch (const ReadError&) {
            throw; // If it is the best and were passed over, the next save would remove it.
        } catch (const InputError&) {
            continue; // A damaged checkpoint is of no use as the best.
        }
    }
    return best;
}

} // namespace strata

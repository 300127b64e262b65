#include "training/MemoryCheck.h"

#include "core/Error.h"
#include "core/Text.h"
#include "network/MemoryEstimate.h"

#include <algorithm>
#include <bit>

namespace strata {

void requireFits(const Backend& backend, const Plan& plan, Training training, int replicas)
{
    // The estimate leaves out validation, the batches that wait, and what the libraries take for themselves.
    const int batchSize = training.batchSize();
    const auto needed = [&](std::int64_t size) {
        training.settings.set("batch_size", ceilDivide<std::int64_t>(size, replicas));
        return trainingMemory(training, plan) / 4 * 5;
    };
    const auto largestArray = [&](std::int64_t size) {
        return plan.largestOutput * ceilDivide<std::int64_t>(size, replicas);
    };
    const std::int64_t free = backend.freeBytes();
    const auto fits = [&](std::int64_t size) {
        return needed(size) <= free && largestArray(size) <= backend.largestBuffer();
    };
    if (fits(batchSize))
        return;
    constexpr std::int64_t width = sizeof(float);
    const std::int64_t wanted = needed(batchSize);
    const std::string shortage =
        wanted > free
            ? fmt::format("Training needs about {} of memory, and {} is free.", formatBytes(wanted), formatBytes(free))
            : fmt::format("One layer's output takes {}, and the device allows {} in one piece.",
                          formatBytes(largestArray(batchSize) * width), formatBytes(backend.largestBuffer() * width));
    for (auto size = std::bit_floor<std::uint64_t>(batchSize); size > 0; size /= 2) {
        if (fits(static_cast<std::int64_t>(size)))
            throw InputError("training.batch_size: {} A batch size of {} would fit.", shortage, size);
    }
    std::vector<std::int64_t> needs = keptActivations(plan);
    for (std::size_t node = 0; node < needs.size(); ++node)
        needs[node] += plan.nodes[node].lists.empty() ? 3 * plan.nodes[node].totals.parameters() : 0;
    const auto largest = plan.nodes.begin() + (std::ranges::max_element(needs) - needs.begin());
    throw InputError("{}: {} It would not fit even with a batch size of 1, so make the model smaller.",
                     largest == plan.nodes.end() ? "model.input" : "Layer " + largest->path, shortage);
}

} // namespace strata

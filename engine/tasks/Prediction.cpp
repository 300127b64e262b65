#include "tasks/Prediction.h"

#include <algorithm>

namespace strata {

std::span<const float> BatchLogits::of(int sample) const
{
    const std::int64_t size = elementCount(output);
    return values.subspan(sample * size, size);
}

std::string Vocabulary::className(int output) const
{
    return output < std::ssize(classes) ? classes[output] : std::to_string(output);
}

std::vector<std::string> Vocabulary::outputNames(int outputs) const
{
    if (std::ssize(targetColumns) == outputs)
        return targetColumns;
    std::vector<std::string> names(outputs);
    for (int output = 0; output < outputs; ++output)
        names[output] = className(output);
    return names;
}

int nearestClass(std::span<const float> outputs)
{
    if (outputs.size() == 1)
        return outputs.front() > 0.5F ? 1 : 0;
    return static_cast<int>(std::ranges::max_element(outputs) - outputs.begin());
}

std::span<const float> targetsOf(const Batch& batch, int sample)
{
    const std::size_t width = batch.targets.size() / batch.samples;
    return std::span(batch.targets).subspan(sample * width, width);
}

} // namespace strata

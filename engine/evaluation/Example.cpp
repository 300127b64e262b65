#include "evaluation/Example.h"

#include "core/Error.h"
#include "data/Inputs.h"
#include "data/Loader.h"
#include "runs/store/TrainedModel.h"

#include <algorithm>
#include <stdexcept>

namespace strata {
namespace {

struct Enough {};

/// Undoes the scaling as far as that is known, and stretches what then lies outside 0 to 1.
Tensor shownInput(const Data& data, const Batch& batch)
{
    Tensor shown{batch.shape, batch.inputs};
    if (data.scale.type() == "mean_std") {
        const std::vector<double> means = data.scale.numbers("mean");
        const std::vector<double> deviations = data.scale.numbers("std");
        for (std::size_t at = 0; at < shown.values.size(); ++at)
            shown.values[at] = shown.values[at] * deviations[at % deviations.size()] + means[at % means.size()];
    }
    constexpr float rounding = 1e-3F;
    const auto [least, most] = std::ranges::minmax(shown.values);
    if (shown.shape.size() > 2 && most > least && (least < -rounding || most > 1 + rounding)) {
        for (float& value : shown.values)
            value = (value - least) / (most - least);
    }
    return shown;
}

} // namespace

Example readExample(const Dataset& dataset, std::uint32_t row)
{
    const Subset alone{.rows = {row}};
    Preview preview = dataset.preview(alone, 0);
    Loader loader(dataset, alone, 1, 1, WideLines::AsPredicted);
    const Batch* batch = loader.next();
    if (batch == nullptr)
        throw std::runtime_error(preview.name + " can no longer be read.");
    if (batch->shape != preview.plain.shape)
        preview.plain = shownInput(dataset.resolved(), *batch);
    return {.name = std::move(preview.name), .batch = *batch, .shown = std::move(preview.plain)};
}

std::vector<ListedInput> listInputs(const TrainedModel& model, const std::vector<std::filesystem::path>& paths)
{
    std::vector<ListedInput> listed;
    const auto refuse = [&](const std::string& message) {
        listed.push_back({.read = [message](int) -> data::Sample { throw InputError("{}", message); }});
    };
    const auto keep = [&](const InputOrigin& origin, SampleReader read) {
        listed.push_back({origin, std::move(read)});
    };
    readInputs(paths, model.experiment.data, model.plan.input, 1, {.onUnreadable = refuse, .onListed = keep});
    return listed;
}

Example readExample(const TrainedModel& model, const ListedInput& input)
{
    const Batch batch = readInput(input.origin, input.read, model.experiment.data, model.plan.input);
    return {.name = input.origin.name, .batch = batch, .shown = shownInput(model.experiment.data, batch)};
}

FileExamples readExamples(const TrainedModel& model, const std::vector<std::filesystem::path>& paths, int most,
                          const Progress& progress)
{
    const Data& data = model.experiment.data;
    FileExamples read;
    const auto keep = [&](const std::vector<std::string>& names, const Batch& batch) {
        report(progress, "Reading files", std::ssize(read.examples));
        if (std::ssize(read.examples) == most)
            throw Enough();
        read.examples.push_back({.name = names.front(), .batch = batch, .shown = shownInput(data, batch)});
    };
    const auto note = [&](const std::string& problem) {
        report(progress, "Reading files", std::ssize(read.examples));
        read.problems.push_back(problem);
    };
    try {
        readInputs(paths, data, model.plan.input, 1, {.onBatch = keep, .onUnreadable = note});
    } catch (const Enough&) {
        read.hasMore = true;
    }
    return read;
}

} // namespace strata

#include "network/Layers.h"

namespace strata::layers {

Variable batchNorm(Tape& tape, const PlannedLayer& layer, const Variable& x, Rectify rectify)
{
    const int channels = layer.input.back();
    // One value for each channel has no variance to learn from.
    const bool learns = tape.isTraining() && !layer.frozen && x.value.size() > channels;
    const Slot runningMean = tape.tensor(layer, "running_mean");
    const Slot runningVariance = tape.tensor(layer, "running_var");
    const Slot mean = learns ? tape.array(channels) : runningMean;
    const Slot variance = learns ? tape.array(channels) : runningVariance;
    if (learns) {
        tape.add(&Backend::channelMoments, x.value, mean, variance);
        tape.onCommit([=, &tape, share = 1 - layer.settings.number("decay")] {
            tape.add(&Backend::moveTowards, share, mean, runningMean);
            tape.add(&Backend::moveTowards, share, variance, runningVariance);
        });
    }

    const Slot table = tape.array(NormalisationRows * channels);
    tape.add(&Backend::tabulateNormalisation, layer.settings.number("epsilon"), mean, variance,
             tape.tensor(layer, "weight"), tape.tensor(layer, "bias"), table);
    const auto normalised = [=, &tape, input = x.value] {
        const Slot output = tape.inPlaceOf(input);
        tape.add(&Backend::normalise, rectify, table, input, output);
        return output;
    };

    Variable y = tape.output(layer, {x}, normalised(), [=, &tape, &layer](Slot dy) {
        const Slot sums = tape.array(2 * channels);
        const Slot dShift = tape.gradient(layer, "bias");
        const Slot dScale = tape.gradient(layer, "weight");
        if (learns || dShift || dScale)
            tape.add(&Backend::normalisationSums, rectify, table, x.value, dy, sums);
        if (dShift)
            tape.add(&Backend::combine, 1.0F, dShift, 1.0F, sums.part(0, 2), dShift);
        if (dScale)
            tape.add(&Backend::combine, 1.0F, dScale, 1.0F, sums.part(1, 2), dScale);
        if (!x.needsGradient())
            return;
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::normalisationGradient, rectify, table, learns ? sums : Slot(), x.value, dy, dx);
        tape.passBack(x, dx);
    });
    y.remake = normalised; // The input is kept anyway, so this halves what a normalised network keeps.
    return y;
}

Variable sampleNorm(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    // A layer norm is a group norm with one group, to which every position is a sample.
    const bool byGroups = layer.settings.type() == "group_norm";
    const Grouping grouping{.grid = byGroups ? gridOf(layer.input) : Grid{.channels = layer.input.back()},
                            .groups = byGroups ? static_cast<int>(layer.settings.integer("groups")) : 1,
                            .epsilon = static_cast<float>(layer.settings.number("epsilon"))};
    const Slot scale = tape.tensor(layer, "weight");
    const Slot moments = tape.array(x.value.size() / grouping.grid.sampleSize() * grouping.groups * 2);
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::groupNorm, grouping, scale, tape.tensor(layer, "bias"), x.value, y, moments);

    return tape.output(layer, {x}, y, [=, &tape, &layer](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::groupNormGradient, grouping, scale, moments, x.value, dy, dx, tape.gradient(layer, "weight"),
                 tape.gradient(layer, "bias"));
        tape.passBack(x, dx);
    });
}

} // namespace strata::layers

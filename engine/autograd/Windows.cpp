#include "autograd/Fused.h"

#include <algorithm>

namespace strata::ops {
namespace {

Convolution convolutionOf(const Variable& x, const Window& window, int inputs, const Variable& weight)
{
    return {.samples = x.shape.front(),
            .window = window,
            .inputChannels = inputs,
            .outputChannels = weight.shape[0],
            .groups = inputs / weight.shape[1]};
}

FusedInputOf<Slot> besideOf(Tape& tape, FusedInputOf<Slot> reading, const Variable& beside)
{
    if (beside) {
        reading.beside = beside.value;
        reading.spare = tape.spare(reading.values.size() + beside.size());
    }
    return reading;
}

} // namespace

Variable convolve(Tape& tape, const Variable& x, const Window& window, const Variable& weight, const Variable& bias,
                  const Epilogue& epilogue, const Variable& beside)
{
    const Convolution sizes = convolutionOf(x, window, x.channels() + (beside ? beside.channels() : 0), weight);
    const Shape shape = shapeAfter(x, window, sizes.outputChannels);
    const Slot y = tape.arrayFor(shape);
    tape.addInAnyPrecision(&Backend::fusedConvolve, sizes, besideOf(tape, inputOf(tape, x), beside), weight.value,
                           outputOf(y, epilogue, bias));

    return tape.result({x, beside, weight, bias, epilogue.addend}, y, shape, [=, &tape](Slot dy) {
        const FusedInputOf<Slot> arriving{passBackThrough(tape, epilogue, y, dy)};
        if (weight.needsGradient()) {
            const FusedInputOf<Slot> kept = beside ? besideOf(tape, {x.value}, beside) : keptInputOf(tape, x);
            tape.addInAnyPrecision(&Backend::fusedWeightGradient, sizes, kept, arriving, tape.accumulatorOf(weight),
                                   tape.accumulatorOf(bias));
        } else if (bias.needsGradient()) {
            tape.addInAnyPrecision(&Backend::addColumnSums, arriving.values, tape.accumulatorOf(bias));
        }
        const auto write = [&](const FusedOutputOf<Slot>& dx) {
            tape.addInAnyPrecision(&Backend::fusedConvolutionGradient, sizes, weight.value, arriving, dx);
        };
        if (beside && (x.needsGradient() || beside.needsGradient())) {
            const FusedOutputOf<Slot> both{.values = tape.arrayFor(x.shape),
                                           .beside = tape.arrayFor(beside.shape),
                                           .spare = tape.spare(x.size() + beside.size())};
            write(both);
            tape.passBack(x, both.values);
            tape.passBack(beside, both.beside);
        } else if (x.needsGradient()) {
            passBackInto(tape, x, write);
        }
    });
}

Variable convolveTransposed(Tape& tape, const Variable& x, const Window& window, int groups, const Variable& weight,
                            const Variable& bias, const Epilogue& epilogue)
{
    const Convolution sizes = convolutionOf(x, window, weight.shape[1] * groups, weight);
    Shape shape = x.shapeWithChannels(sizes.inputChannels);
    std::ranges::transform(window, shape.begin() + 1, &WindowAxis::input);
    const Slot y = tape.arrayFor(shape);
    FusedOutputOf<Slot> spread = outputOf(y, epilogue, bias);
    if (bias)
        spread.spare = tape.spare(y.size());
    tape.addInAnyPrecision(&Backend::fusedConvolutionGradient, sizes, weight.value, inputOf(tape, x), spread);

    return tape.result({x, weight, bias, epilogue.addend}, y, shape, [=, &tape](Slot dy) {
        const FusedInputOf<Slot> arriving{passBackThrough(tape, epilogue, y, dy)};
        if (bias.needsGradient())
            tape.addInAnyPrecision(&Backend::addColumnSums, arriving.values, tape.accumulatorOf(bias));
        if (weight.needsGradient()) {
            const FusedInputOf<Slot> kept = keptInputOf(tape, x);
            tape.addInAnyPrecision(&Backend::fusedWeightGradient, sizes, arriving, kept, tape.accumulatorOf(weight),
                                   Slot());
        }
        if (x.needsGradient()) {
            passBackInto(tape, x, [&](const FusedOutputOf<Slot>& dx) {
                tape.addInAnyPrecision(&Backend::fusedConvolve, sizes, arriving, weight.value, dx);
            });
        }
    });
}

Variable invertedResidual(Tape& tape, const Variable& x, const Window& window,
                          const std::array<ConvolutionStage, 3>& stages)
{
    const auto& [expand, filter, project] = stages;
    const int wide = filter.weight.shape.front();
    const auto stageOf = [](const ConvolutionStage& stage, Slot result) {
        return FusedStageOf<Slot>{stage.weight.value, outputOf(result, stage.epilogue, stage.bias)};
    };
    const Shape shape = shapeAfter(x, window, project.weight.shape.front());
    const Slot y = tape.arrayFor(shape);
    tape.addInAnyPrecision(&Backend::invertedResidual, convolutionOf(x, window, wide, filter.weight), x.value,
                           stageOf(expand, tape.spare(elementCount(x.shapeWithChannels(wide)))),
                           stageOf(filter, tape.spare(elementCount(shapeAfter(x, window, wide)))), stageOf(project, y));
    return {y, shape};
}

Variable maxPool(Tape& tape, const Variable& x, const Window& window)
{
    const Pooling sizes{.samples = x.shape.front(), .window = window, .channels = x.channels()};
    const Shape shape = shapeAfter(x, window, x.channels());
    const Slot y = tape.arrayFor(shape);
    const Slot winners = x.needsGradient() ? winnersFor(tape, window, y) : Slot();
    tape.addInAnyPrecision(&Backend::maxPool, sizes, x.value, y, winners);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.arrayFor(x.shape);
        tape.addInAnyPrecision(&Backend::maxPoolGradient, sizes, winners, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable averagePool(Tape& tape, const Variable& x, const Window& window)
{
    const Pooling sizes{.samples = x.shape.front(), .window = window, .channels = x.channels()};
    const Shape shape = shapeAfter(x, window, x.channels());
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::averagePool, sizes, x.value, y);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::averagePoolGradient, sizes, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable meanOverPositions(Tape& tape, const Variable& x)
{
    const Shape rows{x.shape.front(), static_cast<int>(x.grid().positions), x.channels()};
    return reshape(tape, reduce(tape, reshape(tape, x, rows), 1, Reduction::Mean), {x.shape.front(), x.channels()});
}

} // namespace strata::ops

#include "autograd/Fused.h"
#include "autograd/Linear.h"

namespace strata::ops {

Variable linear(Tape& tape, const Variable& x, const Variable& weight, const Variable& bias, const Epilogue& epilogue)
{
    const Linear product{weight, bias};
    const Shape shape = x.shapeWithChannels(product.outputs());
    const auto multiplied = [=, &tape](Slot from) {
        // A transformer adds many small terms to one sum, which would lose them in bf16.
        const Slot to = epilogue.addend ? tape.array(elementCount(shape)) : tape.arrayFor(shape);
        product.apply(tape, from, outputOf(to, epilogue));
        return to;
    };
    const Slot value = multiplied(x.value);

    Variable y = tape.result({x, weight, bias, epilogue.addend}, value, shape, [=, &tape](Slot dy) {
        dy = passBackThrough(tape, epilogue, value, dy);
        product.weightGradient(tape, weight.needsGradient() ? tape.recomputed(x) : Slot(), dy);
        if (x.needsGradient())
            passBackInto(tape, x, [&](const FusedOutputOf<Slot>& dx) { product.inputGradient(tape, dy, dx); });
    });
    // A product that widens so much gives most of what a transformer keeps.
    if (product.outputs() >= 3 * product.inputs() && !epilogue.addend && !epilogue.activation)
        tape.offerRemake(y, [=, &tape] { return multiplied(tape.recomputed(x)); });
    return y;
}

Variable batchedProduct(Tape& tape, const Variable& left, const Variable& right, Transpose transposeRight)
{
    const bool turned = transposeRight == Transpose::Yes;
    const int rows = left.shape.end()[-2];
    const int depth = left.channels();
    const int columns = right.shape.end()[turned ? -2 : -1];
    const std::int64_t count = left.size() / rows / depth;
    const auto product = [count, &tape](MatrixProduct sizes, Slot first, Slot second) {
        const Slot result = tape.array(count * sizes.rows * sizes.columns);
        tape.add(&Backend::multiplyBatches, static_cast<int>(count), sizes, first, second, result);
        return result;
    };
    const Slot y = product({rows, columns, depth, false, turned}, left.value, right.value);

    return tape.result({left, right}, y, left.shapeWithChannels(columns), [=, &tape](Slot dy) {
        if (left.needsGradient())
            tape.passBack(left, product({rows, depth, columns, false, !turned}, dy, right.value));
        if (right.needsGradient())
            tape.passBack(right, turned ? product({columns, depth, rows, true}, dy, left.value)
                                        : product({depth, columns, rows, true}, left.value, dy));
    });
}

} // namespace strata::ops

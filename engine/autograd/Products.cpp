#include "autograd/Linear.h"
#include "autograd/Operations.h"

namespace strata::ops {

Variable linear(Tape& tape, const Variable& x, const Variable& weight, const Variable& bias)
{
    const Linear product{weight, bias};
    const Shape shape = x.shapeWithChannels(product.outputs());
    const Slot y = tape.array(elementCount(shape));
    product.apply(tape, x.value, y);

    return tape.result({x, weight, bias}, y, shape, [x, product, &tape](Slot dy) {
        product.weightGradient(tape, product.weight.needsGradient() ? tape.recomputed(x) : Slot(), dy);
        if (!x.needsGradient())
            return;
        const Slot dx = tape.array(x.size());
        product.inputGradient(tape, dy, dx);
        tape.passBack(x, dx);
    });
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

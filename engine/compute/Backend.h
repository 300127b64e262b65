#pragma once

#include "compute/Operands.h"
#include "compute/Primitives.h"

namespace strata {

/// All that a network asks of a device: the primitives, and sequences of them that a device may do in one pass over
/// memory. The defaults here say what each of those means.
class Backend : public Primitives {
public:
    /// Whether fused operations must be given the spare arrays that their defaults work in.
    virtual bool needsSpares() const { return true; }
    /// Whether activations and their gradients may be given in bf16: to the operations here but for the recurrent ones,
    /// and to combine(), addColumnSums() and those of max pools, plain activations, batch norm and attention.
    virtual bool storesBf16() const { return false; }
    /// Promises that these weights stay as they are until the next call, so that they need be packed only once.
    virtual void holdConstant(View /*weights*/) {}

    /// The product does not accumulate.
    virtual void fusedProduct(MatrixProduct product, View left, View right, const FusedOutput& result)
    {
        product.accumulate = static_cast<bool>(result.bias);
        if (result.bias)
            fillRows(result.bias, result.values);
        multiplyMatrices(product, left, right, result.values);
        complete(result, product.columns);
    }

    /// Adds dyᵀ · x to dWeight, and dy's rows to dBias, which is optional.
    virtual void fusedProductGradient(MatrixProduct product, View dy, View x, View dWeight, View dBias)
    {
        product.accumulate = true;
        multiplyMatrices(product, dy, x, dWeight);
        if (dBias)
            addColumnSums(dy, dBias);
    }

    virtual void fusedConvolve(const Convolution& shape, const FusedInput& x, View weight, const FusedOutput& y)
    {
        convolve(shape, gathered(x, shape.inputChannels), weight, y.bias, y.beside ? y.spare : y.values);
        complete(y, shape.outputChannels);
    }

    virtual void fusedConvolutionGradient(const Convolution& shape, View weight, const FusedInput& dy,
                                          const FusedOutput& dx)
    {
        convolutionGradient(shape, weight, gathered(dy, shape.outputChannels), dx.beside ? dx.spare : dx.values);
        if (dx.bias) {
            fillRows(dx.bias, dx.spare);
            combine(1, dx.values, 1, dx.spare, dx.values);
        }
        complete(dx, shape.inputChannels);
    }

    /// dBias is optional, and only for a plain dy.
    virtual void fusedWeightGradient(const Convolution& shape, const FusedInput& x, const FusedInput& dy, View dWeight,
                                     View dBias)
    {
        convolutionWeightGradient(shape, gathered(x, shape.inputChannels), gathered(dy, shape.outputChannels), dWeight);
        if (dBias)
            addColumnSums(dy.values, dBias);
    }

    /// A depthwise convolution between two of size 1. The values of the first two results are spares.
    virtual void invertedResidual(const Convolution& middle, View x, const FusedStage& expand, const FusedStage& filter,
                                  const FusedStage& project)
    {
        const int wide = middle.groups;
        fusedConvolve(middle.pointwise(false, static_cast<int>(expand.weight.size / wide), wide), {x}, expand.weight,
                      expand.result);
        fusedConvolve(middle, {expand.result.values}, filter.weight, filter.result);
        fusedConvolve(middle.pointwise(true, wide, static_cast<int>(project.weight.size / wide)),
                      {filter.result.values}, project.weight, project.result);
    }

    /// `addend` is not y, and joins before the ReLU.
    virtual void fusedNormalise(Rectify rectify, View table, View x, View addend, View y)
    {
        normalise(Rectify::No, table, x, y);
        combine(1, y, 1, addend, y);
        if (rectify == Rectify::Yes)
            activate({Activation::Kind::Relu}, y, y);
    }

    /// `addend` is optional, and is not dx.
    virtual void fusedNormalisationGradient(Rectify rectify, View table, View sums, View x, View dy, View addend,
                                            View dx)
    {
        normalisationGradient(rectify, table, sums, x, dy, dx);
        if (addend)
            combine(1, dx, 1, addend, dx);
    }

    /// Nothing is beside x. The next two are the way back through the pool and x's norm, where dx may be x's values.
    virtual void fusedMaxPool(const Pooling& shape, const FusedInput& x, View y, View winners)
    {
        maxPool(shape, gathered(x, shape.channels), y, winners);
    }

    virtual void pooledNormalisationSums(const Pooling& shape, const FusedInput& x, View winners, View dy, View sums)
    {
        maxPoolGradient(shape, winners, dy, x.spare);
        normalisationSums(x.rectify, x.table, x.values, x.spare, sums);
    }

    virtual void pooledNormalisationGradient(const Pooling& shape, const FusedInput& x, View winners, View sums,
                                             View dy, View dx)
    {
        maxPoolGradient(shape, winners, dy, x.spare);
        normalisationGradient(x.rectify, x.table, sums, x.values, x.spare, dx);
    }

    /// A group norm of each row as a whole.
    virtual void layerNorm(float epsilon, View scale, View shift, View x, View y, View moments)
    {
        groupNorm({{1, static_cast<int>(scale.size)}, 1, epsilon}, scale, shift, x, y, moments);
    }

    /// `addend` is optional, and is not dx.
    virtual void layerNormGradient(View scale, View moments, View x, View dy, View addend, View dx, View dScale,
                                   View dShift)
    {
        groupNormGradient({{1, static_cast<int>(scale.size)}}, scale, moments, x, dy, dx, dScale, dShift);
        if (addend)
            combine(1, dx, 1, addend, dx);
    }

    /// Takes all the steps. `gates` holds the input's part of them. `kept` gets an LSTM's cells, or else holds a GRU's
    /// recurrent bias in each row, to which the state's part is added.
    virtual void recur(const Recurrence& shape, View weight, View gates, View kept, View y)
    {
        const MatrixProduct product{shape.samples, shape.gates() * shape.units, shape.units, false, true, true};
        takeSteps(shape, 0, shape.samples, gates, kept, y,
                  [&](View state, View sums) { multiplyMatrices(product, state, weight, sums); });
    }

    /// `gates`, and a GRU's `kept`, become the gradients of their sums. It spoils dy, and an LSTM's dCell, which has a
    /// row of zeros for each sample.
    virtual void recurrenceGradient(const Recurrence& shape, View weight, View gates, View kept, View y, View dy,
                                    View dCell)
    {
        const MatrixProduct product{shape.samples, shape.units, shape.gates() * shape.units, false, false, true};
        takeStepsBack(shape, 0, shape.samples, gates, kept, y, dy, dCell,
                      [&](View dSums, View dState) { multiplyMatrices(product, dSums, weight, dState); });
    }

protected:
    /// Both are for some of the samples, and have `addProduct(left, result)` multiply by the recurrent weights.
    template <typename AddProduct>
    void takeSteps(const Recurrence& shape, std::int64_t first, std::int64_t count, View gates, View kept, View y,
                   AddProduct addProduct)
    {
        for (int turn = 0; turn < shape.steps; ++turn) {
            const auto own = [&](View all, int back = 0) { return shape.rowsOf(all, turn - back, first, count); };
            if (turn > 0)
                addProduct(own(y, 1), own(shape.isLstm() ? gates : kept));
            if (shape.isLstm())
                lstmStep(shape.units, own(gates), own(kept, 1), own(kept), own(y));
            else
                gruStep(shape.units, own(gates), own(kept), own(y, 1), own(y));
        }
    }

    template <typename AddProduct>
    void takeStepsBack(const Recurrence& shape, std::int64_t first, std::int64_t count, View gates, View kept, View y,
                       View dy, View dCell, AddProduct addProduct)
    {
        for (int turn = shape.steps - 1; turn >= 0; --turn) {
            const auto own = [&](View all, int back = 0) { return shape.rowsOf(all, turn - back, first, count); };
            if (shape.isLstm())
                lstmStepGradient(shape.units, own(gates), own(kept, 1), own(kept), own(dy),
                                 dCell.slice(first * shape.units, count * shape.units));
            else
                gruStepGradient(shape.units, own(gates), own(kept), own(y, 1), own(dy), own(dy, 1));
            if (turn > 0)
                addProduct(own(shape.isLstm() ? gates : kept), own(dy, 1));
        }
    }

private:
    /// Gives all that is read as one plain array.
    View gathered(const FusedInput& x, int channels)
    {
        if (x.table)
            normalise(x.rectify, x.table, x.values, x.spare);
        if (x.beside) {
            const auto own = static_cast<int>(x.ownChannels(channels));
            copyColumns(own, {own}, {channels}, x.values, x.spare);
            copyColumns(channels - own, {channels - own}, {channels, own}, x.beside, x.spare);
        }
        return x.table || x.beside ? x.spare : x.values;
    }

    /// Does all that follows the bias.
    void complete(const FusedOutput& y, std::int64_t width)
    {
        if (y.beside) {
            const auto channels = static_cast<int>(width), own = static_cast<int>(y.ownChannels(width));
            copyColumns(own, {channels}, {own}, y.spare, y.values);
            copyColumns(channels - own, {channels, own}, {channels - own}, y.spare, y.beside);
        }
        const bool normRectifies = y.table && !y.addend && y.activation && y.activation->kind == Activation::Kind::Relu;
        if (y.table)
            normalise(normRectifies ? Rectify::Yes : Rectify::No, y.table, y.values, y.values);
        if (y.addend)
            combine(1, y.values, 1, y.addend, y.values);
        if (y.activation && !normRectifies)
            activate(*y.activation, y.values, y.values);
    }
};

inline std::unique_ptr<Buffer> zeros(Backend& backend, std::int64_t floats)
{
    std::unique_ptr<Buffer> buffer = backend.allocate(floats);
    backend.fill(0, buffer->view());
    return buffer;
}

/// What a backend's module exports, under the name "openStrataBackend". The caller owns the result.
using BackendFactory = Backend*(const BackendOptions& options, const char* description);

} // namespace strata

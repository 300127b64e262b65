#include "gpu/Convolver.h"

#include <algorithm>

namespace strata::gpu {
namespace {

bool isDepthwise(const Convolution& shape)
{
    return shape.groups > 1 && shape.groups == shape.inputChannels && shape.groups == shape.outputChannels;
}

int tapsOf(const Convolution& shape)
{
    int taps = 1;
    for (const WindowAxis& axis : shape.window)
        taps *= axis.size;
    return taps;
}

/// Weights have their taps last. Filters have them before this many channels, as activations do.
int filterChannels(const Convolution& shape)
{
    return isDepthwise(shape) ? shape.groups : shape.inputChannels / shape.groups;
}

/// Whether the input is its own patches.
bool isPointwise(const Convolution& shape)
{
    return std::ranges::all_of(shape.window, [](const WindowAxis& axis) {
        return axis.size == 1 && axis.stride == 1 && axis.padding == Padding();
    });
}

/// Calls `use(firstRow, rows)` for as many windows at a time as the scratch has room for.
void inTurns(const Convolution& shape, View y, const auto& use)
{
    const std::int64_t all = y.size / shape.outputChannels;
    const std::int64_t patchSize = std::int64_t{tapsOf(shape)} * shape.inputChannels;
    const std::int64_t most = isPointwise(shape) ? all : std::max<std::int64_t>(mostScratchFloats / patchSize, 1);
    const std::int64_t rows = ceilDivide(all, ceilDivide(all, most));
    for (std::int64_t first = 0; first < all; first += rows)
        use(first, std::min(rows, all - first));
}

} // namespace

Convolver::Convolver(Driver& driver, Kernels& kernels)
    : m_driver(&driver), m_kernels(&kernels), m_filters(driver), m_padded(driver), m_narrowed(driver), m_patches(driver)
{
}

View Convolver::filtersOf(const Convolution& shape, View weight)
{
    if (tapsOf(shape) == 1 || filterChannels(shape) == 1)
        return weight;
    const View filters = m_filters.take(weight.size);
    m_kernels->transpose(filterChannels(shape), tapsOf(shape), false, weight, filters);
    return filters;
}

void Convolver::forward(const Convolution& shape, View x, View weight, View y)
{
    run(Pass::Forward, shape, {x, filtersOf(shape, weight), y});
}

void Convolver::inputGradient(const Convolution& shape, View weight, View dy, View dx)
{
    run(Pass::InputGradient, shape, {dx, filtersOf(shape, weight), dy});
}

void Convolver::weightGradient(const Convolution& shape, View x, View dy, View dWeight)
{
    const View dFilters = m_filters.take(dWeight.size);
    run(Pass::WeightGradient, shape, {x, dFilters, dy});
    m_kernels->transpose(tapsOf(shape), filterChannels(shape), true, dFilters, dWeight);
}

/// cuDNN pads both sides alike. Where that would give other outputs, the input is padded here, by unfolding it
/// with a window of one cell.
void Convolver::run(Pass pass, const Convolution& shape, Operands operands)
{
    if (isDepthwise(shape)) {
        runDepthwise(pass, shape, operands);
        return;
    }
    Convolution even = shape;
    Window frame;
    std::int64_t cells = shape.samples;
    for (WindowAxis& axis : even.window) {
        const WindowAxis given = axis;
        frame.push_back({.input = given.input});
        axis.padding.after = axis.padding.before;
        if (axis.padded() < axis.extent() || axis.output() != given.output()) {
            frame.back().padding = given.padding;
            axis.input = given.padded();
            axis.padding = {};
        }
        cells *= axis.input;
    }
    const View x = operands.x;
    const bool isFramed = cells * shape.inputChannels > x.size;
    const Windows windows = windowsOf(frame, shape.inputChannels, shape.inputChannels);
    if (isFramed)
        operands.x = m_padded.take(cells * shape.inputChannels);
    if (isFramed && pass != Pass::InputGradient)
        m_kernels->forEach("unfold", operands.x.size, windows, 0, x, operands.x);
    runEvenlyPadded(pass, even, operands);
    if (isFramed && pass == Pass::InputGradient)
        fold(windows, 0, cells, operands.x, x);
}

void Convolver::runEvenlyPadded(Pass pass, const Convolution& shape, Operands operands)
{
    if (m_driver->precision() == Precision::Mixed && runInBfloat16(pass, shape, operands))
        return;
    if (!m_driver->convolve(pass, shape, Format::Fp32, operands))
        lower(pass, shape, operands);
}

bool Convolver::runInBfloat16(Pass pass, const Convolution& shape, Operands operands)
{
    const auto room = [](View values) { return aligned(ceilDivide<std::int64_t>(values.size, 2)); };
    const View all = m_narrowed.take(room(operands.x) + room(operands.filters) + room(operands.y));
    Operands narrow;
    std::int64_t used = 0;
    for (View Operands::* operand : {&Operands::x, &Operands::filters, &Operands::y}) {
        const View wide = operands.*operand;
        narrow.*operand = all.slice(used, room(wide));
        used += room(wide);
        if (&(operands.*operand) != &operands.result(pass))
            m_kernels->forEach("narrow", wide.size, wide, narrow.*operand);
    }
    if (!m_driver->convolve(pass, shape, Format::Bfloat16, narrow))
        return false;
    m_kernels->forEach("widen", operands.result(pass).size, narrow.result(pass), operands.result(pass));
    return true;
}

void Convolver::runDepthwise(Pass pass, const Convolution& shape, const Operands& operands)
{
    const int channels = shape.groups;
    const Windows windows = windowsOf(shape.window, channels, channels);
    if (pass == Pass::Forward) {
        m_kernels->forEach("slide", operands.y.size, windows, SlideWeighted, operands.x, operands.filters, operands.y);
    } else if (pass == Pass::InputGradient) {
        m_kernels->forEach("slideGradient", operands.x.size, windows, SlideWeighted, operands.y, operands.filters,
                           operands.x);
    } else {
        inTurns(shape, operands.y, [&](std::int64_t first, std::int64_t rows) {
            const View patches = m_patches.take(rows * operands.filters.size);
            m_kernels->forEach("unfold", rows * channels, windows, first, operands.x, patches);
            m_kernels->sum({.term = TermProduct,
                            .outcome = first == 0 ? OutcomeSet : OutcomeAdded,
                            .columns = static_cast<int>(operands.filters.size),
                            .otherColumns = channels,
                            .factor = 1},
                           {.x = patches,
                            .other = operands.y.slice(first * channels, rows * channels),
                            .first = operands.filters});
        });
    }
}

void Convolver::lower(Pass pass, const Convolution& shape, const Operands& operands)
{
    const Windows windows = windowsOf(shape.window, shape.inputChannels, filterChannels(shape));
    // Of one group.
    const std::int64_t inputs = std::int64_t{tapsOf(shape)} * filterChannels(shape);
    const std::int64_t outputs = shape.outputChannels / shape.groups;
    const auto multiply = [&](const MatrixProduct& product, Matrices left, Matrices right, Matrices result) {
        if (shape.groups == 1)
            m_kernels->multiply(product, left.values, right.values, result.values);
        else
            m_driver->multiply(product, shape.groups, left, right, result);
    };
    const bool unfolds = !isPointwise(shape);
    inTurns(shape, operands.y, [&](std::int64_t first, std::int64_t rows) {
        const Matrices patches{unfolds ? m_patches.take(rows * inputs * shape.groups) : operands.x,
                               inputs * shape.groups, inputs};
        const Matrices filters{operands.filters, inputs, outputs * inputs};
        const Matrices y{operands.y.slice(first * shape.outputChannels, rows * shape.outputChannels),
                         shape.outputChannels, outputs};
        if (unfolds && pass != Pass::InputGradient)
            m_kernels->forEach("unfold", rows * shape.inputChannels, windows, first, operands.x, patches.values);
        if (pass == Pass::Forward)
            multiply({.rows = rows, .columns = outputs, .depth = inputs, .transposeRight = true}, patches, filters, y);
        else if (pass == Pass::InputGradient)
            multiply({.rows = rows, .columns = inputs, .depth = outputs}, y, filters, patches);
        else
            multiply(
                {.rows = outputs, .columns = inputs, .depth = rows, .transposeLeft = true, .accumulate = first > 0}, y,
                patches, filters);
        if (unfolds && pass == Pass::InputGradient)
            fold(windows, first, rows, patches.values, operands.x);
    });
}

/// Onto the samples that these rows belong to, of which the first may have been begun by the rows before.
void Convolver::fold(const Windows& windows, std::int64_t firstRow, std::int64_t rows, View patches, View x)
{
    const std::int64_t sampleRows = std::int64_t{windows.depth.output} * windows.height.output * windows.width.output;
    const std::int64_t sampleSize =
        std::int64_t{windows.depth.input} * windows.height.input * windows.width.input * windows.channels;
    const std::int64_t first = firstRow / sampleRows * sampleSize;
    const std::int64_t fresh = ceilDivide(firstRow, sampleRows) * sampleSize;
    const std::int64_t end = ceilDivide(firstRow + rows, sampleRows) * sampleSize;
    m_kernels->forEach("fold", end - first, windows, firstRow, rows, first, fresh, patches, x);
}

} // namespace strata::gpu

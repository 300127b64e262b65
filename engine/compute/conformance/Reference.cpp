#include "compute/conformance/Reference.h"

#include "core/Machine.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

class PlainBuffer final : public Buffer {
public:
    explicit PlainBuffer(std::int64_t size) : Buffer(size), m_values(size) {}

    static float* at(View view) { return static_cast<PlainBuffer*>(view.buffer)->m_values.data() + view.offset; }

private:
    std::vector<float> m_values;
};

} // namespace

ReferenceBackend::Values ReferenceBackend::read(View from, Index count, double absent)
{
    return from ? Values(PlainBuffer::at(from), PlainBuffer::at(from) + from.size) : Values(count, absent);
}

void ReferenceBackend::write(const Values& values, View to)
{
    if (to)
        std::ranges::copy(values, PlainBuffer::at(to));
}

void ReferenceBackend::add(Values values, View to)
{
    const Values before = read(to, std::ssize(values));
    std::ranges::transform(values, before, values.begin(), std::plus<>());
    write(values, to);
}

std::int64_t ReferenceBackend::freeBytes() const
{
    return availableMemory();
}

std::unique_ptr<Buffer> ReferenceBackend::allocate(std::int64_t floats)
{
    return std::make_unique<PlainBuffer>(floats);
}

void ReferenceBackend::upload(std::span<const float> from, View to)
{
    std::ranges::copy(from, PlainBuffer::at(to));
}

void ReferenceBackend::download(View from, std::span<float> to)
{
    std::copy_n(PlainBuffer::at(from), from.size, to.begin());
}

void ReferenceBackend::fill(float value, View to)
{
    write(Values(to.size, value), to);
}

void ReferenceBackend::fillRows(View row, View to)
{
    writeEach(to, [values = read(row)](Index i) { return values[i % values.size()]; });
}

void ReferenceBackend::copyColumns(int count, Columns source, Columns target, View from, View to)
{
    for (Index row = 0; row < from.size / source.rowWidth; ++row)
        write(read(from.slice(row * source.rowWidth + source.first, count)),
              to.slice(row * target.rowWidth + target.first, count));
}

void ReferenceBackend::swapAxes(AxisSwap swap, View from, View to)
{
    for (Index run = 0; run < from.size / swap.inner; ++run) {
        const Index second = run % swap.second, first = run / swap.second % swap.first;
        const Index outer = run / swap.second / swap.first;
        write(read(from.slice(run * swap.inner, swap.inner)),
              to.slice(((outer * swap.second + second) * swap.first + first) * swap.inner, swap.inner));
    }
}

void ReferenceBackend::gather(Gathering gathering, View table, View from, View to)
{
    writeEach(to, [&, entries = read(table), in = read(from)](Index i) {
        const Index row = i / gathering.channels, result = row % gathering.results;
        double sum = 0;
        for (auto term = static_cast<Index>(entries[result]); term < static_cast<Index>(entries[result + 1]); ++term) {
            const double* entry = &entries[gathering.results + 1 + 2 * term];
            const Index source = row / gathering.results * gathering.sources + static_cast<Index>(entry[0]);
            sum += entry[1] * in[source * gathering.channels + i % gathering.channels];
        }
        return sum;
    });
}

void ReferenceBackend::combine(float leftFactor, View left, float rightFactor, View right, View result)
{
    writeEach(result, [&, a = read(left), b = read(right)](Index i) { return leftFactor * a[i] + rightFactor * b[i]; });
}

void ReferenceBackend::moveTowards(float share, View target, View mean)
{
    combine(share, target, 1 - share, mean, mean);
}

void ReferenceBackend::multiply(View left, View right, View result)
{
    writeEach(result, [a = read(left), b = read(right)](Index i) { return a[i] * b[i]; });
}

void ReferenceBackend::spreadOverPositions(Grid grid, float factor, View perChannel, View x, View result)
{
    writeEach(result, [&, gates = read(perChannel), in = read(x, result.size, 1)](Index i) {
        return factor * gates[i / grid.sampleSize() * grid.channels + i % grid.channels] * in[i];
    });
}

void ReferenceBackend::sumOverPositions(Grid grid, float factor, View left, View right, View result)
{
    const Values a = read(left), b = read(right, left.size, 1);
    Values sums(result.size);
    for (Index i = 0; i < left.size; ++i)
        sums[i / grid.sampleSize() * grid.channels + i % grid.channels] += factor * a[i] * b[i];
    write(sums, result);
}

void ReferenceBackend::addColumnSums(View matrix, View sums)
{
    const Values values = read(matrix);
    Values totals(sums.size);
    for (Index i = 0; i < matrix.size; ++i)
        totals[i % sums.size] += values[i];
    add(totals, sums);
}

void ReferenceBackend::addSquares(float factor, View x, View total)
{
    double sum = 0;
    for (const double value : read(x))
        sum += value * value;
    add({factor * sum}, total);
}

void ReferenceBackend::multiplyMatrices(MatrixProduct product, View left, View right, View result)
{
    const Values a = read(left), b = read(right);
    const Index rightStep = product.transposeRight ? product.depth : 1;
    Values sums = product.accumulate ? read(result) : Values(result.size);
    for (Index row = 0; row < product.rows; ++row) {
        for (Index k = 0; k < product.depth; ++k) {
            const double factor = a[product.transposeLeft ? k * product.rows + row : row * product.depth + k];
            const double* from = &b[product.transposeRight ? k : k * product.columns];
            double* to = &sums[row * product.columns];
            for (Index column = 0; column < product.columns; ++column)
                to[column] += factor * from[column * rightStep];
        }
    }
    write(sums, result);
}

void ReferenceBackend::update(const Update& update, View gradient, View mean, View square, View weights)
{
    using enum Update::Rule;
    const Values given = read(gradient);
    Values w = read(weights), m = read(mean, weights.size), v = read(square, weights.size);
    for (Index i = 0; i < weights.size; ++i) {
        double g = update.gradientFactor * given[i];
        if (update.rule == AdamW)
            w[i] *= 1 - update.rate * update.weightDecay;
        else
            g += update.weightDecay * w[i];
        v[i] = update.squareDecay * v[i] + (1 - update.squareDecay) * g * g;
        if (update.rule == Sgd) {
            m[i] = update.meanDecay * m[i] + g;
            w[i] -= update.rate * (update.nesterov ? g + update.meanDecay * m[i] : m[i]);
        } else if (update.rule == RmsProp) {
            w[i] -= update.rate * g / (std::sqrt(v[i]) + update.epsilon);
        } else {
            m[i] = update.meanDecay * m[i] + (1 - update.meanDecay) * g;
            w[i] -= update.rate * m[i] / (1 - std::pow(update.meanDecay, update.step)) /
                    (std::sqrt(v[i] / (1 - std::pow(update.squareDecay, update.step))) + update.epsilon);
        }
    }
    write(m, mean);
    write(v, square);
    write(w, weights);
}

} // namespace strata

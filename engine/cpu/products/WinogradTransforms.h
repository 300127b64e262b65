#pragma once

#include "cpu/Vectors.h"

#include <array>

/// Winograd's minimal filtering gets `Outputs` results of a filter with `Taps` weights from Outputs + Taps − 1
/// multiplications:  y = Aᵀ[(G w) ⊙ (Bᵀ x)],  and so  dw = Gᵀ[(A dy) ⊙ (Bᵀ x)].  More axes nest the transforms.
namespace strata::cpu::winograd {

constexpr int power(int base, int exponent)
{
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/// One row for each point: 0, then pairs ±p, then infinity. The rows of a pair differ only in the sign of their odd
/// columns, which halves the work of applying them.
template <int RowCount, int ColumnCount>
struct Matrix {
    static constexpr int rows = RowCount;
    static constexpr int columns = ColumnCount;

    std::array<std::array<float, ColumnCount>, RowCount> at{};
};

/// These points round far less than whole numbers do.
template <int Size>
constexpr std::array<double, Size - 1> finitePoints()
{
    if constexpr (Size == 6)
        return {0, 0.625, -0.625, 1.5, -1.5};
    else
        return {0, 1, -1, 0.5, -0.5, 2, -2};
}

/// A, or with `divided` G: the powers of each point.
template <int Size, int Columns>
constexpr Matrix<Size, Columns> powersOfPoints(bool divided)
{
    constexpr auto points = finitePoints<Size>();
    Matrix<Size, Columns> matrix;
    for (int row = 0; row < Size - 1; ++row) {
        double value = 1;
        for (int other = 0; divided && other < Size - 1; ++other)
            value /= other == row ? 1 : points[row] - points[other];
        for (int column = 0; column < Columns; ++column, value *= points[row])
            matrix.at[row][column] = static_cast<float>(value);
    }
    matrix.at[Size - 1][Columns - 1] = 1;
    return matrix;
}

/// Bᵀ: for each point, the polynomial that is 0 at all the other finite ones.
template <int Size>
constexpr Matrix<Size, Size> vanishingPolynomials()
{
    constexpr auto points = finitePoints<Size>();
    Matrix<Size, Size> matrix;
    for (int row = 0; row < Size; ++row) {
        std::array<double, Size> polynomial = {1};
        for (int root = 0; root < Size - 1; ++root) {
            for (int term = Size - 1; root != row && term >= 0; --term)
                polynomial[term] = (term > 0 ? polynomial[term - 1] : 0) - points[root] * polynomial[term];
        }
        for (int term = 0; term < Size; ++term)
            matrix.at[row][term] = static_cast<float>(polynomial[term]);
    }
    return matrix;
}

/// Once the loops around it are unrolled the factor is a constant, and a term with 0 costs nothing.
/// Sums start at −0, which the compiler may drop where it may not drop +0.
[[gnu::always_inline]] inline void addTerm(Vector& sum, float factor, Vector value)
{
    if (factor != 0)
        sum += factor * value;
}

/// Multiplies one line of values by M, which takes it to the points.
template <auto M>
struct ToPoints {
    static constexpr int inputs = M.columns;
    static constexpr int outputs = M.rows;

    [[gnu::always_inline]] static void apply(const Vector* in, Vector* out)
    {
#pragma GCC unroll 8
        for (int row = 0; row < outputs; ++row) {
            if (row > 0 && row % 2 == 0)
                continue;
            Vector byParity[2] = {-Vector{}, -Vector{}};
#pragma GCC unroll 8
            for (int column = 0; column < inputs; ++column)
                addTerm(byParity[column % 2], M.at[row][column], in[column]);
            out[row] = byParity[0] + byParity[1];
            if (row > 0 && row < outputs - 1)
                out[row + 1] = byParity[0] - byParity[1];
        }
    }
};

/// Multiplies one line of values by the transpose of M, which takes it back.
template <auto M>
struct FromPoints {
    static constexpr int inputs = M.rows;
    static constexpr int outputs = M.columns;

    [[gnu::always_inline]] static void apply(const Vector* in, Vector* out)
    {
#pragma GCC unroll 8
        for (int column = 0; column < outputs; ++column) {
            Vector sum = -Vector{};
            addTerm(sum, M.at[0][column], in[0]);
            addTerm(sum, M.at[inputs - 1][column], in[inputs - 1]);
#pragma GCC unroll 4
            for (int row = 1; row < inputs - 1; row += 2)
                addTerm(sum, M.at[row][column], column % 2 == 0 ? in[row] + in[row + 1] : in[row] - in[row + 1]);
            out[column] = sum;
        }
    }
};

/// Applies Line along each axis of a tile of vectors, which lie `steps` apart, and calls `put(cell, value)` for each.
template <typename Line, int Axes, typename Put>
[[gnu::always_inline]] inline void transform(const float* corner, const Index* steps, Put put)
{
    constexpr int outputsInSlice = power(Line::outputs, Axes - 1);
    const Index step = steps[0];
    Vector lines[outputsInSlice][Line::inputs];
    if constexpr (Axes == 1) {
#pragma GCC unroll 8
        for (int cell = 0; cell < Line::inputs; ++cell)
            lines[0][cell] = load(corner + cell * step);
    } else {
#pragma GCC unroll 1
        for (int slice = 0; slice < Line::inputs; ++slice)
            transform<Line, Axes - 1>(corner + slice * step, steps + 1,
                                      [&](int cell, Vector value) { lines[cell][slice] = value; });
    }
#pragma GCC unroll 1
    for (int line = 0; line < outputsInSlice; ++line) {
        Vector result[Line::outputs];
        Line::apply(lines[line], result);
#pragma GCC unroll 8
        for (int slice = 0; slice < Line::outputs; ++slice)
            put(slice * outputsInSlice + line, result[slice]);
    }
}

} // namespace strata::cpu::winograd

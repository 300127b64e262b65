#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

namespace strata::cpu {
namespace {

/// One sample's part of a step.
struct Cell {
    Cell(Index units, Index sample, View gates)
        : input(at(gates) + 4 * units * sample, units),
          forget(input.data() + units, units),
          candidate(forget.data() + units, units),
          output(candidate.data() + units, units),
          start(sample * units)
    {
    }

    Floats of(View perUnit) const { return {at(perUnit) + start, input.size()}; }

    Floats input, forget, candidate, output;
    Index start;
};

} // namespace

void CpuBackend::lstmStep(int units, View gates, View cellBefore, View cell, View y)
{
    forEachItem(cell.size / units, 8 * units, [=](Index sample) {
        Cell gate(units, sample, gates);
        gate.input = sigmoid(gate.input);
        gate.forget = sigmoid(gate.forget);
        gate.candidate = gate.candidate.tanh();
        gate.output = sigmoid(gate.output);
        gate.of(cell) = gate.input * gate.candidate;
        if (cellBefore)
            gate.of(cell) += gate.forget * gate.of(cellBefore);
        gate.of(y) = gate.output * gate.of(cell).tanh();
    });
}

void CpuBackend::lstmStepGradient(int units, View gates, View cellBefore, View cell, View dy, View dCell)
{
    forEachItem(cell.size / units, 8 * units, [=](Index sample) {
        Cell gate(units, sample, gates);
        Floats memory = gate.of(dCell);
        Floats held(scratch<Cell, float>(units).data(), units);

        held = gate.of(cell).tanh();
        memory += gate.of(dy) * gate.output * (1 - held.square());
        gate.output = gate.of(dy) * held * gate.output * (1 - gate.output);

        held = memory * gate.input;
        gate.input = held * gate.candidate * (1 - gate.input);
        gate.candidate = held * (1 - gate.candidate.square());

        memory *= gate.forget;
        if (cellBefore)
            gate.forget = memory * gate.of(cellBefore) * (1 - gate.forget);
        else
            gate.forget.setZero();
    });
}

} // namespace strata::cpu

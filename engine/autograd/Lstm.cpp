#include "autograd/Linear.h"
#include "autograd/Operations.h"

namespace strata::ops {
namespace {

/// One direction of an LSTM. Its arrays are [steps, samples, ...], so that each step is one run of memory.
class Direction {
public:
    Direction(Tape& tape, const LstmWeights& weights, int steps, int samples, bool reversed)
        : m_reversed(reversed),
          m_steps(steps),
          m_units(weights.recurrent.channels()),
          m_input{weights.input, weights.bias},
          m_recurrent{weights.recurrent},
          m_gates(tape.array(elementCount({steps, samples, 4 * m_units}))),
          m_cells(tape.array(m_gates.size() / 4)),
          m_outputs(tape.array(m_gates.size() / 4))
    {
    }

    Slot outputs() const { return m_outputs; }
    Slot finalOf(Slot sequence) const { return at(sequence, m_steps - 1); }

    void forward(Tape& tape, Slot x) const
    {
        m_input.apply(tape, x, m_gates); // One product takes the input of every step.
        for (int turn = 0; turn < m_steps; ++turn) {
            if (turn > 0)
                m_recurrent.apply(tape, at(m_outputs, turn - 1), at(m_gates, turn), Linear::Result::Added);
            tape.add(&Backend::lstmStep, m_units, at(m_gates, turn), at(m_cells, turn - 1), at(m_cells, turn),
                     at(m_outputs, turn));
        }
    }

    /// Spoils dOutputs. Adds to dx, if there is one.
    void backward(Tape& tape, Slot x, Slot dOutputs, Slot dx) const
    {
        const Slot dCell = tape.zeros(m_cells.size() / m_steps);
        for (int turn = m_steps - 1; turn >= 0; --turn) {
            tape.add(&Backend::lstmStepGradient, m_units, at(m_gates, turn), at(m_cells, turn - 1), at(m_cells, turn),
                     at(dOutputs, turn), dCell);
            if (turn > 0)
                m_recurrent.inputGradient(tape, at(m_gates, turn), at(dOutputs, turn - 1), Linear::Result::Added);
        }
        const Slot dGates = m_gates;
        m_input.weightGradient(tape, x, dGates);
        // Each step's output fed the gates of the next.
        m_recurrent.weightGradient(tape, m_outputs.part(m_reversed ? 1 : 0, m_steps, m_steps - 1),
                                   dGates.part(m_reversed ? 0 : 1, m_steps, m_steps - 1));
        if (dx)
            m_input.inputGradient(tape, dGates, dx, Linear::Result::Added);
    }

private:
    /// The step that is read in the given turn. It is empty before the first.
    Slot at(Slot sequence, int turn) const
    {
        return turn < 0 ? Slot() : sequence.part(m_reversed ? m_steps - 1 - turn : turn, m_steps);
    }

    bool m_reversed;
    int m_steps;
    int m_units;
    Linear m_input;
    Linear m_recurrent;
    Slot m_gates, m_cells, m_outputs;
};

/// Turns [samples, steps, features] into [steps, samples, features], or back.
Slot swapped(Tape& tape, Slot from, int first, int second)
{
    const Slot to = tape.array(from.size());
    tape.add(&Backend::swapAxes, AxisSwap{first, second, static_cast<int>(from.size() / first / second)}, from, to);
    return to;
}

} // namespace

Variable lstm(Tape& tape, const Variable& x, const std::vector<LstmWeights>& directions, bool everyStep)
{
    const int samples = x.shape[0];
    const int steps = x.shape[1];
    const int units = directions.front().recurrent.channels();
    const int width = units * static_cast<int>(directions.size());
    const Shape shape = everyStep ? Shape{samples, steps, width} : Shape{samples, width};
    const Columns alone{.rowWidth = units};
    const auto joined = [=](int direction) { return Columns{width, direction * units}; };

    const Slot inputs = swapped(tape, x.value, samples, steps);
    const Slot outputs = tape.array(elementCount(shape));
    std::vector<Variable> operands{x};
    std::vector<Direction> passes;
    for (int index = 0; index < std::ssize(directions); ++index) {
        const LstmWeights& weights = directions[index];
        operands.insert(operands.end(), {weights.input, weights.recurrent, weights.bias});
        const Direction& pass = passes.emplace_back(tape, weights, steps, samples, index == 1);
        pass.forward(tape, inputs);
        const Slot given = everyStep ? pass.outputs() : pass.finalOf(pass.outputs());
        tape.add(&Backend::copyColumns, units, alone, joined(index), given, outputs);
    }
    const Slot y = everyStep ? swapped(tape, outputs, steps, samples) : outputs;

    return tape.result(operands, y, shape, [=, &tape](Slot dy) {
        const Slot dJoined = everyStep ? swapped(tape, dy, samples, steps) : dy;
        const Slot dInputs = x.needsGradient() ? tape.zeros(inputs.size()) : Slot();
        for (int index = 0; index < std::ssize(passes); ++index) {
            const Direction& pass = passes[index];
            const Slot dOutputs = tape.zeros(pass.outputs().size());
            tape.add(&Backend::copyColumns, units, joined(index), alone, dJoined,
                     everyStep ? dOutputs : pass.finalOf(dOutputs));
            pass.backward(tape, inputs, dOutputs, dInputs);
        }
        if (dInputs)
            tape.passBack(x, swapped(tape, dInputs, steps, samples));
    });
}

} // namespace strata::ops

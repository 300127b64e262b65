#include "autograd/Linear.h"
#include "autograd/Operations.h"

namespace strata::ops {
namespace {

class RecurrentPass {
public:
    RecurrentPass(Tape& tape, const Recurrence& shape, const RecurrentWeights& weights)
        : m_shape(shape),
          m_input{weights.input, weights.bias},
          m_recurrent{weights.recurrent},
          m_recurrentBias(weights.recurrentBias),
          m_outputs(tape.array(elementCount({shape.steps, shape.samples, shape.units}))),
          m_gates(tape.array(shape.gates() * m_outputs.size())),
          m_kept(tape.array(shape.isLstm() ? m_outputs.size() : m_gates.size()))
    {
    }

    Slot outputs() const { return m_outputs; }
    Slot finalOf(Slot sequence) const { return sequence.part(m_shape.reversed ? 0 : m_shape.steps - 1, m_shape.steps); }

    void forward(Tape& tape, Slot x) const
    {
        m_input.apply(tape, x, {m_gates}); // One product takes the input of every step.
        if (m_recurrentBias)
            tape.add(&Backend::fillRows, m_recurrentBias.value, m_kept);
        tape.add(&Backend::recur, m_shape, m_recurrent.weight.value, m_gates, m_kept, m_outputs);
    }

    /// Spoils dOutputs.
    void backward(Tape& tape, Slot x, Slot dOutputs) const
    {
        const int steps = m_shape.steps;
        const Slot dCell = m_shape.isLstm() ? tape.zeros(m_outputs.size() / steps) : Slot();
        tape.add(&Backend::recurrenceGradient, m_shape, m_recurrent.weight.value, m_gates, m_kept, m_outputs, dOutputs,
                 dCell);
        m_input.weightGradient(tape, x, m_gates);
        // Each step's output fed the gates of the next.
        const Slot dFromState = m_shape.isLstm() ? m_gates : m_kept;
        m_recurrent.weightGradient(tape, m_outputs.part(m_shape.reversed ? 1 : 0, steps, steps - 1),
                                   dFromState.part(m_shape.reversed ? 0 : 1, steps, steps - 1));
        if (m_recurrentBias.needsGradient())
            tape.add(&Backend::addColumnSums, dFromState, tape.accumulatorOf(m_recurrentBias));
    }

    /// It follows backward(), and adds `earlier` if there is one.
    Slot inputGradient(Tape& tape, Slot x, Slot earlier) const
    {
        const Slot dx = tape.array(x.size());
        m_input.inputGradient(tape, m_gates, {.values = dx, .addend = earlier});
        return dx;
    }

private:
    Recurrence m_shape;
    Linear m_input;
    Linear m_recurrent;
    Variable m_recurrentBias;
    Slot m_outputs, m_gates, m_kept;
};

/// Turns [samples, steps, features] into [steps, samples, features], or back.
Slot swapped(Tape& tape, Slot from, int first, int second)
{
    const Slot to = tape.array(from.size());
    tape.add(&Backend::swapAxes, AxisSwap{first, second, static_cast<int>(from.size() / first / second)}, from, to);
    return to;
}

} // namespace

Variable recur(Tape& tape, const Variable& x, Recurrence::Cell cell, const std::vector<RecurrentWeights>& directions,
               bool everyStep)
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
    std::vector<RecurrentPass> passes;
    for (int index = 0; index < std::ssize(directions); ++index) {
        const RecurrentWeights& weights = directions[index];
        operands.insert(operands.end(), {weights.input, weights.recurrent, weights.bias, weights.recurrentBias});
        const RecurrentPass& pass =
            passes.emplace_back(tape, Recurrence{cell, steps, samples, units, index == 1}, weights);
        pass.forward(tape, inputs);
        const Slot given = everyStep ? pass.outputs() : pass.finalOf(pass.outputs());
        tape.add(&Backend::copyColumns, units, alone, joined(index), given, outputs);
    }
    const Slot y = everyStep ? swapped(tape, outputs, steps, samples) : outputs;

    return tape.result(operands, y, shape, [=, &tape](Slot dy) {
        const Slot dJoined = everyStep ? swapped(tape, dy, samples, steps) : dy;
        Slot dInputs;
        for (int index = 0; index < std::ssize(passes); ++index) {
            const RecurrentPass& pass = passes[index];
            const Slot dOutputs = tape.zeros(pass.outputs().size());
            tape.add(&Backend::copyColumns, units, joined(index), alone, dJoined,
                     everyStep ? dOutputs : pass.finalOf(dOutputs));
            pass.backward(tape, inputs, dOutputs);
            if (x.needsGradient())
                dInputs = pass.inputGradient(tape, inputs, dInputs);
        }
        if (dInputs)
            tape.passBack(x, swapped(tape, dInputs, steps, samples));
    });
}

} // namespace strata::ops

#include "network/Layers.h"
#include "network/layers/Linear.h"

namespace strata::layers {
namespace {

/// One direction of an LSTM. Its arrays are [steps, samples, ...], so that each step is one run of memory.
class Direction {
public:
    Direction(Tape& tape, const PlannedLayer& layer, bool reversed)
        : m_reversed(reversed),
          m_steps(layer.input.front()),
          m_units(static_cast<int>(layer.settings.integer("units"))),
          m_input(tape, layer, named("weight_ih"), named("bias"), layer.input.back()),
          m_recurrent(tape, layer, named("weight_hh"), {}, m_units),
          m_gates(tape.batchOf({m_steps, 4 * m_units})),
          m_cells(tape.batchOf({m_steps, m_units})),
          m_outputs(tape.batchOf({m_steps, m_units}))
    {
    }

    Slot outputs() const { return m_outputs; }
    Slot finalOf(Slot sequence) const { return at(sequence, m_steps - 1); }

    void forward(Tape& tape, Slot x) const
    {
        m_input.apply(tape, x, m_gates); // Every step's input in one product.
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
        const Slot dCell = tape.zeros(tape.samples() * m_units);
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
    std::string named(const std::string& role) const { return m_reversed ? role + "_reverse" : role; }

    /// The step that is read in the given turn. Empty before the first.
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

Variable lstm(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const int steps = layer.input.front();
    const int units = static_cast<int>(layer.settings.integer("units"));
    const bool everyStep = layer.settings.flag("sequences");
    const Columns alone{.rowWidth = units};
    const auto joined = [=, width = layer.output.back()](int direction) { return Columns{width, direction * units}; };

    const Slot inputs = swapped(tape, x.value, tape.samples(), steps);
    const Slot outputs = tape.batchOf(layer.output);
    std::vector<Direction> directions;
    for (int index = 0; index * units < layer.output.back(); ++index) {
        const Direction& direction = directions.emplace_back(tape, layer, index == 1);
        direction.forward(tape, inputs);
        const Slot given = everyStep ? direction.outputs() : direction.finalOf(direction.outputs());
        tape.add(&Backend::copyColumns, units, alone, joined(index), given, outputs);
    }
    const Slot y = everyStep ? swapped(tape, outputs, steps, tape.samples()) : outputs;

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dJoined = everyStep ? swapped(tape, dy, tape.samples(), steps) : dy;
        const Slot dInputs = x.needsGradient() ? tape.zeros(inputs.size()) : Slot();
        for (int index = 0; index < std::ssize(directions); ++index) {
            const Direction& direction = directions[index];
            const Slot dOutputs = tape.zeros(direction.outputs().size());
            tape.add(&Backend::copyColumns, units, joined(index), alone, dJoined,
                     everyStep ? dOutputs : direction.finalOf(dOutputs));
            direction.backward(tape, inputs, dOutputs, dInputs);
        }
        if (dInputs)
            tape.passBack(x, swapped(tape, dInputs, steps, tape.samples()));
    });
}

} // namespace strata::layers

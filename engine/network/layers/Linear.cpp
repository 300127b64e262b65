#include "network/layers/Linear.h"

#include "network/Layers.h"

namespace strata::layers {

Linear::Linear(const Tape& tape, const PlannedLayer& layer, const std::string& weightRole, const std::string& biasRole,
               int inputs)
    : m_weight(tape.tensor(layer, weightRole)),
      m_bias(tape.tensor(layer, biasRole)),
      m_dWeight(tape.gradient(layer, weightRole)),
      m_dBias(tape.gradient(layer, biasRole)),
      m_inputs(inputs),
      m_outputs(m_weight.size() / inputs)
{
}

void Linear::apply(Tape& tape, Slot x, Slot y, Result result) const
{
    if (m_bias)
        tape.add(&Backend::fillRows, m_bias, y);
    const MatrixProduct product{.rows = x.size() / m_inputs,
                                .columns = m_outputs,
                                .depth = m_inputs,
                                .transposeRight = true,
                                .accumulate = m_bias || result == Result::Added};
    tape.add(&Backend::multiplyMatrices, product, x, m_weight, y);
}

void Linear::inputGradient(Tape& tape, Slot dy, Slot dx, Result result) const
{
    const MatrixProduct product{
        .rows = dx.size() / m_inputs, .columns = m_inputs, .depth = m_outputs, .accumulate = result == Result::Added};
    tape.add(&Backend::multiplyMatrices, product, dy, m_weight, dx);
}

void Linear::weightGradient(Tape& tape, Slot x, Slot dy) const
{
    const MatrixProduct product{.rows = m_outputs,
                                .columns = m_inputs,
                                .depth = x.size() / m_inputs,
                                .transposeLeft = true,
                                .accumulate = true};
    if (m_dWeight && x)
        tape.add(&Backend::multiplyMatrices, product, dy, x, m_dWeight);
    if (m_dBias)
        tape.add(&Backend::addColumnSums, dy, m_dBias);
}

Variable dense(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Linear linear(tape, layer, "weight", "bias", layer.input.back());
    const Slot y = tape.batchOf(layer.output);
    linear.apply(tape, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape, &layer](Slot dy) {
        if (tape.gradient(layer, "weight"))
            linear.weightGradient(tape, tape.remade(x), dy);
        if (!x.needsGradient())
            return;
        const Slot dx = tape.array(x.value.size());
        linear.inputGradient(tape, dy, dx);
        tape.passBack(x, dx);
    });
}

} // namespace strata::layers

#pragma once

#include "core/Tensors.h"

#include <memory>
#include <span>

namespace strata {

/// A tensor that is read where it lies, if it can be, so that saving a large model takes no second copy of it.
struct LentTensor {
    LentTensor() = default;
    LentTensor(Shape itsShape, std::span<const float> itsValues) : shape(std::move(itsShape)), values(itsValues) {}
    /// It keeps the values itself.
    explicit LentTensor(Tensor tensor)
        : shape(tensor.shape), m_own(std::make_shared<const std::vector<float>>(std::move(tensor.values)))
    {
        values = *m_own;
    }

    Shape shape;
    std::span<const float> values;

private:
    std::shared_ptr<const std::vector<float>> m_own;
};

/// They are valid until their owner next changes.
struct LentTensors : std::map<std::string, LentTensor> {
    LentTensors() = default;
    LentTensors(const Tensors& tensors)
    {
        for (const auto& [name, tensor] : tensors)
            try_emplace(name, tensor.shape, tensor.values);
    }

    Tensors copy() const
    {
        Tensors tensors;
        for (const auto& [name, lent] : *this)
            tensors[name] = {lent.shape, {lent.values.begin(), lent.values.end()}};
        return tensors;
    }
};

} // namespace strata

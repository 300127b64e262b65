#pragma once

#include "cpu/HostBuffer.h"

#include <dnnl.hpp>

#include <array>
#include <memory>

namespace strata::cpu {

/// What the kernels of one thread share.
class OneDnnWorkplace {
public:
    /// Memory for one of a kernel's three arrays.
    float* scratch(int array, std::size_t bytes)
    {
        const auto size = aligned(static_cast<std::int64_t>(bytes / sizeof(float) + 1));
        std::unique_ptr<HostBuffer>& buffer = m_scratch.at(array);
        if (!buffer || buffer->view().size < size)
            buffer = std::make_unique<HostBuffer>(size);
        return buffer->values();
    }

    dnnl::engine engine{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream{engine};

private:
    std::array<std::unique_ptr<HostBuffer>, 3> m_scratch;
};

/// A primitive that makes a result from two factors. An array that it wants in another layout or type than the stored
/// one goes through a copy.
class OneDnnKernel {
public:
    struct Array {
        int role = 0;
        dnnl::memory::desc stored;
        dnnl::memory::desc wanted;
        /// For a result: its copy is added to what is stored.
        bool added = false;
    };

    OneDnnKernel(OneDnnWorkplace& workplace, dnnl::primitive primitive, const std::array<Array, 3>& arrays,
                 const dnnl::memory::desc& bias = {})
        : m_workplace(&workplace), m_primitive(std::move(primitive))
    {
        for (int index = 0; index <= result; ++index) {
            const Array& array = arrays[index];
            Passage& passage = m_passages[index];
            passage.wanted = m_arguments[array.role] = dnnl::memory(array.wanted, workplace.engine, nullptr);
            if (array.stored == array.wanted && !array.added)
                continue;
            passage.stored = dnnl::memory(array.stored, workplace.engine, nullptr);
            passage.copy = index == result ? copier(array.wanted, array.stored, array.added)
                                           : copier(array.stored, array.wanted, false);
        }
        if (!bias.is_zero())
            m_arguments[DNNL_ARG_BIAS] = dnnl::memory(bias, workplace.engine, nullptr);
    }

    void operator()(const std::array<float*, 3>& addresses, float* bias = nullptr)
    {
        dnnl::stream& stream = m_workplace->stream;
        for (int index = 0; index <= result; ++index) {
            Passage& passage = m_passages[index];
            if (!passage.copy) {
                passage.wanted.set_data_handle(addresses[index]);
                continue;
            }
            passage.stored.set_data_handle(addresses[index]);
            passage.wanted.set_data_handle(m_workplace->scratch(index, passage.wanted.get_desc().get_size()));
            if (index != result)
                passage.copy.execute(stream, passage.stored, passage.wanted);
        }
        if (bias)
            m_arguments.at(DNNL_ARG_BIAS).set_data_handle(bias);
        m_primitive.execute(stream, m_arguments);
        if (Passage& passage = m_passages[result]; passage.copy)
            passage.copy.execute(stream, passage.wanted, passage.stored);
        stream.wait();
    }

    static dnnl::primitive_attr adding(bool added)
    {
        dnnl::post_ops afterwards;
        if (added)
            afterwards.append_sum();
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(afterwards);
        return attributes;
    }

private:
    static constexpr int result = 2;

    struct Passage {
        dnnl::memory stored;
        dnnl::memory wanted;
        dnnl::reorder copy;
    };

    dnnl::reorder copier(const dnnl::memory::desc& from, const dnnl::memory::desc& to, bool added) const
    {
        const dnnl::engine& engine = m_workplace->engine;
        return {dnnl::reorder::primitive_desc(engine, from, engine, to, adding(added))};
    }

    OneDnnWorkplace* m_workplace;
    dnnl::primitive m_primitive;
    std::array<Passage, 3> m_passages;
    std::unordered_map<int, dnnl::memory> m_arguments;
};

} // namespace strata::cpu

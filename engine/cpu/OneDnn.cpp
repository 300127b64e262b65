#include "cpu/OneDnn.h"

#include "cpu/HostBuffer.h"

#include <dnnl.hpp>

#include <algorithm>
#include <array>
#include <map>

namespace strata::cpu {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

memory::desc describe(const memory::dims& sizes, Tag tag)
{
    return {sizes, memory::data_type::f32, tag};
}

/// A convolution in oneDNN's terms. Activations stay channels last, which on the reference networks is about as
/// fast as oneDNN's blocked layouts and spares every other operation from knowing them.
struct Descriptors {
    Descriptors(const Convolution& shape, bool hasBias)
    {
        memory::dims inputSizes = {shape.samples, shape.inputChannels};
        memory::dims outputSizes = {shape.samples, shape.outputChannels};
        memory::dims weightSizes = {shape.outputChannels / shape.groups, shape.inputChannels / shape.groups};
        if (shape.groups > 1)
            weightSizes.insert(weightSizes.begin(), shape.groups);
        for (const WindowAxis& axis : shape.window) {
            inputSizes.push_back(axis.input);
            outputSizes.push_back(axis.output());
            weightSizes.push_back(axis.size);
            strides.push_back(axis.stride);
            gaps.push_back(axis.dilation - 1);
            before.push_back(axis.padding.before);
            after.push_back(axis.padding.after);
        }
        const Tag channelsLast = std::array{Tag::nwc, Tag::nhwc, Tag::ndhwc}.at(shape.window.size() - 1);
        input = describe(inputSizes, channelsLast);
        output = describe(outputSizes, channelsLast);
        anyWeight = describe(weightSizes, Tag::any);
        weight =
            describe(weightSizes, std::array{Tag::abc, Tag::abcd, Tag::abcde, Tag::abcdef}.at(weightSizes.size() - 3));
        breaksPointwiseKernels = std::ranges::max(strides) > 1 && (shape.inputChannels / shape.groups % 16 != 0 ||
                                                                   shape.outputChannels / shape.groups % 16 != 0);
        if (hasBias)
            bias = describe({shape.outputChannels}, Tag::a);
    }

    memory::desc input, output, weight, anyWeight, bias;
    memory::dims strides, gaps, before, after;
    /// For a stride, oneDNN 2.6's 1×1 kernels gather their input into a buffer. They overrun it, and crash or hang,
    /// if channels that come last do not fill whole vectors.
    bool breaksPointwiseKernels = false;
};

template <typename Choice>
Choice firstSafe(Choice choice, const Descriptors& is)
{
    while (is.breaksPointwiseKernels &&
           std::string_view(choice.impl_info_str()).find("1x1") != std::string_view::npos) {
        if (!choice.next_impl())
            throw std::runtime_error("oneDNN has no safe kernel for a strided 1×1 convolution");
    }
    return choice;
}

/// oneDNN 3 dropped the operation descriptor that version 2 takes first.
template <typename Primitive, typename Hint, typename... Arguments>
auto choose(const dnnl::engine& engine, const Descriptors& is, const Hint& hint, const Arguments&... arguments)
{
    using Choice = typename Primitive::primitive_desc;
#if DNNL_VERSION_MAJOR >= 3
    return firstSafe(Choice(engine, arguments..., hint), is);
#else
    const typename Primitive::desc operation(arguments...);
    if constexpr (std::is_same_v<Hint, dnnl::primitive_attr>)
        return firstSafe(Choice(operation, hint, engine), is);
    else
        return firstSafe(Choice(operation, engine, hint), is);
#endif
}

/// A primitive with its arguments, which are pointed at other memory for each call.
class Call {
public:
    Call() = default;
    Call(dnnl::primitive primitive, const std::map<int, memory::desc>& arguments, const dnnl::engine& engine)
        : m_primitive(std::move(primitive))
    {
        for (const auto& [role, description] : arguments) {
            if (!description.is_zero())
                m_arguments.emplace(role, memory(description, engine, nullptr));
        }
    }

    void operator()(dnnl::stream& stream, std::initializer_list<std::pair<int, float*>> addresses) const
    {
        for (const auto& [role, address] : addresses) {
            if (address)
                m_arguments.at(role).set_data_handle(address);
        }
        m_primitive.execute(stream, m_arguments);
        stream.wait();
    }

private:
    dnnl::primitive m_primitive;
    std::unordered_map<int, memory> m_arguments;
};

enum class Pass { Forward, InputGradient, WeightGradient };

/// One pass of a convolution. It takes or gives weights in a layout of its own choosing.
struct Kernel {
    Call convolve;
    Call rearrange;
    std::int64_t arrangedSize = 0;
};

} // namespace

class OneDnn::Kernels {
public:
    const Kernel& find(Pass pass, const Convolution& shape, bool hasBias)
    {
        // Text lines come in any width, and each width has kernels of its own.
        constexpr std::size_t mostKept = 1024;
        std::map<Convolution, Kernel>& known = m_known[{pass, hasBias}];
        if (const auto found = known.find(shape); found != known.end())
            return found->second;
        if (known.size() == mostKept)
            known.clear();
        return known.emplace(shape, make(pass, Descriptors(shape, hasBias))).first->second;
    }

    float* scratch(std::int64_t size)
    {
        if (!m_scratch || m_scratch->view().size < size)
            m_scratch = std::make_unique<HostBuffer>(size);
        return m_scratch->values();
    }

    float* arrange(const Kernel& kernel, float* weight)
    {
        float* arranged = scratch(kernel.arrangedSize);
        kernel.rearrange(stream, {{DNNL_ARG_FROM, weight}, {DNNL_ARG_TO, arranged}});
        return arranged;
    }

    dnnl::engine engine{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream{engine};

private:
    Kernel make(Pass pass, const Descriptors& is) const
    {
        constexpr auto direct = dnnl::algorithm::convolution_direct;
        const auto forward = choose<dnnl::convolution_forward>(
            engine, is, dnnl::primitive_attr(), dnnl::prop_kind::forward_training, direct, is.input, is.anyWeight,
            is.bias, is.output, is.strides, is.gaps, is.before, is.after);
        if (pass == Pass::Forward) {
            const memory::desc arranged = forward.weights_desc();
            return {Call(dnnl::convolution_forward(forward),
                         {{DNNL_ARG_SRC, is.input},
                          {DNNL_ARG_WEIGHTS, arranged},
                          {DNNL_ARG_BIAS, is.bias},
                          {DNNL_ARG_DST, is.output}},
                         engine),
                    reorder(is.weight, arranged, {}), floatsIn(arranged)};
        }
        if (pass == Pass::InputGradient) {
            const auto chosen =
                choose<dnnl::convolution_backward_data>(engine, is, forward, direct, is.input, is.anyWeight, is.output,
                                                        is.strides, is.gaps, is.before, is.after);
            const memory::desc arranged = chosen.weights_desc();
            return {Call(dnnl::convolution_backward_data(chosen),
                         {{DNNL_ARG_DIFF_SRC, is.input}, {DNNL_ARG_WEIGHTS, arranged}, {DNNL_ARG_DIFF_DST, is.output}},
                         engine),
                    reorder(is.weight, arranged, {}), floatsIn(arranged)};
        }
        const auto chosen = choose<dnnl::convolution_backward_weights>(
            engine, is, forward, direct, is.input, is.anyWeight, is.output, is.strides, is.gaps, is.before, is.after);
        const memory::desc arranged = chosen.diff_weights_desc();
        dnnl::post_ops adding;
        adding.append_sum();
        return {Call(dnnl::convolution_backward_weights(chosen),
                     {{DNNL_ARG_SRC, is.input}, {DNNL_ARG_DIFF_WEIGHTS, arranged}, {DNNL_ARG_DIFF_DST, is.output}},
                     engine),
                reorder(arranged, is.weight, adding), floatsIn(arranged)};
    }

    Call reorder(const memory::desc& from, const memory::desc& to, const dnnl::post_ops& afterwards) const
    {
        dnnl::primitive_attr attributes;
        attributes.set_post_ops(afterwards);
        return {dnnl::reorder(dnnl::reorder::primitive_desc(engine, from, engine, to, attributes)),
                {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}},
                engine};
    }

    static std::int64_t floatsIn(const memory::desc& description)
    {
        return aligned(static_cast<std::int64_t>(description.get_size() / sizeof(float)));
    }

    std::map<std::pair<Pass, bool>, std::map<Convolution, Kernel>> m_known;
    std::unique_ptr<HostBuffer> m_scratch;
};

OneDnn::OneDnn() : m_kernels(std::make_unique<Kernels>()) {}

OneDnn::~OneDnn() = default;

void OneDnn::multiply(const MatrixProduct& product, const float* left, const float* right, float* result)
{
    const auto [rows, columns, depth, transposeLeft, transposeRight, accumulate] = product;
    const dnnl_status_t status = dnnl_sgemm(transposeLeft ? 'T' : 'N', transposeRight ? 'T' : 'N', rows, columns, depth,
                                            1, left, transposeLeft ? rows : depth, right,
                                            transposeRight ? depth : columns, accumulate ? 1 : 0, result, columns);
    dnnl::error::wrap_c_api(status, "oneDNN could not multiply two matrices");
}

void OneDnn::convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y)
{
    const Kernel& kernel = m_kernels->find(Pass::Forward, shape, bias != nullptr);
    float* arranged = m_kernels->arrange(kernel, weight);
    kernel.convolve(m_kernels->stream,
                    {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, arranged}, {DNNL_ARG_BIAS, bias}, {DNNL_ARG_DST, y}});
}

void OneDnn::inputGradient(const Convolution& shape, float* weight, float* dy, float* dx)
{
    const Kernel& kernel = m_kernels->find(Pass::InputGradient, shape, false);
    float* arranged = m_kernels->arrange(kernel, weight);
    kernel.convolve(m_kernels->stream,
                    {{DNNL_ARG_DIFF_SRC, dx}, {DNNL_ARG_WEIGHTS, arranged}, {DNNL_ARG_DIFF_DST, dy}});
}

void OneDnn::weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight)
{
    const Kernel& kernel = m_kernels->find(Pass::WeightGradient, shape, false);
    float* arranged = m_kernels->scratch(kernel.arrangedSize);
    kernel.convolve(m_kernels->stream, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_WEIGHTS, arranged}, {DNNL_ARG_DIFF_DST, dy}});
    kernel.rearrange(m_kernels->stream, {{DNNL_ARG_FROM, arranged}, {DNNL_ARG_TO, dWeight}});
}

} // namespace strata::cpu

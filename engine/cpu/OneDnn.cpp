#include "cpu/OneDnn.h"

#include "cpu/OneDnnKernel.h"

#include <algorithm>
#include <functional>
#include <map>

namespace strata::cpu {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;

/// A convolution in oneDNN's terms. Activations stay channels last, which on the reference networks is about as
/// fast as oneDNN's blocked layouts and spares every other operation from knowing them.
struct Geometry {
    explicit Geometry(const Convolution& shape)
        : inputSizes{shape.samples, shape.inputChannels},
          outputSizes{shape.samples, shape.outputChannels},
          weightSizes{shape.outputChannels / shape.groups, shape.inputChannels / shape.groups}
    {
        const bool wholeVectors = weightSizes[0] % 16 == 0 && weightSizes[1] % 16 == 0;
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
        breaksPointwiseKernels = std::ranges::max(strides) > 1 && !wholeVectors;
    }

    Tag channelsLast() const { return std::array{Tag::nwc, Tag::nhwc, Tag::ndhwc}.at(strides.size() - 1); }
    memory::desc input(Type type = Type::f32) const { return {inputSizes, type, channelsLast()}; }
    memory::desc output(Type type = Type::f32) const { return {outputSizes, type, channelsLast()}; }
    memory::desc anyWeight(Type type) const { return {weightSizes, type, Tag::any}; }
    memory::desc weight() const
    {
        const Tag plain = std::array{Tag::abc, Tag::abcd, Tag::abcde, Tag::abcdef}.at(weightSizes.size() - 3);
        return {weightSizes, Type::f32, plain};
    }

    memory::dims inputSizes, outputSizes, weightSizes;
    memory::dims strides, gaps, before, after;
    /// For a stride, oneDNN 2.6's 1×1 kernels gather their input into a buffer. They overrun it, and crash or hang,
    /// if channels that come last do not fill whole vectors.
    bool breaksPointwiseKernels = false;
};

/// oneDNN 3 dropped the operation descriptor that version 2 takes first. `settle` may move on from the first choice,
/// which it can do only while that descriptor lives.
template <typename Primitive, typename Settle, typename Hint, typename... Arguments>
auto choose(const dnnl::engine& engine, Settle settle, const Hint& hint, const Arguments&... arguments)
{
    using Choice = typename Primitive::primitive_desc;
#if DNNL_VERSION_MAJOR >= 3
    return settle(Choice(engine, arguments..., hint));
#else
    const typename Primitive::desc operation(arguments...);
    if constexpr (std::is_same_v<Hint, dnnl::primitive_attr>)
        return settle(Choice(operation, hint, engine));
    else
        return settle(Choice(operation, engine, hint));
#endif
}

template <typename Primitive, typename Hint, typename... Arguments>
auto chooseConvolution(const dnnl::engine& engine, const Geometry& is, const Hint& hint, const Arguments&... arguments)
{
    const auto firstSafe = [&](auto choice) {
        while (is.breaksPointwiseKernels &&
               std::string_view(choice.impl_info_str()).find("1x1") != std::string_view::npos) {
            if (!choice.next_impl())
                throw std::runtime_error("oneDNN has no safe kernel for a strided 1×1 convolution");
        }
        return choice;
    };
    return choose<Primitive>(engine, firstSafe, hint, arguments..., is.strides, is.gaps, is.before, is.after);
}

template <typename Key, typename Make>
OneDnnKernel& remembered(std::map<Key, OneDnnKernel>& known, const Key& key, Make make)
{
    // Text lines come in any width, and each width has kernels of its own.
    constexpr std::size_t mostKept = 1024;
    if (const auto found = known.find(key); found != known.end())
        return found->second;
    if (known.size() == mostKept)
        known.clear();
    return known.emplace(key, make()).first->second;
}

enum class Pass { Forward, ForwardWithBias, InputGradient, WeightGradient };

} // namespace

class OneDnn::Kernels {
public:
    explicit Kernels(Type factors) : m_factors(factors) {}

    OneDnnKernel& find(Pass pass, const Convolution& shape)
    {
        return remembered(m_convolutions[pass], shape, [&] { return make(pass, Geometry(shape)); });
    }

    OneDnnKernel& find(const MatrixProduct& product)
    {
        const auto [rows, columns, depth, transposeLeft, transposeRight, accumulate] = product;
        return remembered(m_products, {rows, columns, depth, transposeLeft, transposeRight, accumulate},
                          [&] { return make(product); });
    }

private:
    OneDnnKernel make(Pass pass, const Geometry& is)
    {
        constexpr auto direct = dnnl::algorithm::convolution_direct;
        const dnnl::engine& engine = m_workplace.engine;
        const memory::desc x = is.input(m_factors);
        const memory::desc dy = is.output(m_factors);
        const memory::desc bias =
            pass == Pass::ForwardWithBias ? memory::desc({is.outputSizes[1]}, Type::f32, Tag::a) : memory::desc();
        const auto forward = chooseConvolution<dnnl::convolution_forward>(engine, is, dnnl::primitive_attr(),
                                                                          dnnl::prop_kind::forward_training, direct, x,
                                                                          is.anyWeight(m_factors), bias, is.output());
        if (pass == Pass::InputGradient) {
            const auto chosen = chooseConvolution<dnnl::convolution_backward_data>(
                engine, is, forward, direct, is.input(), is.anyWeight(m_factors), dy);
            return {m_workplace,
                    dnnl::convolution_backward_data(chosen),
                    {{{DNNL_ARG_WEIGHTS, is.weight(), chosen.weights_desc()},
                      {DNNL_ARG_DIFF_DST, is.output(), dy},
                      {DNNL_ARG_DIFF_SRC, is.input(), is.input()}}}};
        }
        if (pass == Pass::WeightGradient) {
            const auto chosen = chooseConvolution<dnnl::convolution_backward_weights>(engine, is, forward, direct, x,
                                                                                      is.anyWeight(Type::f32), dy);
            return {m_workplace,
                    dnnl::convolution_backward_weights(chosen),
                    {{{DNNL_ARG_SRC, is.input(), x},
                      {DNNL_ARG_DIFF_DST, is.output(), dy},
                      {DNNL_ARG_DIFF_WEIGHTS, is.weight(), chosen.diff_weights_desc(), true}}}};
        }
        return {m_workplace,
                dnnl::convolution_forward(forward),
                {{{DNNL_ARG_SRC, is.input(), x},
                  {DNNL_ARG_WEIGHTS, is.weight(), forward.weights_desc()},
                  {DNNL_ARG_DST, is.output(), is.output()}}},
                bias};
    }

    OneDnnKernel make(const MatrixProduct& product)
    {
        const auto factor = [&](int role, const memory::dims& sizes, bool transposed) {
            const Tag layout = transposed ? Tag::ba : Tag::ab;
            return OneDnnKernel::Array{role, {sizes, Type::f32, layout}, {sizes, m_factors, layout}};
        };
        const auto left = factor(DNNL_ARG_SRC, {product.rows, product.depth}, product.transposeLeft);
        const auto right = factor(DNNL_ARG_WEIGHTS, {product.depth, product.columns}, product.transposeRight);
        const memory::desc result({product.rows, product.columns}, Type::f32, Tag::ab);
        const auto chosen =
            choose<dnnl::matmul>(m_workplace.engine, std::identity(), OneDnnKernel::adding(product.accumulate),
                                 left.wanted, right.wanted, result);
        return {m_workplace, dnnl::matmul(chosen), {{left, right, {DNNL_ARG_DST, result, result}}}};
    }

    Type m_factors;
    OneDnnWorkplace m_workplace;
    std::map<Pass, std::map<Convolution, OneDnnKernel>> m_convolutions;
    std::map<std::array<std::int64_t, 6>, OneDnnKernel> m_products;
};

OneDnn::OneDnn(Precision precision)
    : m_kernels(std::make_unique<Kernels>(precision == Precision::Mixed ? Type::bf16 : Type::f32))
{
}

OneDnn::~OneDnn() = default;

void OneDnn::multiply(const MatrixProduct& product, float* left, float* right, float* result)
{
    m_kernels->find(product)({left, right, result});
}

void OneDnn::convolve(const Convolution& shape, float* x, float* weight, float* bias, float* y)
{
    m_kernels->find(bias ? Pass::ForwardWithBias : Pass::Forward, shape)({x, weight, y}, bias);
}

void OneDnn::inputGradient(const Convolution& shape, float* weight, float* dy, float* dx)
{
    m_kernels->find(Pass::InputGradient, shape)({weight, dy, dx});
}

void OneDnn::weightGradient(const Convolution& shape, float* x, float* dy, float* dWeight)
{
    m_kernels->find(Pass::WeightGradient, shape)({x, dy, dWeight});
}

} // namespace strata::cpu

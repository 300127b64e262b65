#include "gpu/cuda/Cudnn.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace strata::gpu::cuda {
namespace {

/// Fixed, so that the choice of an algorithm does not depend on what is free.
constexpr std::size_t mostWorkspaceBytes = std::size_t{256} << 20;

void require(cudnnStatus_t status)
{
    if (status != CUDNN_STATUS_SUCCESS)
        throw std::runtime_error(fmt::format("cuDNN failed: {}.", cudnnGetErrorString(status)));
}

/// False if cuDNN declines the shape or the place of an array. Any other bad parameter is a fault of ours.
bool isAccepted(cudnnStatus_t status)
{
    if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED ||
        status == CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER)
        return false;
    require(status);
    return true;
}

template <typename Handle>
Handle create(cudnnStatus_t (*function)(Handle*))
{
    Handle handle = nullptr;
    require(function(&handle));
    return handle;
}

/// cuDNN names the axes as [samples, channels, positions...] whatever their order, which the strides give.
void describeChannelsLast(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, const std::vector<int>& sizes)
{
    std::vector<int> strides(sizes.size(), 1);
    int stride = sizes[1];
    for (std::size_t axis = sizes.size() - 1; axis >= 2; --axis) {
        strides[axis] = stride;
        stride *= sizes[axis];
    }
    strides[0] = stride;
    require(cudnnSetTensorNdDescriptor(tensor, type, static_cast<int>(sizes.size()), sizes.data(), strides.data()));
}

} // namespace

Descriptors::Descriptors(const Convolution& shape, Format format, Precision precision)
    : x(create(cudnnCreateTensorDescriptor)),
      y(create(cudnnCreateTensorDescriptor)),
      filters(create(cudnnCreateFilterDescriptor)),
      convolution(create(cudnnCreateConvolutionDescriptor))
{
    Window window = shape.window;
    if (window.size() == 1)
        window.insert(window.begin(), WindowAxis()); // cuDNN convolves on two or three axes.
    std::vector<int> inputSizes = {shape.samples, shape.inputChannels};
    std::vector<int> outputSizes = {shape.samples, shape.outputChannels};
    std::vector<int> filterSizes = {shape.outputChannels, shape.inputChannels / shape.groups};
    std::vector<int> paddings, strides, dilations;
    for (const WindowAxis& axis : window) {
        inputSizes.push_back(axis.input);
        outputSizes.push_back(axis.output());
        filterSizes.push_back(axis.size);
        paddings.push_back(axis.padding.before);
        strides.push_back(axis.stride);
        dilations.push_back(axis.dilation);
    }
    const cudnnDataType_t type = format == Format::Bfloat16 ? CUDNN_DATA_BFLOAT16 : CUDNN_DATA_FLOAT;
    describeChannelsLast(x.get(), type, inputSizes);
    describeChannelsLast(y.get(), type, outputSizes);
    require(cudnnSetFilterNdDescriptor(filters.get(), type, CUDNN_TENSOR_NHWC, static_cast<int>(filterSizes.size()),
                                       filterSizes.data()));
    require(cudnnSetConvolutionNdDescriptor(convolution.get(), static_cast<int>(window.size()), paddings.data(),
                                            strides.data(), dilations.data(), CUDNN_CROSS_CORRELATION,
                                            CUDNN_DATA_FLOAT));
    require(cudnnSetConvolutionGroupCount(convolution.get(), shape.groups));
    // Anything but FMA lets cuDNN round fp32 to TF32.
    require(cudnnSetConvolutionMathType(convolution.get(),
                                        precision == Precision::Fp32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH));
}

Cudnn::Cudnn(Driver& driver, cudaStream_t stream, PointerTo* pointerTo, Precision precision)
    : m_handle(create(cudnnCreate)), m_pointerTo(pointerTo), m_precision(precision), m_workspace(driver)
{
    require(cudnnSetStream(m_handle.get(), stream));
}

std::vector<Cudnn::Algorithm> Cudnn::rank(Pass pass, const Descriptors& descriptors) const
{
    std::vector<Algorithm> ranked;
    // Unfused Winograd is left out, since its rounding errors are far larger than the others'.
    const auto ask = [&](auto unusedAnswer, auto winograd, auto suggest, auto measure, auto first, auto second,
                         auto result) {
        std::array<decltype(unusedAnswer), 16> answers{};
        int count = 0;
        cudnnConvolutionDescriptor_t convolution = descriptors.convolution.get();
        if (!isAccepted(suggest(m_handle.get(), first, second, convolution, result, static_cast<int>(answers.size()),
                                &count, answers.data())))
            return;
        for (const auto& answer : std::span(answers).first(count)) {
            if (answer.status != CUDNN_STATUS_SUCCESS || answer.determinism != CUDNN_DETERMINISTIC ||
                answer.algo == winograd)
                continue;
            // An algorithm is a number and a math type together, and its workspace depends on both.
            Algorithm algorithm{.number = answer.algo,
                                .math = m_precision == Precision::Fp32 ? CUDNN_FMA_MATH : answer.mathType};
            require(cudnnSetConvolutionMathType(convolution, algorithm.math));
            if (isAccepted(measure(m_handle.get(), first, second, convolution, result, answer.algo,
                                   &algorithm.workspaceBytes)) &&
                algorithm.workspaceBytes <= mostWorkspaceBytes)
                ranked.push_back(algorithm);
        }
    };
    cudnnTensorDescriptor_t x = descriptors.x.get();
    cudnnTensorDescriptor_t y = descriptors.y.get();
    cudnnFilterDescriptor_t filters = descriptors.filters.get();
    if (pass == Pass::Forward)
        ask(cudnnConvolutionFwdAlgoPerf_t(), CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED,
            cudnnGetConvolutionForwardAlgorithm_v7, cudnnGetConvolutionForwardWorkspaceSize, x, filters, y);
    else if (pass == Pass::InputGradient)
        ask(cudnnConvolutionBwdDataAlgoPerf_t(), CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED,
            cudnnGetConvolutionBackwardDataAlgorithm_v7, cudnnGetConvolutionBackwardDataWorkspaceSize, filters, y, x);
    else
        ask(cudnnConvolutionBwdFilterAlgoPerf_t(), CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED,
            cudnnGetConvolutionBackwardFilterAlgorithm_v7, cudnnGetConvolutionBackwardFilterWorkspaceSize, x, y,
            filters);
    return ranked;
}

cudnnStatus_t Cudnn::run(Pass pass, const Descriptors& of, Algorithm algorithm, const Operands& operands)
{
    const float one = 1;
    const float zero = 0;
    const std::size_t bytes = algorithm.workspaceBytes;
    void* workspace = m_pointerTo(m_workspace.take(ceilDivide(bytes, sizeof(float))));
    void* x = m_pointerTo(operands.x);
    void* filters = m_pointerTo(operands.filters);
    void* y = m_pointerTo(operands.y);
    require(cudnnSetConvolutionMathType(of.convolution.get(), algorithm.math));
    if (pass == Pass::Forward)
        return cudnnConvolutionForward(m_handle.get(), &one, of.x.get(), x, of.filters.get(), filters,
                                       of.convolution.get(), static_cast<cudnnConvolutionFwdAlgo_t>(algorithm.number),
                                       workspace, bytes, &zero, of.y.get(), y);
    if (pass == Pass::InputGradient)
        return cudnnConvolutionBackwardData(
            m_handle.get(), &one, of.filters.get(), filters, of.y.get(), y, of.convolution.get(),
            static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm.number), workspace, bytes, &zero, of.x.get(), x);
    return cudnnConvolutionBackwardFilter(m_handle.get(), &one, of.x.get(), x, of.y.get(), y, of.convolution.get(),
                                          static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm.number), workspace,
                                          bytes, &zero, of.filters.get(), filters);
}

bool Cudnn::convolve(Pass pass, const Convolution& shape, Format format, const Operands& operands)
{
    const std::tuple key(pass, format, shape);
    auto found = m_plans.find(key);
    if (found == m_plans.end()) {
        Plan plan{.descriptors = Descriptors(shape, format, m_precision)};
        plan.algorithms = rank(pass, plan.descriptors);
        found = m_plans.emplace(key, std::move(plan)).first;
    }
    ++m_use.offered;
    // An algorithm may still decline when it sees the pointers.
    for (const Algorithm& algorithm : found->second.algorithms) {
        if (isAccepted(run(pass, found->second.descriptors, algorithm, operands)))
            return true;
    }
    ++m_use.declined;
    return false;
}

} // namespace strata::gpu::cuda

#include "gpu/cuda/Cudnn.h"

#include "support/Support.h"

using namespace strata;
using namespace strata::gpu;

// The calls that need a card are replaced here. The descriptors are the real library's.
namespace {

struct Call {
    int algorithm = -1;
    cudnnMathType_t math{};
    std::size_t workspaceBytes = 0;
};

struct Card {
    std::vector<cudnnConvolutionFwdAlgoPerf_t> ranking;
    cudnnStatus_t answer = CUDNN_STATUS_SUCCESS;
    Call last;
} card;

cudnnMathType_t mathOf(cudnnConvolutionDescriptor_t convolution)
{
    cudnnMathType_t math{};
    cudnnGetConvolutionMathType(convolution, &math);
    return math;
}

cudnnConvolutionFwdAlgoPerf_t ranked(cudnnConvolutionFwdAlgo_t algorithm, cudnnMathType_t math)
{
    return {.algo = algorithm, .determinism = CUDNN_DETERMINISTIC, .mathType = math};
}

std::size_t workspaceFor(cudnnMathType_t math)
{
    return std::size_t{64} << math;
}

class HostMemory : public Driver {
public:
    std::string description() const override { return {}; }
    std::string identity() const override { return {}; }
    Precision precision() const override { return {}; }
    std::int64_t freeBytes() const override { return 0; }
    std::unique_ptr<Buffer> allocate(std::int64_t floats) override { return std::make_unique<Buffer>(floats); }
    std::unique_ptr<Stage> newStage(std::int64_t) override { return {}; }
    void download(View, float*) override {}
    void finish() override {}
    void launch(std::string_view, std::int64_t, std::span<const Argument>) override {}
    void multiply(const MatrixProduct&, int, Matrices, Matrices, Matrices) override {}
};

struct Library {
    explicit Library(Precision precision) : cudnn(memory, nullptr, [](View) -> void* { return nullptr; }, precision) {}

    bool convolve() { return cudnn.convolve(Pass::Forward, {2, {{8, 3}, {8, 3}}, 8, 8, 1}, Format::Fp32, {}); }

    HostMemory memory;
    cuda::Cudnn cudnn;
};

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudnnStatus_t cudnnCreate(cudnnHandle_t*)
{
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t, cudaStream_t)
{
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t, cudnnTensorDescriptor_t, cudnnFilterDescriptor_t,
                                                     cudnnConvolutionDescriptor_t, cudnnTensorDescriptor_t, int,
                                                     int* count, cudnnConvolutionFwdAlgoPerf_t* ranking)
{
    *count = static_cast<int>(card.ranking.size());
    std::ranges::copy(card.ranking, ranking);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, cudnnTensorDescriptor_t, cudnnFilterDescriptor_t,
                                                      cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t,
                                                      cudnnConvolutionFwdAlgo_t, std::size_t* bytes)
{
    *bytes = workspaceFor(mathOf(convolution));
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t, const void*, cudnnTensorDescriptor_t, const void*,
                                      cudnnFilterDescriptor_t, const void*, cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t algorithm, void*, std::size_t bytes, const void*,
                                      cudnnTensorDescriptor_t, void*)
{
    card.last = {algorithm, mathOf(convolution), bytes};
    return card.answer;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

class CudnnTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        card = {.ranking = {ranked(CUDNN_CONVOLUTION_FWD_ALGO_FFT, CUDNN_DEFAULT_MATH),
                            ranked(CUDNN_CONVOLUTION_FWD_ALGO_GEMM, CUDNN_TENSOR_OP_MATH)}};
    }

    void anAlgorithmRunsWithItsOwnMathType()
    {
        QVERIFY(Library(Precision::Tf32).convolve());
        QCOMPARE(card.last.algorithm, CUDNN_CONVOLUTION_FWD_ALGO_FFT);
        QCOMPARE(card.last.math, CUDNN_DEFAULT_MATH);
        QCOMPARE(card.last.workspaceBytes, workspaceFor(CUDNN_DEFAULT_MATH));
    }

    void fp32NeverRoundsToTf32()
    {
        QVERIFY(Library(Precision::Fp32).convolve());
        QCOMPARE(card.last.math, CUDNN_FMA_MATH);
        QCOMPARE(card.last.workspaceBytes, workspaceFor(CUDNN_FMA_MATH));
    }

    void aRefusalIsCounted()
    {
        Library library(Precision::Fp32);
        QVERIFY(library.convolve());
        card.answer = CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
        QVERIFY(!library.convolve());
        QCOMPARE(card.last.algorithm, CUDNN_CONVOLUTION_FWD_ALGO_GEMM);
        QCOMPARE(library.cudnn.use().offered, 2);
        QCOMPARE(library.cudnn.use().declined, 1);
    }

    void aBadParameterIsAnError()
    {
        card.answer = CUDNN_STATUS_BAD_PARAM_SHAPE_MISMATCH;
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, Library(Precision::Fp32).convolve());
    }
};

STRATA_TEST(CudnnTest)
#include "CudnnTest.moc"

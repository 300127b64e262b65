#include "compute/GpuSetup.h"
#include "core/Module.h"
#include "gpu/Source.h"
#include "gpu/cuda/Compiler.h"
#include "gpu/cuda/Cudnn.h"
#include "support/Support.h"

#include <QRegularExpression>

#include <dlfcn.h>

using namespace strata;
using namespace strata::gpu;

/// What can be checked with NVIDIA's toolkit and no card.
class CudaTest : public QObject {
    Q_OBJECT

private slots:
    void everyKernelCompiles()
    {
        const test::Scratch cache;
        qputenv("XDG_CACHE_HOME", cache.path().c_str());
        QVERIFY(cuda::canCompileFor(80) && !cuda::canCompileFor(20));
        const std::string code = cuda::compiledKernels(80);
        int kernels = 0;
        for (const auto& match : QRegularExpression("\nKERNEL (\\w+)\\(").globalMatch(kernelSource().c_str())) {
            const std::string symbol = '\0' + match.captured(1).toStdString() + '\0';
            QVERIFY2(code.find(symbol) != std::string::npos, &symbol[1]);
            ++kernels;
        }
        QVERIFY(kernels > 0);
        QVERIFY(cuda::compiledKernels(80) == code);
    }

    void theModuleFindsEverySymbol()
    {
        if (!loadCudaDriver() && !dlopen(STRATA_CUDA_STUB, RTLD_NOW | RTLD_GLOBAL))
            QSKIP("There is neither a driver nor the toolkit's stub of one.");
        QVERIFY(moduleSymbol("cuda", "listStrataDevices") && moduleSymbol("cuda", "openStrataDevice"));
    }

    void cudnnReadsShapesAsWeDo()
    {
        const WindowAxis strided{12, 3, 2, 1, {1, 1}}, dilated{20, 3, 1, 2, {0, 0}};
        for (const Window& window : {Window{dilated}, {strided, dilated}, {strided, dilated, {5, 2}}}) {
            for (const Format format : {Format::Fp32, Format::Bfloat16}) {
                const cuda::Descriptors described({3, window, 8, 12, 2}, format, Precision::Mixed);
                std::vector<int> expected = {3, 12};
                if (window.size() == 1)
                    expected.push_back(1);
                for (const WindowAxis& axis : window)
                    expected.push_back(axis.output());
                std::vector<int> sizes(expected.size());
                QCOMPARE(cudnnGetConvolutionNdForwardOutputDim(described.convolution.get(), described.x.get(),
                                                               described.filters.get(), sizes.size(), sizes.data()),
                         CUDNN_STATUS_SUCCESS);
                QCOMPARE(sizes, expected);
            }
        }
    }
};

STRATA_TEST(CudaTest)
#include "CudaTest.moc"

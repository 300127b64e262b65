// Runs, on any processor, the code that is meant for AVX-512, bf16 and many cores. It shows that the arithmetic is
// right. It runs none of those instructions, and says nothing of speed.

#include "Cpu.h"
#include "PretendedBf16.h"
#include "compute/conformance/SmallConvolutions.h"
#include "cpu/Convolver.h"
#include "cpu/KernelChoice.h"
#include "cpu/Pointwise.h"
#include "cpu/Threads.h"
#include "cpu/Vectors.h"
#include "cpu/WeightGradient.h"
#include "support/Support.h"

#include <atomic>
#include <thread>

using namespace strata;
using namespace strata::plain;

namespace {

constexpr double rounding = 2e-5;

} // namespace

class LargerProcessorTest : public QObject {
    Q_OBJECT

private slots:
    void init() { cpu::startThreads(2); }

    void winogradInWideVectors()
    {
        static_assert(cpu::widestVector == 16);
        for (const Convolution& shape : {convolution(3, {23, 24}, 16, 48, 3), convolution(3, {15, 14}, 32, 16, 5),
                                         convolution(2, {8, 12, 11}, 16, 16, 3), convolution(3, {24, 22}, 24, 40, 3)}) {
            Operands given(shape);
            const Passes expected = convolve(given);
            Passes found{Values(given.dy.size()), Values(given.x.size()), Values(given.weight.size()), expected.dBias};
            cpu::Convolver* winograd = cpu::winogradFor(shape);
            QVERIFY(winograd);
            winograd->convolve(shape, given.x.data(), given.weight.data(), given.bias.data(), found.y.data());
            winograd->inputGradient(shape, given.weight.data(), given.dy.data(), found.dx.data());
            winograd->weightGradient(shape, given.x.data(), given.dy.data(), found.dWeight.data());
            VERIFY_NEAR(error(found, expected), 0, rounding);
        }
    }

    void pointwiseConvolutionsInWideVectors()
    {
        for (const Convolution& shape : {convolution(2, {21, 23}, 72, 24, 1), convolution(2, {21, 23}, 8, 112, 1),
                                         convolution(1, {500}, 56, 48, 1)}) {
            const Operands given(shape);
            Passes found{Values(given.dy.size()), Values(given.x.size()), Values(given.weight.size()),
                         Values(given.bias.size())};
            QVERIFY(cpu::pointwise::suits(shape));
            cpu::pointwise::convolve(shape, {}, given.x.data(), given.weight.data(), given.bias.data(), nullptr,
                                     found.y.data());
            cpu::pointwise::inputGradient(shape, given.weight.data(), given.dy.data(), found.dx.data());
            cpu::pointwise::weightGradient(shape, {}, given.x.data(), given.dy.data(), found.dWeight.data(),
                                           found.dBias.data());
            VERIFY_NEAR(error(found, convolve(given)), 0, rounding);
        }
    }

    void weightGradientsInWideVectors()
    {
        std::vector<Convolution> shapes = conformance::randomSmallConvolutions(30);
        shapes.push_back(convolution(3, {30, 31}, 3, 20, 3));
        shapes.push_back(convolution(2, {9, 8}, 64, 70, 3, 2));
        for (const Convolution& shape : shapes) {
            const Operands given(shape);
            Values found(given.weight.size());
            cpu::addWeightGradient(shape, given.x.data(), given.dy.data(), found.data());
            VERIFY_NEAR(error(found, convolve(given).dWeight), 0, rounding);
        }
    }

    void oneDnnsAvx512WeightGradientsGetOnlyRoomyShapes()
    {
        const cpu::KernelChoice fresh{.hasAvx512 = true};
        const cpu::KernelChoice ofFormat1{.hasAvx512 = true, .oneDnnCutsSums = true};
        const Convolution roomy = convolution(2, {28, 28}, 64, 64, 3, 2);
        QVERIFY(cpu::leavesWeightGradientToOneDnn(fresh, roomy, true));
        QVERIFY(cpu::leavesWeightGradientToOneDnn(ofFormat1, roomy, false));
        QVERIFY(!cpu::leavesWeightGradientToOneDnn(fresh, roomy, false));

        std::vector<Convolution> doubtful = conformance::knownHardConvolutions();
        for (const WindowAxis& axis : {WindowAxis{28, 3, 1, 2, {1, 1}}, WindowAxis{28, 3, 1, 1, {0, 2}},
                                       WindowAxis{28, 3, 3}, WindowAxis{12, 7, 1, 1, {3, 3}}, WindowAxis{4}}) {
            doubtful.push_back({2, {axis}, 32, 32});
            doubtful.push_back({2, {axis, roomy.window[0], roomy.window[1]}, 32, 32});
        }
        doubtful.push_back({2, roomy.window, 64, 64, 2});
        for (const Convolution& shape : doubtful) {
            QVERIFY2(!cpu::leavesWeightGradientToOneDnn(fresh, shape, true) &&
                         !cpu::leavesWeightGradientToOneDnn(ofFormat1, shape, false),
                     conformance::describeConvolution(shape).c_str());
        }
    }

    /// oneDNN would have rounded the factors.
    void mixedPrecisionSumsHardWeightGradientsInFp32()
    {
        if (!test::oneDnnBelievesInBf16())
            QSKIP("This build of oneDNN keeps its bf16 kernels from a processor without the instructions.");
        test::Cpu cpu({.threads = 2, .precision = Precision::Mixed});
        QCOMPARE(cpu->precision(), Precision::Mixed);
        for (const Convolution& shape : conformance::knownHardConvolutions()) {
            const Operands given(shape);
            const View dWeight = cpu.with(Values(given.weight.size()));
            cpu->convolutionWeightGradient(shape, cpu.with(given.x), cpu.with(given.dy), dWeight);
            VERIFY_NEAR(error(cpu.read(dWeight), convolve(given).dWeight), 0, rounding);
        }
    }

    void mixedPrecisionRoundsTheFactorsAndNothingElse()
    {
        if (!test::oneDnnBelievesInBf16())
            QSKIP("This build of oneDNN keeps its bf16 kernels from a processor without the instructions.");
        test::Cpu cpu({.threads = 2, .precision = Precision::Mixed});
        QCOMPARE(cpu->precision(), Precision::Mixed);
        VERIFY_CONTAINS(cpu->kernels(), ", bf16,");
        for (const Convolution& shape : {convolution(2, {8, 7}, 32, 40, 1), convolution(1, {14, 13}, 33, 32, 3, 2),
                                         convolution(1, {7}, 32, 32, 3), convolution(1, {13, 13, 13}, 32, 32, 1, 2)}) {
            const Operands given(shape);
            Operands rounded = given;
            for (Values* factor : {&rounded.x, &rounded.weight, &rounded.dy})
                *factor = roundedToBf16(*factor);
            const Passes exact = convolve(given);
            Passes expected = convolve(rounded);
            expected.dBias = exact.dBias;
            QVERIFY(error(expected, exact) > 10 * rounding);
            VERIFY_NEAR(error(cpu.convolve(given), expected), 0, rounding);
        }
        for (const Factors& given : everyForm(33, 40, 35)) {
            Factors rounded = given;
            rounded.left = roundedToBf16(given.left);
            rounded.right = roundedToBf16(given.right);
            VERIFY_NEAR(error(cpu.multiply(given), multiply(rounded)), 0, rounding);
        }
        const Operands fewChannels(convolution(2, {9, 8}, 3, 32, 3));
        VERIFY_NEAR(error(cpu.convolve(fewChannels), convolve(fewChannels)), 0, rounding);
    }

    void smallOperationsTakeFewThreads()
    {
        QCOMPARE(cpu::Pieces(1000, 1).threads(), 1);
        QCOMPARE(cpu::Pieces(20'000, 1).threads(), 2);
        cpu::startThreads(64);
        QCOMPARE(cpu::Pieces(20'000, 1).threads(), 1);
        QCOMPARE(cpu::Pieces(100'000, 1).threads(), 24);
        QCOMPARE(cpu::Pieces(10, 1'000'000).threads(), 10);
        QCOMPARE(cpu::Pieces(10'000'000, 1).threads(), 64);
    }

    void othersTakeOverFromAThreadThatIsHeldUp()
    {
        constexpr cpu::Index items = 1000;
        cpu::startThreads(4);
        std::vector<int> visits(items);
        std::atomic<cpu::Index> done = 0;
        bool restWasDone = false;
        cpu::Pieces(items, 1'000'000).forEach([&](cpu::Index, cpu::Index begin, cpu::Index end) {
            if (begin == 0) {
                const QDeadlineTimer patience(20'000);
                while (done < items - end && !patience.hasExpired())
                    std::this_thread::yield();
                restWasDone = done == items - end && end < items / 10;
            }
            std::for_each(visits.begin() + begin, visits.begin() + end, [](int& count) { ++count; });
            done += end - begin;
        });
        QVERIFY(restWasDone);
        QCOMPARE(std::ranges::count(visits, 1), items);
    }
};

STRATA_TEST(LargerProcessorTest)
#include "LargerProcessorTest.moc"

#include "Cpu.h"
#include "compute/conformance/SmallConvolutions.h"
#include "core/Machine.h"
#include "core/Random.h"
#include "support/Support.h"

#include <QProcess>

#include <fmt/format.h>

using namespace strata;
using namespace strata::plain;
using test::Cpu;

namespace {

constexpr double rounding = 2e-5;

/// At least one for each kernel, with rows and channels that leave part of a box, a block or a panel over.
std::vector<Convolution> shapes()
{
    std::vector<Convolution> all = {convolution(3, {19, 21}, 32, 64, 1),   convolution(2, {21, 23}, 72, 24, 1),
                                    convolution(3, {1811}, 8, 8, 1),       convolution(1, {7, 8, 14}, 200, 168, 1),
                                    convolution(3, {23, 24}, 20, 32, 3),   convolution(2, {9, 8}, 12, 10, 3, 2),
                                    convolution(3, {15, 14}, 32, 16, 5),   convolution(2, {8, 12, 11}, 24, 13, 3),
                                    convolution(3, {41, 38}, 3, 70, 7, 2), convolution(2, {9, 8}, 48, 40, 1, 2)};
    for (Convolution depthwise :
         {convolution(3, {13, 12}, 40, 40, 3), convolution(2, {9, 10}, 8, 8, 5, 2), convolution(2, {3}, 16, 16, 1)}) {
        depthwise.groups = depthwise.inputChannels;
        depthwise.window.back().padding = {.before = 2, .after = 3};
        all.push_back(depthwise);
    }
    return all;
}

/// Prints what a new process chooses when it is asked for `kernels`, and a digest of what it then computes.
int reportChoice(const std::string& kernels)
{
    Cpu cpu({.threads = 2, .kernels = kernels});
    std::string results;
    for (const Convolution& shape : {convolution(2, {9, 8}, 24, 16, 3, 2), convolution(3, {19, 21}, 16, 64, 1)})
        results += fmt::format("{}", fmt::join(cpu.convolve(Operands(shape)).y, " "));
    fmt::print("{}\n{}", cpu->kernels(), stableHash(results));
    return 0;
}

QStringList choiceOfNewProcess(const QString& kernels, const QString& instructionSet = {})
{
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("STRATA_CPU", instructionSet);
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationFilePath(), {"--choose", kernels});
    process.waitForFinished();
    return QString(process.readAllStandardOutput()).split('\n');
}

} // namespace

/// Calls the backend's own version of an operation, or else the default.
#define CALL(own, operation) ((own) ? cpu->operation : cpu->Backend::operation) // NOLINT(bugprone-macro-parentheses)

class CpuTest : public QObject {
    Q_OBJECT

private:
    static void everyBuild()
    {
        QTest::addColumn<QByteArray>("build");
        for (const std::string& set : cpuInstructionSets())
            QTest::newRow(set.c_str()) << QByteArray::fromStdString(set);
    }

    static Cpu cpuOfRow(int threads, Precision precision = Precision::Fp32)
    {
        QFETCH(QByteArray, build);
        qputenv("STRATA_CPU", build);
        return Cpu({.threads = threads, .precision = precision, .emulatesBf16 = true});
    }

    /// Has `record` write to fresh arrays with the backend's own operation, and then with the default one.
    template <typename Record>
    static double errorAgainstDefault(Cpu& cpu, const std::vector<Values>& before, Record record)
    {
        std::array<std::vector<View>, 2> arrays;
        for (const Values& values : before) {
            for (std::vector<View>& own : arrays)
                own.push_back(cpu.with(values));
        }
        record(true, arrays[0]);
        record(false, arrays[1]);
        double worst = 0;
        for (std::size_t index = 0; index < before.size(); ++index)
            worst = std::max(worst, error(cpu.read(arrays[0][index]), cpu.read(arrays[1][index])));
        return worst;
    }

private slots:
    void cleanup() { qunsetenv("STRATA_CPU"); }

    void convolutions_data() { everyBuild(); }
    void convolutions()
    {
        for (const Convolution& shape : shapes()) {
            const Operands given(shape);
            const Passes expected = convolve(given);
            for (const int threads : {1, 3})
                VERIFY_NEAR(error(cpuOfRow(threads).convolve(given), expected), 0, rounding);
        }
    }

    void smallPaddedConvolutions_data() { everyBuild(); }
    void smallPaddedConvolutions()
    {
        for (const auto& small : {conformance::knownHardConvolutions(), conformance::randomSmallConvolutions(60)}) {
            for (const Convolution& shape : small) {
                const Operands given(shape);
                QVERIFY2(error(cpuOfRow(2).convolve(given), convolve(given)) < rounding,
                         conformance::describeConvolution(shape).c_str());
            }
        }
    }

    void productsCutAlongEachSide()
    {
        for (const auto& [rows, columns, depth] :
             {std::array{301, 19, 53}, {7, 403, 111}, {21, 23, 1501}, {1, 50, 9000}, {70, 90, 330}}) {
            for (const Factors& given : everyForm(rows, columns, depth)) {
                const Values expected = multiply(given);
                for (const int threads : {2, 3, 12})
                    VERIFY_NEAR(error(Cpu({.threads = threads}).multiply(given), expected), 0, rounding);
            }
        }
    }

    void dilationsAndStridesFarBeyondTheImage()
    {
        for (const WindowAxis& axis : {WindowAxis{9, 3, 1, 10'000, {10'000, 10'000}}, WindowAxis{9, 3, 2, 11, {12, 25}},
                                       WindowAxis{9, 3, 10'000}}) {
            for (const int groups : {1, 8}) {
                const Operands given({2, {axis, axis, axis}, 8, 8, groups});
                VERIFY_NEAR(error(Cpu({.threads = 2}).convolve(given), convolve(given)), 0, rounding);
            }
        }
    }

    /// Its filters are made, and their gradients summed, a slab at a time.
    void aWideLayerOnASmallMap()
    {
        const Operands given(convolution(3, {8, 8}, 272, 256, 3));
        VERIFY_NEAR(error(Cpu({.threads = 2}).convolve(given), convolve(given)), 0, rounding);
    }

    void fusedConvolutionsAreTheirPlainSequences_data() { everyBuild(); }
    void fusedConvolutionsAreTheirPlainSequences()
    {
        Cpu cpu = cpuOfRow(2);
        for (const Convolution& shape : shapes()) {
            const Operands given(shape);
            const View x = cpu.with(given.x), weight = cpu.with(given.weight), dy = cpu.with(given.dy);
            const auto row = [&](int count) { return cpu.with(randomValues(count, 5)); };
            const auto normalised = [&](View values, int channels) {
                return FusedInput{
                    values, row(NormalisationRows * channels), Rectify::Yes, {}, cpu.unwritten(values.size)};
            };
            const auto completed = [&](View to, View addend, int channels, Activation::Kind kind) {
                return FusedOutput{
                    to, row(channels),         row(NormalisationRows * channels), addend, Activation{kind},
                    {}, cpu.unwritten(to.size)};
            };
            const auto passes = [&](bool own, const std::vector<View>& to) {
                const FusedInput in = normalised(x, shape.inputChannels), back = normalised(dy, shape.outputChannels);
                const FusedOutput y = completed(to[0], dy, shape.outputChannels, Activation::Kind::Gelu);
                const FusedOutput dx = completed(to[1], x, shape.inputChannels, Activation::Kind::Relu);
                CALL(own, fusedConvolve(shape, in, weight, y));
                CALL(own, fusedConvolutionGradient(shape, weight, back, dx));
                CALL(own, fusedWeightGradient(shape, in, {dy}, to[2], to[3]));
                CALL(own, fusedWeightGradient(shape, {x}, back, to[2], {}));
            };
            VERIFY_NEAR(errorAgainstDefault(cpu, {given.dy, given.x, given.weight, given.bias}, passes), 0, rounding);
            if (shape.groups > 1 || shape.inputChannels <= 16)
                continue;

            const std::int64_t first = x.size / shape.inputChannels * 16;
            const auto inHalves = [&](bool own, const std::vector<View>& to) {
                const View spare = cpu.unwritten(x.size);
                const FusedInput in{x.slice(0, first), {}, {}, x.slice(first, x.size - first), spare};
                const FusedOutput dx{
                    .values = to[1].slice(0, first), .beside = to[1].slice(first, x.size - first), .spare = spare};
                CALL(own, fusedConvolve(shape, in, weight, {to[0]}));
                CALL(own, fusedConvolutionGradient(shape, weight, {dy}, dx));
                CALL(own, fusedWeightGradient(shape, in, {dy}, to[2], {}));
            };
            VERIFY_NEAR(errorAgainstDefault(cpu, {given.dy, given.x, given.weight}, inHalves), 0, rounding);
        }
    }

    void heldWeightsArePackedOnce()
    {
        for (const Convolution& shape : shapes()) {
            const Operands given(shape);
            Cpu cpu({.threads = 2});
            const View x = cpu.with(given.x), weight = cpu.with(given.weight), y = cpu.with(given.dy);
            const auto convolved = [&] {
                cpu->convolve(shape, x, weight, {}, y);
                return cpu.read(y);
            };
            const Values plain = convolved();
            cpu->holdConstant(weight);
            QCOMPARE(convolved(), plain);
            cpu->fill(0, weight);
            QCOMPARE(convolved(), plain);
            cpu->holdConstant({});
            QCOMPARE(convolved(), Values(plain.size()));
        }
    }

    void mixedPrecisionRoundsTheFactorsAndNothingElse_data() { everyBuild(); }
    void mixedPrecisionRoundsTheFactorsAndNothingElse()
    {
        Cpu cpu = cpuOfRow(2, Precision::Mixed);
        if (cpu->precision() != Precision::Mixed)
            QSKIP("This build uses bf16's instructions, which the processor lacks.");
        Convolution grouped = convolution(2, {9, 8}, 12, 8, 3, 2);
        grouped.groups = 2;
        for (const Convolution& shape :
             {convolution(2, {8, 7}, 33, 40, 1), convolution(3, {14, 13}, 33, 31, 3, 2), convolution(2, {9}, 32, 32, 3),
              convolution(3, {20, 21}, 3, 70, 7, 2), grouped}) {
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
        for (const Factors& given : everyForm(133, 70, 835)) {
            Factors rounded = given;
            rounded.left = roundedToBf16(given.left);
            rounded.right = roundedToBf16(given.right);
            VERIFY_NEAR(error(cpu.multiply(given), multiply(rounded)), 0, rounding);
        }
    }

    void mixedPrecisionRoundsOnlyWinogradsGradients_data() { everyBuild(); }
    void mixedPrecisionRoundsOnlyWinogradsGradients()
    {
        Cpu cpu = cpuOfRow(2, Precision::Mixed);
        if (cpu->precision() != Precision::Mixed || cpu->kernels().find("AMX") != std::string::npos)
            QSKIP("This build has no bf16 here, or leaves the shape to the matrix units.");
        const Operands given(convolution(3, {24, 20}, 64, 96, 3));
        const Passes exact = convolve(given), found = cpu.convolve(given);
        VERIFY_NEAR(error(found.y, exact.y), 0, rounding);
        VERIFY_NEAR(error(found.dx, exact.dx), 0.025, 0.02);
        VERIFY_NEAR(error(found.dWeight, exact.dWeight), 0.025, 0.02);
    }

    void manyThreadsGiveTheSameBitsEveryTime()
    {
        // With more threads than cores, pieces change hands differently each time.
        for (const Convolution& shape : {convolution(8, {64, 64}, 16, 32, 1), convolution(8, {64, 64}, 8, 8, 3)}) {
            const Operands given(shape);
            const Passes alone = Cpu({.threads = 1}).convolve(given);
            for (const int threads : {5, 64}) {
                const Passes first = Cpu({.threads = threads}).convolve(given);
                VERIFY_NEAR(error(first, alone), 0, rounding);
                QCOMPARE(error(Cpu({.threads = threads}).convolve(given), first), 0.0);
            }
        }
    }

    void earlierKernelsAreChosenAgain()
    {
        if (cpuInstructionSets().size() == 1)
            QSKIP("This processor runs only one build.");
        const QStringList widest = choiceOfNewProcess({});
        const QStringList narrow = choiceOfNewProcess({}, "baseline");
        QCOMPARE(narrow.size(), 2);
        QVERIFY(narrow[0].startsWith("baseline, fp32, ") && narrow[1] != widest[1]);
        QCOMPARE(choiceOfNewProcess(narrow[0]), narrow);
        QCOMPARE(choiceOfNewProcess(widest[0]), widest);
        QCOMPARE(choiceOfNewProcess("those of a GPU with SSE4.1, say"), widest);
    }

    void mixedPrecisionNeedsBf16Instructions()
    {
        QCOMPARE(Cpu({.precision = Precision::Tf32})->precision(), Precision::Fp32);
        const Cpu cpu({.precision = Precision::Mixed});
        QFile processors("/proc/cpuinfo");
        QVERIFY(processors.open(QFile::ReadOnly));
        const bool hasBf16 = processors.readAll().contains("avx512_bf16");
        QCOMPARE(cpu->precision(), hasBf16 ? Precision::Mixed : Precision::Fp32);
        VERIFY_CONTAINS(cpu->kernels(), hasBf16 ? ", bf16" : ", fp32,");
    }

    void theTightestGroupAboveTheProcessCounts()
    {
        const test::Scratch root;
        QCOMPARE(groupLimits(root.path()).cores, GroupLimits().cores);
        root.write("proc/self/cgroup", "0::/users/shell\n");
        root.write("sys/fs/cgroup/users/cpu.max", "250000 100000\n");
        root.write("sys/fs/cgroup/users/memory.max", "max\n");
        root.write("sys/fs/cgroup/users/shell/cpu.max", "max 100000\n");
        root.write("sys/fs/cgroup/users/shell/memory.max", "9000\n");
        root.write("sys/fs/cgroup/users/shell/memory.stat", "anon 1000\nfile 7000\n");
        QCOMPARE(groupLimits(root.path()).cores, 3);
        QCOMPARE(groupLimits(root.path()).freeBytes, 8000);
    }

    void aContainerWithTheOlderGroupsSeesItsOwnAtTheTop()
    {
        const test::Scratch root;
        root.write("proc/self/cgroup", "4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
        QCOMPARE(groupLimits(root.path()).cores, GroupLimits().cores);
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
        root.write("sys/fs/cgroup/memory/memory.stat", "rss 5\ntotal_rss 500\n");
        QCOMPARE(groupLimits(root.path()).cores, 4);
        QCOMPARE(groupLimits(root.path()).freeBytes, 4500);
    }
};

int main(int argc, char** argv)
{
    if (argc == 3 && std::string_view(argv[1]) == "--choose")
        return reportChoice(argv[2]);
    const QCoreApplication application(argc, argv);
    CpuTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "CpuTest.moc"
